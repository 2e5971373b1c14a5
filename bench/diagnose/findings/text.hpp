// Findings and remarks, laid out for the console.
#pragma once

#include <map>

#include "diagnose/findings/finding.hpp"

namespace clwhy {

// The text of each file, by its name.
using SourceTexts = std::map<std::string, std::string>;

// A numbered block, with the lines of source that it is about.
std::string finding_text(const Finding& finding, std::size_t number, const SourceTexts& sources);

// Estimates that are too small to rank, in one line.
std::string minor_text(const std::vector<Finding>& findings);

// A numbered block for the steps of a patch. It is headed by the step that gains most.
// `reached` follows the last step's gain.
std::string ladder_text(const Combination& steps, const std::string& reached, std::size_t number,
                        const SourceTexts& sources);

// Measured findings that get no block of their own.
std::string smaller_text(const std::vector<Finding>& findings);

std::string combination_text(const std::string& head, const Combination& combination);

// Both leave out the routine ones, which `routine_text` counts.
std::string harmless_text(const std::vector<Remark>& remarks);
std::string not_tried_text(const std::vector<Remark>& remarks);
std::string routine_text(const std::vector<Remark>& harmless, const std::vector<Remark>& not_tried);

// A paragraph that follows its head, and is indented as a finding's are.
std::string headed(const std::string& head, const std::string& text);

}  // namespace clwhy

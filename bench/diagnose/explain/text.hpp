// --explain's report for the terminal.
#pragma once

#include "diagnose/explain/explanation.hpp"

namespace clwhy {

std::string preface(const Model& model);
std::string as_text(const Explanation& explanation, const Model& model);

}  // namespace clwhy

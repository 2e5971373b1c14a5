// Keeps cases small enough for the simulator to run them whole.
#pragma once

#include "cli/options.hpp"
#include "describe/suite.hpp"

namespace clwhy {

// The chosen entries; the fixtures' at small sizes, unless the user gave others.
std::vector<Entry> entries_to_check(Options options);

// Why the case is too large to be simulated whole.
std::optional<std::string> excess_for_check(const Case& variant, const Options& options);
std::string shrinking_advice(const Options& options);

// Says so if an experiment ran at other values than its own.
std::string reduction_note(const Options& options);

}  // namespace clwhy

// Keeps cases small enough for the simulator to run them whole.
#pragma once

#include "cli/options.hpp"
#include "describe/suite.hpp"

namespace clwhy {

// The chosen entries; the fixtures' at small sizes, unless the user gave others. Refuses what is too large.
std::vector<Entry> entries_to_check(Options options);

// Says so if an experiment ran at other values than its own.
std::string reduction_note(const Options& options);

}  // namespace clwhy

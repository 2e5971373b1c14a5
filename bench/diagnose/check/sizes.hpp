// Keeps cases small enough for the simulator to run them whole.
#pragma once

#include "cli/options.hpp"
#include "describe/suite.hpp"

namespace clwhy {

// The chosen entries; the fixtures' at small sizes, unless the user gave others. Refuses what is too large.
std::vector<Entry> entries_to_check(Options options);

}  // namespace clwhy

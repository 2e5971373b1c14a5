#pragma once

#include "cli/options.hpp"

namespace clwhy {

// The default mode: times the chosen cases and writes their results. Returns the run's status.
int time_cases(Options options);

}  // namespace clwhy

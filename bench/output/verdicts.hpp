// How the console ends a run.
#pragma once

#include "measure/timed_run.hpp"

namespace clwhy {

std::string verdicts_text(const TimedRun& run);

// For a run with too many verdicts to read: how they came out, and the largest effects.
std::string summary_text(const TimedRun& run);

}  // namespace clwhy

#pragma once

#include "describe/suite.hpp"
#include "run/programs.hpp"

namespace clwhy {

// Refuses, before anything is measured or written, a user's launch that does not build or does not fit its
// kernel at either end of the sweep. One that is wrong at some points fails only those cases, later.
void require_launchable(const std::vector<Entry>& entries, Programs& programs);

}  // namespace clwhy

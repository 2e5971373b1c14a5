#pragma once

#include "cli/options.hpp"

namespace clwhy {

// --explain: counts what the chosen cases would cost a GPU, line by line. Returns the run's status;
// a finding is no failure.
int explain(Options options);

}  // namespace clwhy

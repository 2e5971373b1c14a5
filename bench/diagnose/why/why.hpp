// --why: measures what each cause costs a kernel, by rewriting it.
#pragma once

#include "cli/options.hpp"

namespace clwhy::why {

// Returns the run's status.
int diagnose_cases(Options options);

}  // namespace clwhy::why

// --why: measures what each cause costs a kernel, by rewriting it.
#pragma once

#include "cli/options.hpp"

namespace clwhy::why {

// Returns the run's status.
int diagnose_cases(Options options);

// Refuses a --why_out or a --why_patch that cannot be written.
void require_outputs(const Options& options);

}  // namespace clwhy::why

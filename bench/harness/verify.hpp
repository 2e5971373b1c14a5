#pragma once

#include "harness/execution.hpp"

namespace clwhy {

// Runs the case once on poisoned outputs and checks every element and every guard byte. Returns the
// largest deviation from the reference, or throws a Failure that says what is wrong and where.
double verify(const Case& variant, Execution& execution, Workspace& workspace);

}  // namespace clwhy

#pragma once

#include "cli/options.hpp"

namespace clwhy {

// --check: verifies the chosen cases under Oclgrind, and prints what it finds. Returns the run's status.
int check(Options options);

}  // namespace clwhy

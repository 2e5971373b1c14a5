#pragma once

#include "options.hpp"

namespace clwhy {

// --check: verifies the chosen cases under Oclgrind, and prints what it finds. Returns whether some case
// ran, and all were clean.
bool check(Options options);

}  // namespace clwhy

#pragma once

#include "options.hpp"

namespace clwhy {

// --explain: counts what the chosen cases would cost a GPU, line by line. Returns whether none failed;
// a finding is no failure.
bool explain(Options options);

}  // namespace clwhy

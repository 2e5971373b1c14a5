// A kernel with #if lines in it. The analysis sees one branch, so a step works on a copy that has only that
// one. Under other defines, a second copy runs the old work-items in turn, in whatever launch it gets.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

// For a kernel whose launch is open. Throws a Preparation until it has no #if, or Unwritable.
void need_one_branch(const Workpiece& piece);

}  // namespace clwhy::why

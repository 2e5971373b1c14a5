// Loops over a work-item's neighbourhood, brought into a form in which neighbours can share them.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

// Throws a Preparation until each loop from `x - r` to `x + r`, or between those ends clamped to an image,
// counts from `-r` to `r`.
void need_common_counters(const Workpiece& piece);

}  // namespace clwhy::why

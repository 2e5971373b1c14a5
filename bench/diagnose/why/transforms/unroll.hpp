#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

// The outputs of a block share their loads only across iterations that are unrolled. This throws a
// Preparation until the loops have a pragma that will be short once the arguments are constants.
void need_short_loops_unrolled(const Workpiece& piece);

}  // namespace clwhy::why

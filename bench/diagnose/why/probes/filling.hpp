// Launches with fewer or more work-items, each of which does just what one did before. They run no further
// than the unit's first launch, since later ones would work on its spoilt outputs. All throw Unsupported.
#pragma once

#include "diagnose/why/probes/plan.hpp"

namespace clwhy::why {

// The kernel is told the launch's size along `side` as it is now, whatever the change makes of it.
void keep_size(std::size_t side, const Planner& planner, Change& change);

// Needs at least two groups.
Rewrite with_half_the_groups(const Planner& planner);

// About so many, in one more dimension, which the kernel never asks about.
Rewrite with_copies(const Planner& planner, std::size_t copies);

}  // namespace clwhy::why

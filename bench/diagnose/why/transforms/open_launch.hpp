// Gives a copy of the kernel its old launch's size as arguments, so that a step can choose another launch.
// Each `need_` function throws a Preparation unless the kernel has that form already.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

// The launch's group, unless the kernel computes its ids with a constant that equals a side of it only by
// chance.
Sides known_group(const Workpiece& piece);

// The copy ignores the work-items past that size, and asks for nothing about its launch but global ids.
void need_open_launch(const Workpiece& piece);

// The copy ignores the groups past that size along the first two dimensions, where it asks for nothing about
// its launch but group ids and its own group.
void need_open_groups(const Workpiece& piece);

// An open launch, and loops that the analysis can follow.
void need_plain_form(const Workpiece& piece);

}  // namespace clwhy::why

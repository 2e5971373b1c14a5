// Brings loops into the form that the analysis follows: one counter that counts up, and indices that are
// formulas of it. Each function throws a Preparation until that is so, or cannot be made so.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

// A `while` that counts becomes a `for`.
void need_for_loop(const Node& loop, const Workpiece& piece);

// Every loop of the kernel's own function. Pointers and indices that a loop advances become formulas too.
void need_plain_loops(const Workpiece& piece);

}  // namespace clwhy::why

// Writes a helper function out in the kernel, where a step needs to see its loops or its ids.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

// Throws a Preparation until each such call is written out that can be. Only the kernel's own copy changes.
void need_inlined_helpers(const Workpiece& piece);

// The same for a few calls of helpers that clamp an index.
void need_inlined_borders(const Workpiece& piece);

}  // namespace clwhy::why

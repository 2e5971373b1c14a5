// Writes a kernel whose work-items each compute a block of the old kernel's outputs.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

struct OutputBlock {
  Sides outputs;
  Sides group;

  // Adjacent outputs can share loads and vectors, and blocks at the edge take a path of their own. The others
  // lie a group apart, and every work-item runs to the end, so that a later step can add barriers.
  bool are_adjacent = false;

  // The outputs are whole groups, which are adjacent and keep their shape.
  bool are_groups = false;

  // Adjacent outputs that need a test or a clamp at a border count as the edge too.
  bool skips_borders = false;
};

// Throws a Preparation or Unsupported.
void write_blocks(const OutputBlock& shape, const Workpiece& piece, Draft& draft);

}  // namespace clwhy::why

// Every way to blur a box of floats.
#pragma once

#include "workloads/box_blur.hpp"

namespace clwhy::float_box {

// The three things in which the question's two kernels differ.
struct Traits {
  bool separable = false;
  bool interleaved = false;
  bool staged = false;
};

Case naive(const Box& box, Size group);
Case running_sums(const Box& box, Size group);
Case scanline(const Setup& setup, const Box& box);

// The first searches for its block size. The second has the same for any traits, so that a comparison
// changes one thing.
Case best_blocks(const Setup& setup, const Box& box, std::string variant, Traits traits);
Case fixed_blocks(const Setup& setup, const Box& box, std::string variant, Traits traits);

Case tuned(const Setup& setup, const Box& box);

}  // namespace clwhy::float_box

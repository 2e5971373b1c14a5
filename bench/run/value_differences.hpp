// Holds values on the host against what they should be.
#pragma once

#include "describe/problem.hpp"
#include "run/scales.hpp"

namespace clwhy {

struct Mismatch {
  std::size_t index = 0;
  Element got;
  Element expected;
  double allowed = 0;
};

struct Differences {
  double largest = 0;  // among the elements that pass
  std::size_t wrong = 0;
  Mismatch first;
  double worst = 0;        // among those that do not; infinite for a NaN
  double worst_share = 0;  // the same over the size of the value and of a typical one
  double typical = 0;      // the largest scale among those that do not pass
};

// The values are those of a buffer from element `base` on. One that any of the paddings covers is passed
// over.
Differences differences(const TypedValues& got, std::span<std::byte> right, std::size_t base,
                        Tolerance tolerance, const LaneScales& scales, const std::vector<Padding>& paddings);

}  // namespace clwhy

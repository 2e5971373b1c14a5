// Holds a buffer against what it should be.
#pragma once

#include "run/workspace.hpp"

namespace clwhy {

struct Mismatch {
  std::size_t index = 0;
  std::string got;
  std::string expected;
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

// An element that any of the paddings covers is passed over.
Differences differences(Storage& storage, const Buffer& buffer, Workspace& workspace, Tolerance tolerance,
                        const LaneScales& scales, const std::vector<Padding>& paddings);

}  // namespace clwhy

#pragma once

namespace clwhy {

// The original's time over the changed kernel's, with its 95% interval.
struct Speedup {
  double value = 1;
  double low = 1;
  double high = 1;
};

}  // namespace clwhy

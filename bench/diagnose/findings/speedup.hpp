#pragma once

namespace clwhy {

// The original's time over the changed kernel's, with its 95% interval.
struct Speedup {
  double value = 1;
  double low = 1;
  double high = 1;
  double scaffolding = 1;  // of a what-if: its control's time over the original's
};

}  // namespace clwhy

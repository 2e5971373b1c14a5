// Holds a changed kernel against the original on data that the experiment does not have.
#pragma once

#include <set>

#include "run/execution.hpp"

namespace clwhy::why {

struct DataTrial {
  std::set<std::string> buffers;  // whose values steer no address and no loop
  bool may_round = false;
  bool reorders_sums = false;
};

// It tries both signs, a wide range, and zeros, infinities and NaNs, and leaves that data in the inputs.
// Returns the first difference, or nothing.
std::string compare_on_other_data(const Case& variant, Execution& original, Execution& changed,
                                  const DataTrial& trial);

// On the case's own data.
bool is_as_accurate(const Case& variant, Execution& original, Execution& changed, Execution& precise);

}  // namespace clwhy::why

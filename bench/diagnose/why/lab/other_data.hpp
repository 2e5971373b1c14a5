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

// What a slow original gives on the other data, so that it runs once for all candidates.
struct KeptOutputs {
  std::vector<Launch> original;
  std::set<std::string> buffers;
  std::map<std::pair<int, int>, std::map<std::string, std::vector<std::byte>>> by_data_and_nudge;
  std::size_t bytes = 0;
};

// It tries both signs, a wide range, and zeros, infinities and NaNs, and leaves that data in the inputs.
// Returns the first difference, or nothing.
std::string compare_on_other_data(const Case& variant, Execution& original, Execution& changed,
                                  const DataTrial& trial, KeptOutputs& kept);

// On the case's own data.
bool is_as_accurate(const Case& variant, Execution& original, Execution& changed, Execution& precise);

}  // namespace clwhy::why

// Variables that a loop only adds to, or keeps a minimum or a maximum in.
#pragma once

#include "diagnose/why/analysis/values.hpp"

namespace clwhy::why {

enum class Join { sum, minimum, maximum };

struct Reduction {
  const Node* variable = nullptr;
  Join join = Join::sum;

  // Another order rounds it differently.
  [[nodiscard]] bool rounds() const;
};

// Those declared outside the loop. A compensated sum is none, since its parts read each other.
std::vector<Reduction> reductions_of(const Node& loop, const Values& values);

}  // namespace clwhy::why

// What one request costs, from its lanes' addresses alone.
#pragma once

#include "diagnose/explain/counts.hpp"

namespace clwhy {

struct Touch {
  std::size_t lane = 0;
  std::size_t address = 0;
  std::size_t bytes = 0;
};

// `touches` has one entry for each active lane, in the order of the lanes. Leaves `values` and `split` at 0.
Requests price(Access access, const std::vector<Touch>& touches, const Model& model);

}  // namespace clwhy

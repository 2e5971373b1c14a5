// Loops that surely end, and values that are known once they are unrolled.
#pragma once

#include "diagnose/why/analysis/effects.hpp"

namespace clwhy::why {

// A constant above 0, or a product of those and of the launch's sizes.
bool is_positive(const Node& node, const Kernel& kernel);

// A loop that steps a counter towards a bound, and changes neither in any other way.
struct Counted {
  const Node* counter = nullptr;
  const Node* bound = nullptr;
  std::optional<std::size_t> trips;  // where the compiler can tell
};

std::optional<Counted> as_counted(const Node& loop, const Kernel& kernel);

// Whether it depends only on constants and on the counters of loops with known trips.
bool is_known_when_unrolled(const Node& expression, const Kernel& kernel);

}  // namespace clwhy::why

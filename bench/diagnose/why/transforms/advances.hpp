// Pointers and indices that every iteration of a loop moves by the same distance.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

struct Advance {
  const Node* variable = nullptr;
  const Node* update = nullptr;  // ++, --, += or -=

  [[nodiscard]] bool is_down() const { return update->name.starts_with('-'); }
};

// Without a counter that a plain `for` steps.
std::vector<Advance> advances_in(const Node& loop, const Workpiece& piece);

// Throws a Preparation that writes one of them as a formula of the loop's counter, if there is such a one.
void need_formulas(const Node& loop, const Workpiece& piece);

}  // namespace clwhy::why

// What must be true for a point of the kernel to be reached.
#pragma once

#include "diagnose/why/analysis/values.hpp"

namespace clwhy::why {

struct Condition {
  const Node* test = nullptr;  // with no && in it that holds, and no || that fails
  bool holds = true;

  bool operator==(const Condition&) const = default;
};

using Conditions = std::vector<Condition>;

Conditions conditions_of(const Node& test, bool holds);

// `if (test) return;`, or the same with a break or a continue.
bool is_early_exit(const Node& statement);

// `get_local_id(0) == 0`, however it is spelled.
bool is_first_item(const Node& test, const Values& values);

// Those of the branches around the node in its function, and of the early exits before it, outermost first.
Conditions conditions_at(const Node& node);

// Those of them that lie in the scope.
Conditions conditions_within(const Node& node, const Node& scope);

// The same as a value that is at least 0, if the test compares integers.
std::optional<Polynomial> as_inequality(const Condition& condition, const Values& values);

// From those conditions, the ranges of the loops around the node, and the ranges of the ids.
Inequalities known_at(const Node& node, const Values& values);

}  // namespace clwhy::why

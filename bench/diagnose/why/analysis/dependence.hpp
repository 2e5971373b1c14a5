// Whether accesses can reach the same element, and so must keep their order.
#pragma once

#include "diagnose/why/analysis/values.hpp"

namespace clwhy::why {

// Two parameters of the kernel that must differ, in its order.
using PointerPair = std::pair<const Node*, const Node*>;
using PointerPairs = std::set<PointerPair>;

// What a call's arguments must satisfy for a change of order to be safe.
struct Provisos {
  PointerPairs distinct;
  Variables non_zero;  // pitches

  [[nodiscard]] bool empty() const { return distinct.empty() && non_zero.empty(); }
};

// The parameters behind a store and another access that a valid call may give one buffer. Those that would
// race if they overlapped are left out. `sides` is the launch's size.
PointerPairs pointers_that_may_overlap(const Access& store, const Access& other, const Values& values,
                                       const std::vector<std::size_t>& sides);

// The same, without those that a branch around either has already told apart.
PointerPairs pointers_to_tell_apart(const Access& store, const Access& other, const Values& values,
                                    const std::vector<std::size_t>& sides);

bool share_a_target(const Access& one, const Access& other);

// Of two accesses in a loop, in any of its iterations or the same one. False if it cannot be shown.
bool never_meet(const Access& one, const Access& other, const Node& loop, const Values& values);

// Shows that the iterations of these nested loops, the outermost first, can run in any order. The
// variables in `reduced` are left to the caller. Throws Unsupported.
Provisos require_independent(const Nodes& nest, const Values& values, const std::vector<std::size_t>& sides,
                             const Variables& reduced = {});

// Shows that the loads in `moved` can be made some iterations early, and its stores some iterations late.
// It compares pointers even where only a launch of one work-item could validly overlap them. Throws
// Unsupported.
Provisos require_movable(const Accesses& moved, const Node& loop, const Values& values);

// Whether the loop leaves a value in the variable that anything can see, or takes one from an earlier
// iteration.
bool carries_value(const Node& variable, const Node& loop, const Values& values);

}  // namespace clwhy::why

// Follows the values that a rewrite falsifies, to see whether the kernel is still safe to run.
#pragma once

#include "diagnose/why/source/kernel.hpp"

namespace clwhy::why {

struct Falsified {
  std::set<const Node*> values;        // of these expressions
  Locations contents;                  // of this memory
  std::set<const Node*> skipped;       // statements that run less often than they should
  std::set<const Node*> redecided;     // conditions of branches that can go the other way
  bool tolerates_early_exits = false;  // from counted loops: the work may change, as long as it ends
  bool tolerates_addresses = false;    // where the access can be kept in bounds; bounds of counted loops too
};

struct Consequences {
  std::string danger;  // "they feed an address", or nothing if the kernel is safe
  const Node* danger_at = nullptr;
  std::set<const Access*> exposed;  // a false value decides whether or where these run, so they need a clamp
  Locations contents;               // all that ends up false
};

Consequences follow(const Kernel& kernel, const Falsified& falsified);

}  // namespace clwhy::why

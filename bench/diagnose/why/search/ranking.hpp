// Turns findings into a short list, and measures them together.
#pragma once

#include "diagnose/why/search/search.hpp"

namespace clwhy::why {

// Sorts them, best first, and leaves out those that say again what a stronger kind of evidence says.
void rank(std::vector<Measured>& findings);

struct Combined {
  Combination combination;
  std::vector<Measured> members;
};

// Starts from the best finding whose evidence is at least `weakest`, and adds whatever still gains.
std::optional<Combined> combine(const Ledger& ledger, Evidence weakest, Meter& meter);

}  // namespace clwhy::why

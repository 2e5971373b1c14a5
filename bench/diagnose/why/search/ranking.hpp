// Turns findings into a short list.
#pragma once

#include "diagnose/why/search/ledger.hpp"

namespace clwhy::why {

// Sorts them, best first, and leaves out those that say again what a stronger kind of evidence says.
void rank(std::vector<Measured>& findings);

// An upper bound says nothing more once the steps have fixed its cause, and together gain more than it.
bool is_outdone(const Finding& finding, const Combination& steps);

}  // namespace clwhy::why

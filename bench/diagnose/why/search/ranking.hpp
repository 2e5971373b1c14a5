// Turns findings into a short list.
#pragma once

#include "diagnose/why/search/ledger.hpp"

namespace clwhy::why {

// Sorts them, best first, and leaves out those that say again what a stronger kind of evidence says.
void rank(std::vector<Measured>& findings);

}  // namespace clwhy::why

// Turns findings into a short list.
#pragma once

#include "diagnose/why/search/ledger.hpp"

namespace clwhy::why {

// Sorts them, best first, and leaves one for each cause. `steps` are those of the best fix, each with the
// gain so far. One of them takes the place of a bound that it has outdone.
void rank(std::vector<Measured>& findings, const std::vector<Measured>& steps = {});

}  // namespace clwhy::why

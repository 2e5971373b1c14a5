// Measures each fix on its own, as one cause.
#pragma once

#include "diagnose/why/search/choice.hpp"
#include "diagnose/why/search/ledger.hpp"

namespace clwhy::why {

// Returns those that gain, are verified, and can go in a patch.
std::vector<Attempt> examine_single_fixes(Trials& trials, Ledger& ledger);

}  // namespace clwhy::why

// Measures each fix on its own, as one cause.
#pragma once

#include "diagnose/why/search/choice.hpp"
#include "diagnose/why/search/ledger.hpp"

namespace clwhy::why {

// What each transform offers for the kernels as they are.
std::vector<Offer> single_offers(Trials& trials);

// Returns it if it gains, is verified, and can go in a patch.
std::optional<Attempt> examine(const Offer& offer, Trials& trials, Ledger& ledger);

void decline(const Offer& offer, const reason::AnyReason& reason, Ledger& ledger);

}  // namespace clwhy::why

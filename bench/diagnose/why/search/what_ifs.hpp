// Measures what-ifs together, since costs overlap and gains neither add nor multiply.
#pragma once

#include "diagnose/why/search/probe_search.hpp"

namespace clwhy::why {

// Adds each of these to `start` in turn, and keeps those that still gain. `meter` is that of the launches
// which `start` has made.
Combination with_what_ifs(Combination start, const std::vector<Measured>& what_ifs, Meter& meter);

// The ledger's probes that are what-ifs, the findings first.
std::vector<Measured> what_ifs_in(const Ledger& ledger);

// Those of a plan for other launches that are about the same things as these.
std::vector<Measured> counterparts(const std::vector<Measured>& what_ifs, const Plan& plan);

}  // namespace clwhy::why

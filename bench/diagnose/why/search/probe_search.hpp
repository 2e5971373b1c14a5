// Measures the probes.
#pragma once

#include "diagnose/why/lab/meter.hpp"
#include "diagnose/why/probes/plan.hpp"
#include "diagnose/why/search/ledger.hpp"

namespace clwhy::why {

void examine(const Hypothesis& hypothesis, Meter& meter, Ledger& ledger);

// Launches of one kernel at several sizes show one cause several times.
void join_repeats(Meter& meter, Ledger& ledger);

// One layout is often behind the accesses to several buffers, and fixing only one of them gains little.
void join_patterns(Meter& meter, Ledger& ledger);

}  // namespace clwhy::why

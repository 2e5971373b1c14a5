// Measures the probes.
#pragma once

#include "diagnose/why/lab/meter.hpp"
#include "diagnose/why/probes/plan.hpp"
#include "diagnose/why/search/ledger.hpp"

namespace clwhy::why {

void examine(const Hypothesis& hypothesis, Meter& meter, Ledger& ledger);
void decline(const Hypothesis& hypothesis, const reason::AnyReason& reason, Ledger& ledger);

// On a CPU, scaffolding can keep a probe scalar where a real fix is vectorised, so its gain is no bound yet.
// No fix gains more than `most`.
void allow_for_vectorisation(Measured& measured, const DeviceInfo& device, double most);

// Launches of one kernel at several sizes show one cause several times.
void join_repeats(Meter& meter, Ledger& ledger);

// One layout is often behind the accesses to several buffers, and fixing only one of them gains little.
void join_patterns(Meter& meter, Ledger& ledger);

}  // namespace clwhy::why

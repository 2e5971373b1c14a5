// Whether the launches are large enough: to fill the device, and to outlast their own overhead.
#pragma once

#include "diagnose/why/search/probe_search.hpp"
#include "measure/roofline.hpp"

namespace clwhy::why {

// Times half the groups. If that is no faster, it times copies of the launch side by side.
void test_filling(const Subject& subject, const Unit& unit, double seconds, const Ceilings& ceilings,
                  Meter& meter, Ledger& ledger);

// Other groups for the kernels that no step can take, since they do not parse or have inline assembly.
std::vector<Hypothesis> plan_blind_groups(const Subject& subject, const Meter& meter,
                                          const KernelFiles& files);

// Sets each launch beside an empty one.
void test_overhead(const Subject& subject, const Baseline& baseline, const Ceilings& ceilings,
                   Ledger& ledger);

// Of each launch of the unit, in whole sectors.
double touched_bytes(const Unit& unit);

}  // namespace clwhy::why

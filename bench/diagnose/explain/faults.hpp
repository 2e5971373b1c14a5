// The faults that a launch's counts show, whatever they cost.
#pragma once

#include <functional>

#include "diagnose/explain/costs.hpp"
#include "diagnose/explain/explanation.hpp"

namespace clwhy {

struct Fault {
  Finding finding;
  std::function<void(KernelCounts&)> fix;  // makes the counts what they would be afterwards
};

// Its speedup is left to the ranking.
Finding estimate_of(Cause cause, const Facts& facts, const std::vector<SourceLine>& by_cost);

std::vector<Fault> memory_faults(const KernelCounts& kernel, const Model& model);
std::vector<Fault> arithmetic_faults(const KernelCounts& kernel, const Costs& costs);
std::vector<Fault> launch_faults(const KernelCounts& kernel, const Model& model, const Costs& costs);

// Those with a part worth naming, the largest first.
std::vector<SourceLine> main_places(const std::map<SourceLine, double>& amounts);
std::vector<SourceLine> main_places(const KernelCounts& kernel,
                                    const std::function<double(const Counts&)>& amount);

}  // namespace clwhy

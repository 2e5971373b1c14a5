// A launch's time, from its counts. Each resource of a GPU needs a time of its own, and the longest ones
// decide.
#pragma once

#include "diagnose/explain/costs.hpp"
#include "diagnose/explain/explanation.hpp"

namespace clwhy {

// By the resources' names, in words that follow "bound by".
using Estimate = std::map<std::string, double>;

Estimate estimate(const KernelCounts& kernel, const Model& model, const Costs& costs);

// With the launch itself.
double seconds_of(const KernelCounts& kernel, const Model& model, const Costs& costs);

// In FMAs of a warp.
double slots_of(const Counts& counts, const KernelCounts& kernel, const Costs& costs);

}  // namespace clwhy

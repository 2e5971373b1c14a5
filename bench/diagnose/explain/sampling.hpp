// Which launches are simulated, and how much of each.
#pragma once

#include <set>

#include "describe/launch.hpp"
#include "diagnose/explain/explanation.hpp"

namespace clwhy {

struct ChosenLaunches {
  std::vector<Launch> launches;
  std::vector<std::size_t> repeats;
};

// A launch that repeats an earlier one is left out, and so are most of many that are alike.
ChosenLaunches choose_launches(const std::vector<Launch>& all);

Budget budget_for(const KernelCounts& kernel, std::size_t launches);

// Marks the launches that are steered by what a sampled one wrote, and returns those that wrote them.
std::set<std::size_t> find_unknown_indices(std::vector<KernelCounts>& kernels);

// Gives those launches all of their groups, if that is affordable.
bool widen(Job& job, const std::set<std::size_t>& needed, const std::vector<KernelCounts>& kernels);

// Launches whose counts came out the same are told of once.
void merge_identical(std::vector<KernelCounts>& kernels);

}  // namespace clwhy

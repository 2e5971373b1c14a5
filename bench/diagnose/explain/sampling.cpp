#include "diagnose/explain/sampling.hpp"

#include <algorithm>

namespace clwhy {
namespace {

constexpr double kMostItemsRunWhole = 65536;
constexpr std::size_t kSampledGroups = 64;

// For a case, in instructions of one work-item. Oclgrind runs several million a second.
constexpr double kWholeEffort = 30e6;
constexpr double kSampleEffort = 4e6;
constexpr double kGroupEffort = 12e6;
constexpr double kIndicesEffort = 50e6;  // for the launches that write another's indices

// Of one kernel's launches of one shape, which differ in their numbers. They stand for the others.
constexpr std::size_t kMostAlike = 12;

bool differs_only_in_numbers(Launch one, Launch other) {
  for (Launch* launch : {&one, &other}) {
    std::erase_if(launch->args,
                  [](const Argument& argument) { return !std::holds_alternative<std::string>(argument); });
    launch->global_offset.clear();
    launch->user.reset();
  }
  return one == other;
}

}  // namespace

ChosenLaunches choose_launches(const std::vector<Launch>& all) {
  std::vector<std::vector<std::size_t>> families;
  for (std::size_t index = 0; index < all.size(); ++index) {
    auto family = std::ranges::find_if(
        families, [&](const auto& own) { return differs_only_in_numbers(all[own.front()], all[index]); });
    if (family == families.end()) family = families.emplace(family);
    family->push_back(index);
  }
  std::map<std::size_t, std::size_t> repeats;
  for (const std::vector<std::size_t>& family : families) {
    const std::size_t step = ceil_div(family.size(), kMostAlike);
    for (std::size_t place = 0; place < family.size(); ++place) {
      const Launch& standing_in = all[family[place - place % step]];
      ++repeats[*std::ranges::find_if(family, [&](std::size_t index) { return all[index] == standing_in; })];
    }
  }
  ChosenLaunches chosen;
  for (const auto& [index, times] : repeats) {
    chosen.launches.push_back(all[index]);
    chosen.repeats.push_back(times);
  }
  return chosen;
}

Budget budget_for(const KernelCounts& kernel, std::size_t launches) {
  const bool is_small = kernel.items() <= kMostItemsRunWhole;
  const auto shares = static_cast<double>(launches);
  return {is_small ? kernel.groups : kSampledGroups, (is_small ? kWholeEffort : kSampleEffort) / shares,
          kGroupEffort / std::min(shares, 4.0)};
}

std::set<std::size_t> find_unknown_indices(std::vector<KernelCounts>& kernels) {
  std::map<std::size_t, std::set<std::size_t>> sampled_writers;  // by buffer
  std::set<std::size_t> needed;
  for (std::size_t launch = 0; launch < kernels.size(); ++launch) {
    KernelCounts& kernel = kernels[launch];
    kernel.unknown_indices.clear();
    std::set<std::size_t> upstream;
    if (!kernel.is_whole()) upstream.insert(launch);
    for (const Use& use : kernel.uses) {
      if (use.space == Space::local || use.space == Space::private_array || use.direction != Direction::load)
        continue;
      const std::set<std::size_t>& writers = sampled_writers[use.buffer_id];
      upstream.insert(writers.begin(), writers.end());
      if (!use.steers || writers.empty()) continue;
      kernel.unknown_indices = use.buffer;
      needed.insert(writers.begin(), writers.end());
    }
    for (const Use& use : kernel.uses) {
      if (use.space == Space::global && use.direction != Direction::load)
        sampled_writers[use.buffer_id].insert(upstream.begin(), upstream.end());
    }
  }
  return needed;
}

bool widen(Job& job, const std::set<std::size_t>& needed, const std::vector<KernelCounts>& kernels) {
  double effort = 0;
  for (const std::size_t launch : needed) {
    const Simulation& sample = job.launches[launch];
    if (sample.skips_trips || sample.cut_short) return false;
    effort +=
        sample.effort * static_cast<double>(kernels[launch].groups) / static_cast<double>(sample.groups_run);
  }
  if (needed.empty() || effort > kIndicesEffort) return false;
  for (std::size_t launch = 0; launch < kernels.size(); ++launch) {
    Simulation& simulation = job.launches[launch];
    simulation = {needed.contains(launch) ? Budget{kernels[launch].groups, 2 * kIndicesEffort, kGroupEffort}
                                          : simulation.budget};
  }
  job = {.model = job.model, .launches = job.launches, .may_skip_trips = job.may_skip_trips};
  return true;
}

void merge_identical(std::vector<KernelCounts>& kernels) {
  const auto facts = [](const KernelCounts& kernel) {
    std::vector<double> all{kernel.items(), kernel.total.instructions, kernel.total.active};
    for (const Requests& requests : kernel.total.requests) all.push_back(requests.cost);
    return std::tuple(kernel.name, kernel.group, kernel.unknown_indices, all);
  };
  std::vector<KernelCounts> distinct;
  for (KernelCounts& kernel : kernels) {
    const auto same = std::ranges::find(distinct, facts(kernel), facts);
    if (same == distinct.end()) {
      distinct.push_back(std::move(kernel));
    } else {
      same->repeats += kernel.repeats;
    }
  }
  kernels = std::move(distinct);
}

}  // namespace clwhy

#include <cmath>

#include "diagnose/explain/estimate.hpp"
#include "diagnose/explain/faults.hpp"

namespace clwhy {
namespace {

// docs/explain.md lists these.
constexpr double kIdleShare = 0.25;
constexpr double kIdleShareIfLopsided = 0.1;
constexpr double kLopsidedWarps = 1.5;
constexpr double kLopsidedGroups = 8;
constexpr std::size_t kUsualGroup = 256;
constexpr std::size_t kSmallGroup = 64;
constexpr double kItemsToFillAUnit = 512;

double active_part(const Counts& counts) {
  return counts.active > 0 ? counts.active / (counts.active + counts.masked) : 1;
}

// As if the same work were done by so many times as many warps.
void scale_warps(Counts& line, double times) {
  for (double& count : line.operations) count *= times;
}

void scale_requests(Use& use, double times) {
  use.waits *= times;
  if (use.space == Space::private_array || use.direction == Direction::atomic) return;
  const double count = use.requests.count;
  use.requests.count *= times;
  if (use.space == Space::local) use.requests.cost -= count - use.requests.count;
  if (use.lines <= count) use.lines *= times;
}

void add_divergence(const KernelCounts& kernel, const Costs& costs, std::vector<Fault>& faults) {
  const auto idle = [&](const Counts& line) {
    return slots_of(line, kernel, costs) * (1 - active_part(line));
  };
  std::vector<SourceLine> places = main_places(kernel, idle);
  if (places.empty()) return;
  const double worst = active_part(kernel.lines.at(places.front()));
  const double overall = active_part(kernel.total);
  const bool has_straggler = kernel.slowest_group >= kLopsidedGroups;
  if (!has_straggler && 1 - overall < (worst <= 1.0 / 3 ? kIdleShareIfLopsided : kIdleShare) &&
      (kernel.imbalance < kLopsidedWarps || worst > 0.5))
    return;
  fact::IdleLanes facts{worst, overall};
  if (has_straggler) facts.slowest_group = kernel.slowest_group;
  faults.push_back({estimate_of(Cause::divergence, facts, places), [](KernelCounts& counts) {
                      counts.imbalance = counts.slowest_group = 1;
                      for (Use& use : counts.uses)
                        scale_requests(use, active_part(counts.lines.at(use.place)));
                      for (auto& line : counts.lines) scale_warps(line.second, active_part(line.second));
                    }});
}

void add_occupancy(const KernelCounts& kernel, const std::vector<SourceLine>& busiest,
                   std::vector<Fault>& faults) {
  const auto items = static_cast<double>(kernel.group_items);
  const double resident = std::floor(resident_groups(items, kernel.local_bytes));
  const double possible = resident_groups(items, 0);
  if (resident > possible / 4) return;
  faults.push_back(
      {estimate_of(Cause::occupancy, fact::LowOccupancy{kernel.local_bytes, resident, possible}, busiest),
       [](KernelCounts& counts) { counts.local_bytes /= 2; }});
}

void regroup(KernelCounts& kernel, double items) {
  kernel.slowest_group = 1;
  kernel.local_bytes *= static_cast<double>(kUsualGroup) / static_cast<double>(kernel.group_items);
  kernel.local_bytes = std::min<double>(kernel.local_bytes, Model::kCacheBytes / 8.0);
  kernel.group_items = kUsualGroup;
  kernel.groups = static_cast<std::size_t>(std::ceil(items / kUsualGroup));
}

void add_small_groups(const KernelCounts& kernel, const Model& model, const std::vector<SourceLine>& busiest,
                      std::vector<Fault>& faults) {
  const auto items = static_cast<double>(kernel.group_items);
  const double filled =
      items / (static_cast<double>(model.warp) * std::ceil(items / static_cast<double>(model.warp)));
  const bool is_partial = 1 - filled >= kIdleShare;
  if (kernel.groups < 2 || (!is_partial && kernel.group_items > kSmallGroup)) return;
  const fact::SmallGroups facts{kernel.groups, kernel.group_items,
                                is_partial ? std::optional(1 - filled) : std::nullopt, model.warp,
                                kUsualGroup};
  faults.push_back({estimate_of(is_partial ? Cause::partial_warps : Cause::small_groups, facts, busiest),
                    [filled](KernelCounts& counts) {
                      if (counts.items() >= kUsualGroup * kUsualGroup) regroup(counts, counts.items());
                      for (Use& use : counts.uses) scale_requests(use, filled);
                      for (auto& line : counts.lines) scale_warps(line.second, filled);
                    }});
}

}  // namespace

std::vector<Fault> launch_faults(const KernelCounts& kernel, const Model& model, const Costs& costs) {
  std::vector<Fault> faults;
  const std::vector<SourceLine> busiest = main_places(kernel, &Counts::instructions);
  add_divergence(kernel, costs, faults);
  add_small_groups(kernel, model, {busiest.front()}, faults);
  add_occupancy(kernel, {busiest.front()}, faults);
  const double full = costs.units * kItemsToFillAUnit;
  // Only work that is done in loops can be split among more work-items.
  const double each =
      slots_of(kernel.total, kernel, costs) * static_cast<double>(model.warp) / kernel.items();
  if (kernel.items() < full / 2 && each > 100) {
    const fact::TooFewGroups facts{.kernel = kernel.name,
                                   .groups = kernel.groups,
                                   .group_items = kernel.group_items,
                                   .compute_units = static_cast<std::size_t>(costs.units),
                                   .better_items = static_cast<std::size_t>(full)};
    faults.push_back({estimate_of(Cause::underfilled, facts, {busiest.front()}),
                      [full](KernelCounts& counts) { regroup(counts, 2 * full); }});
  }
  return faults;
}

}  // namespace clwhy

#include "diagnose/explain/estimate.hpp"

#include <cmath>

namespace clwhy {
namespace {

constexpr double kOverlap = 4;          // times add up in this power, so that the longest counts almost alone
constexpr double kPassesPerLine = 1.2;  // for each further line of a request
constexpr double kLoneInstruction = 1.5e-9;  // of a warp that has nothing to overlap it with
constexpr double kSharedEnough = 0.25;
constexpr double kWastefulShare = 0.6;

bool is_cached(const Use& use, const Costs& costs) {
  return use.space == Space::global || (use.space == Space::constant_argument && costs.argument_passes == 0);
}

// Through the unit that serves local memory and the first cache.
double passes_of(const Use& use, const Model& model, const Costs& costs) {
  const Requests& requests = use.requests;
  if (is_cached(use, costs)) {
    const auto row = static_cast<double>(model.banks * kBankBytes);
    return std::max({requests.count, kPassesPerLine * (use.lines - requests.count), requests.bytes / row});
  }
  if (use.space == Space::constant_table)
    return requests.cost - requests.count == 0 ? 0 : costs.table_passes * requests.cost;
  return use.space == Space::constant_argument ? costs.argument_passes * requests.cost : requests.cost;
}

double cache_seconds(const Use& use, const Model& model, const Costs& costs) {
  const auto sector = static_cast<double>(model.sector);
  if (use.space == Space::private_array)
    return use.direction == Direction::store ? use.requests.cost * costs.stored_line : 0;
  if (!is_cached(use, costs)) return 0;
  return std::max(
      use.missed_sectors * sector / costs.cache_rate,
      use.missed_lines * (use.direction == Direction::load ? costs.loaded_line : costs.stored_line));
}

// Groups that run at the same time share their sectors through the last cache. So a buffer moves once, unless
// each sector is used in parts by groups far apart.
double memory_bytes(const KernelCounts& kernel, const Model& model, const Costs& costs) {
  struct Moved {
    double once = 0;
    double again = 0;
    double size = 0;
  };
  std::map<std::pair<std::size_t, bool>, Moved> buffers;
  for (const Use& use : kernel.uses) {
    if (!is_cached(use, costs)) continue;
    Moved& moved = buffers[{use.buffer_id, use.direction == Direction::load}];
    moved.size = use.buffer_bytes;
    const double bytes = use.fresh_sectors * static_cast<double>(model.sector);
    moved.once += bytes;
    if (use.shared < kSharedEnough && !use.is_member) moved.again += bytes;
  }
  std::map<std::size_t, double> footprints;
  double total = 0;
  for (const auto& [key, moved] : buffers) {
    double used = 0;
    for (const Use& use : kernel.uses) {
      if (is_cached(use, costs) && use.buffer_id == key.first &&
          (use.direction == Direction::load) == key.second)
        used += use.fresh_bytes;
    }
    const double once = std::min(moved.once, moved.size);
    const double again = used < kWastefulShare * moved.once
                             ? moved.again * std::max(0.0, 1 - costs.cache_bytes / moved.size)
                             : 0;
    total += std::max(once, again);
    footprints[key.first] = std::max(footprints[key.first], once);
  }
  double footprint = 0;
  for (const auto& buffer : footprints) footprint += buffer.second;
  return footprint > costs.cache_bytes ? total : 0;
}

}  // namespace

double slots_of(const Counts& counts, const KernelCounts& kernel, const Costs& costs) {
  double slots = 0;
  for (std::size_t kind = 0; kind < kOperations; ++kind) {
    const bool is_relaxed = kernel.has_relaxed_math && kind >= kPower && kind <= kFloatDivision;
    slots += counts.operations[kind] *
             (is_relaxed ? (kind == kPower ? 2 : 1) * costs.slots[kNative] : costs.slots[kind]);
  }
  return slots;
}

Estimate estimate(const KernelCounts& kernel, const Model& model, const Costs& costs) {
  double slots = 0;
  for (const auto& line : kernel.lines) slots += slots_of(line.second, kernel, costs);
  double passes = 0;
  double cache = 0;
  double waits = 0;
  double queue = 0;
  for (const Use& use : kernel.uses) {
    passes += passes_of(use, model, costs);
    cache += cache_seconds(use, model, costs);
    waits += use.waits;
    queue = std::max(queue, use.requests.cost * use.collisions);
  }
  const auto groups = static_cast<double>(kernel.groups);
  const auto width = static_cast<double>(model.warp);
  const double group_warps = std::ceil(static_cast<double>(kernel.group_items) / width);
  const double busy = std::min(1.0, groups / costs.units);
  const double waves =
      std::max(1.0, groups / (costs.units * resident_groups(group_warps * width, kernel.local_bytes)));
  const double one_warp = (waits * costs.wait + slots * kLoneInstruction) / (groups * group_warps);
  return {{"memory bandwidth", memory_bytes(kernel, model, costs) / costs.memory_rate},
          {"requests to the last cache", cache},
          {"local memory and the first cache",
           passes * static_cast<double>(model.banks) * costs.local_word / busy},
          {"arithmetic", slots * width / (costs.flops / 2) / busy},
          {"latency", std::max(waves, kernel.slowest_group) * one_warp * kernel.imbalance},
          {"atomics", queue * costs.atomic},
          {"the rate of starting groups", groups * costs.group_start}};
}

double seconds_of(const KernelCounts& kernel, const Model& model, const Costs& costs) {
  double sum = 0;
  for (const auto& resource : estimate(kernel, model, costs)) sum += std::pow(resource.second, kOverlap);
  return costs.launch + std::pow(sum, 1 / kOverlap);
}

}  // namespace clwhy

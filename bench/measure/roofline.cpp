#include "measure/roofline.hpp"

#include <algorithm>
#include <bit>

#include "describe/choices.hpp"
#include "measure/probes.hpp"

namespace clwhy {
namespace {

constexpr double kLaunchesToOutlast = 3;

// Below this share of its nearest limit, the limit is not what holds a kernel back.
constexpr double kBoundPercent = 50;

// Up to this many times the cache's size, a good part of the data can still come from it.
constexpr double kPartlyCached = 4;

// By how much a row may beat a ceiling. A cache's is less sharp, since the levels above it serve a part, and
// the probes do not get as small as a first-level cache.
constexpr double kMargin = 1.1;
constexpr double kCacheMargin = 2;
constexpr double kFirstLevelMargin = 4;
constexpr std::size_t kSmallestProbe = 128 * kKiB;

double flops_of(const Case& variant) { return variant.own_flops.value_or(variant.problem->flops); }

// The bytes of the problem's buffers that the case is given.
double given_bytes(const Case& variant) {
  const std::vector<Launch> launches = default_launches(variant);
  std::vector<Buffer> given = variant.problem->buffers;
  std::erase_if(given, [&](const Buffer& buffer) {
    return variant.problem->is_users &&
           std::ranges::none_of(launches, [&](const Launch& one) { return one.takes(buffer.name); });
  });
  return total_bytes(given);
}

double footprint_of(const Case& variant) { return std::min(given_bytes(variant), useful_bytes(variant)); }

bool may_be_cached(const Case& variant, const Conditions& conditions) {
  const double any_cache =
      std::max(conditions.ceilings.cache_bytes, static_cast<double>(conditions.device.reported_cache_bytes));
  return footprint_of(variant) < kPartlyCached * any_cache &&
         footprint_of(variant) < static_cast<double>(memory_footprint(conditions.device));
}

bool is_on_roofline(const Case& variant, const Conditions& conditions) {
  return traffic_of(variant) != Traffic::none && (!variant.peer.on_host || conditions.device.is_cpu);
}

Residency residency_of(const Case& variant, const Conditions& conditions) {
  const Ceilings& ceilings = conditions.ceilings;
  // A launch that passes over its data many times has warmed the cache itself. One in place passes twice.
  const bool repeats = useful_bytes(variant) > 2 * given_bytes(variant);
  if (conditions.cold && !repeats) return Residency::cold;
  const double cache = ceilings.are_cached ? static_cast<double>(conditions.device.reported_cache_bytes)
                                           : ceilings.cache_bytes;
  if (ceilings.missing.contains(Ceiling::cache) && !ceilings.are_cached) return Residency::irrelevant;
  // The slack is for the small output beside an input of exactly the size that was measured.
  if (footprint_of(variant) <= 1.01 * cache) return Residency::in_cache;
  return footprint_of(variant) < kPartlyCached * cache ? Residency::partly_cached : Residency::not_cached;
}

bool is_launch_bound(const Case& variant, double seconds, Clock clock, const Conditions& conditions) {
  if (variant.peer.on_host) return false;
  const Ceilings& ceilings = conditions.ceilings;
  if (ceilings.launch_seconds == 0) return false;
  const std::size_t launches = std::max<std::size_t>(default_launches(variant).size(), 1);
  // Events leave out the gaps between launches, which a sequence of them pays all the same.
  const bool pays_gaps = launches > 1 || clock == Clock::host;
  const double one_launch = std::max(ceilings.launch_seconds, pays_gaps ? ceilings.clocks.launch_gap : 0);
  return seconds < kLaunchesToOutlast * one_launch * static_cast<double>(launches);
}

// A user's mix of reads and writes is not known exactly, so it is held against the kindest ceiling.
double memory_limit(const Case& variant, const Ceilings& ceilings) {
  const double own = ceilings.bandwidth(traffic_of(variant));
  const bool is_mixed = variant.problem->is_users && traffic_of(variant) == Traffic::copy && own > 0;
  return is_mixed ? std::max({own, ceilings.read, ceilings.write}) : own;
}

bool is_impossible(const Case& variant, double seconds, const Conditions& conditions, const Excess& excess,
                   const std::optional<SecondLook>& look) {
  const bool is_cached = !excess.is_arithmetic && may_be_cached(variant, conditions);
  if (!look) return !is_cached;
  const double margin = !is_cached                          ? kMargin
                        : excess.footprint > kSmallestProbe ? kCacheMargin
                                                            : kFirstLevelMargin;
  const double work = excess.is_arithmetic ? flops_of(variant) : useful_bytes(variant);
  // If the case slowed down as much as the probe did, the whole machine did.
  return work / std::max(seconds, look->seconds) > margin * look->rate;
}

}  // namespace

double useful_bytes(const Case& variant) {
  return variant.own_bytes.value_or(
      variant.problem->useful_bytes.value_or(total_bytes(variant.problem->buffers)));
}

Traffic traffic_of(const Case& variant) { return variant.own_traffic.value_or(variant.problem->traffic); }

std::optional<Excess> excess_of(const Case& variant, double seconds, const Conditions& conditions) {
  if (!is_on_roofline(variant, conditions)) return std::nullopt;
  const Ceilings& ceilings = conditions.ceilings;
  if (ceilings.flops > 0 && flops_of(variant) / seconds > kMargin * ceilings.flops)
    return Excess{.is_arithmetic = true};

  const bool is_cached = may_be_cached(variant, conditions);
  const double limit = std::max(memory_limit(variant, ceilings), is_cached ? ceilings.cache_read : 0);
  if (limit == 0 || useful_bytes(variant) / seconds <= kMargin * limit) return std::nullopt;
  const std::size_t in_memory = memory_footprint(conditions.device);
  // The next size down, whose bandwidth is no lower than that of the case's own.
  const std::size_t smaller = std::bit_floor(static_cast<std::size_t>(footprint_of(variant) / 2));
  return Excess{.footprint = is_cached ? std::min(std::max(smaller, kSmallestProbe), in_memory) : in_memory};
}

Placement place_on_roofline(const Case& variant, double seconds, Clock clock, const Conditions& conditions,
                            const std::optional<SecondLook>& look) {
  if (variant.peer.on_host && !conditions.device.is_cpu) return {Bound::on_the_host};
  const bool is_short = is_launch_bound(variant, seconds, clock, conditions);
  if (traffic_of(variant) == Traffic::none) return {is_short ? Bound::launch : Bound::off_the_roofline};

  double bandwidth = conditions.ceilings.bandwidth(traffic_of(variant));
  double flops = conditions.ceilings.flops;
  if (look && look->excess.is_arithmetic) flops = std::max(flops, look->rate);
  if (look && !look->excess.is_arithmetic && !may_be_cached(variant, conditions))
    bandwidth = std::max(bandwidth, look->rate);
  const double memory_floor = bandwidth > 0 ? useful_bytes(variant) / bandwidth : 0;
  const double arithmetic_floor = flops > 0 ? flops_of(variant) / flops : 0;
  const double percent = 100 * std::max(memory_floor, arithmetic_floor) / seconds;

  Placement place{.residency = residency_of(variant, conditions),
                  .lacks_ceiling = bandwidth == 0 || (flops == 0 && flops_of(variant) > 0)};
  const bool is_memory = memory_floor >= arithmetic_floor;
  // The memory's bandwidth is no limit for data that a cache serves.
  const bool is_from_cache = (place.residency == Residency::in_cache && !conditions.ceilings.are_cached) ||
                             (percent > 100 && may_be_cached(variant, conditions));
  if (!place.lacks_ceiling && !(is_memory && is_from_cache)) place.percent = percent;
  if (const auto excess = excess_of(variant, seconds, conditions);
      excess && is_impossible(variant, seconds, conditions, *excess, look)) {
    place.bound = Bound::impossible;
    place.beats_arithmetic = excess->is_arithmetic;
    place.beats_bandwidth = !excess->is_arithmetic || memory_floor > kFirstLevelMargin * seconds;
  } else if (is_short) {
    place.bound = Bound::launch;
  } else if (percent >= kBoundPercent && !place.lacks_ceiling) {
    place.bound = is_memory ? Bound::memory : Bound::arithmetic;
  } else if (!place.lacks_ceiling && (!variant.problem->is_users || flops_of(variant) > 0)) {
    place.bound = is_memory ? Bound::below_memory : Bound::below_arithmetic;
  }
  if (place.bound == Bound::impossible || place.bound == Bound::arithmetic)
    place.residency = Residency::irrelevant;
  return place;
}

}  // namespace clwhy

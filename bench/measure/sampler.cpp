#include "measure/sampler.hpp"

#include "measure/probes.hpp"
#include "measure/statistics.hpp"
#include "run/watchdog.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kMostPairs = 50;

// In units of min_time. Without a bound on the wall time, a short kernel behind a cache flush would run for
// minutes.
constexpr double kCaseWallTime = 4;
constexpr double kComparisonWallTime = 10;

// Even when one sample fills min_time, a median of a few is worth having while they are cheap.
constexpr std::size_t kWantedSamples = 5;

}  // namespace

Sampler::Sampler(const Device& device, Prober& prober, const Conditions& conditions,
                 const SamplingOptions& options)
    : prober_(prober),
      conditions_(conditions),
      min_seconds_(options.min_seconds),
      session_(device, {options.kernel_dir,
                        Tuner(options.tuning, device.info, options.kernel_dir, conditions.ceilings.clocks),
                        options.times_wrong}),
      flush_(conditions.cold ? prober.cache_flush() : nullptr) {
  prober_.free_memory();
}

bool Sampler::wants_more(const Series& series, bool is_comparison, std::size_t count) const {
  if (series.size() < (is_comparison ? kFewestPairs : 1)) return true;
  if (!min_seconds_) return series.size() < count;
  if (is_comparison)
    return series.size() < kMostPairs && series.wall_seconds() < kComparisonWallTime * *min_seconds_;
  return (series.size() < kWantedSamples || series.timed_seconds() < *min_seconds_) &&
         series.wall_seconds() < kCaseWallTime * *min_seconds_;
}

// A shared machine can have been slow while its ceilings were measured.
std::optional<SecondLook> Sampler::look_again(const Case& variant, double seconds, Execution& execution) {
  const std::optional<Excess> excess = excess_of(variant, seconds, conditions_);
  if (!excess) return std::nullopt;
  const Clocks& clocks = conditions_.ceilings.clocks;
  std::optional<SecondLook> look;
  try {
    const Traffic traffic = traffic_of(variant);
    double rate = excess->is_arithmetic ? prober_.flops(clocks, &execution)
                                        : prober_.bandwidth(traffic, excess->footprint, clocks, &execution);
    const bool is_in_cache =
        !excess->is_arithmetic && excess->footprint < memory_footprint(conditions_.device);
    if (is_in_cache && traffic != Traffic::read)  // a cache serves loads and stores at once
      rate = std::max(rate, prober_.bandwidth(Traffic::read, excess->footprint, clocks, &execution));
    look = {*excess, rate, prober_.take_seconds_beside()};
  } catch (const Unsupported&) {
    look.reset();  // there is no room for both, so the first measurement stands
  }
  prober_.free_memory();
  return look;
}

Measurement Sampler::measure(const Entry& entry, std::size_t count) {
  const std::vector<const Case*> cases = entry.cases();
  if (current_ != &entry) {
    current_ = nullptr;
    ready_.clear();
    ready_ = session_.start(cases);
    current_ = &entry;
  }
  const Clocks& clocks = conditions_.ceilings.clocks;
  const bool is_comparison = entry.comparison() != nullptr;
  Measurement found;
  try {
    std::vector<Timer> timers;
    timers.reserve(ready_.size());
    for (const Ready& ready : ready_) timers.emplace_back(*ready.execution, clocks, flush_);
    Series series(std::move(timers), clocks.trusted);
    series.fill([&](const Series& so_far) { return wants_more(so_far, is_comparison, count); });
    found = {is_comparison ? series.first() : std::vector<double>{}, series.last(), series.clock(),
             series.distrusts_events()};
    for (std::size_t side = 0; side < cases.size(); ++side)
      session_.verify_after_timing(*cases[side], ready_[side]);
  } catch (const Unsupported& refusal) {
    throw Failure(fmt::format("it ran before, and now {}", refusal.what()));
  }
  for (const Case* variant : cases) {
    found.wrong = session_.record(*variant).wrong;
    if (!is_comparison || found.wrong.empty()) continue;
    watchdog::blame(variant->name.text());
    throw Failure(found.wrong);
  }
  if (found.wrong.empty())
    found.look = look_again(entry.subject(), median(found.treatment), *ready_.back().execution);

  const Record& record = session_.record(entry.subject());
  found.verification = *record.verification;
  found.selection = *record.selection;
  found.control_way = session_.record(*cases.front()).selection->way;
  found.resources = record.resources;
  found.control_resources = session_.record(*cases.front()).resources;
  return found;
}

}  // namespace clwhy

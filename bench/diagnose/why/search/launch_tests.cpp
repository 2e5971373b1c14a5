#include "diagnose/why/search/launch_tests.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "diagnose/why/probes/filling.hpp"
#include "diagnose/why/transforms/group_shapes.hpp"
#include "measure/statistics.hpp"

namespace clwhy::why {
namespace {

// A launch is short while it takes less than so many empty ones.
constexpr double kShort = 3;
constexpr std::size_t kManyLaunches = 4;

// Half the groups gain 2 on a full device.
constexpr double kFull = 1.6;

// A launch is far too small if half of it takes so much of the time, and so many more work-items would fit,
// or half of the compute units are idle.
constexpr double kNoFaster = 0.8;
constexpr double kMuchRoom = 8;

// As far as its words tell.
bool may_depend_on_groups(const std::string& source) {
  const std::string text = text_of({.text = source}, 0).chars;
  return std::ranges::any_of(identifiers_in(text, {0, text.size()}), [&](Span span) {
    const std::string word = span.of(text);
    return word == "local" || word == "__local" ||
           std::ranges::any_of(std::array{"get_local", "get_num_groups", "_group", "barrier", "enqueued"},
                               [&](const char* part) { return word.find(part) != std::string::npos; });
  });
}

class Filling {
 public:
  Filling(const Planner& planner, double seconds, const Ceilings& ceilings, Meter& meter, Ledger& ledger)
      : planner_(planner),
        ceilings_(ceilings),
        meter_(meter),
        ledger_(ledger),
        global_(planner.launch().rounded_global()),
        group_(group_of(planner.launch(), planner.subject.device)),
        groups_(product(global_) / product(group_)),
        seconds_(seconds * planner.unit.share),
        places_(planner.places_of({&planner.kernel().function()})),
        facts_{planner.launch().kernel, groups_, product(group_), planner.subject.device.compute_units} {}

  void run() {
    try {
      if (seconds_ < kShort * ceilings_.launch_seconds * launches())
        throw Unsupported("it takes little longer than an empty launch");
      if (groups_ > 1) {
        const double gain = meter_.own_speedup(with_half_the_groups(planner_), Effort::screen).value;
        // The cost of launching does not halve.
        const double fixed = ceilings_.launch_seconds * launches();
        if (seconds_ - fixed > kFull * (seconds_ / gain - fixed))
          return ledger_.harmless.push_back(
              {Cause::underfilled, facts_, places_, reason::FillsDevice{1 / gain}, true});
        facts_.half_time = 1 / gain;
      }
      record_bound();
    } catch (const Unsupported& reason) {
      ledger_.not_tried.push_back(
          {Cause::underfilled, facts_, places_, reason_for(reason), !facts_.half_time && groups_ > 1});
    }
  }

 private:
  [[nodiscard]] double launches() const { return static_cast<double>(planner_.unit.launches.size()); }

  [[nodiscard]] std::size_t copies_to_fill() const {
    const std::size_t units = planner_.subject.device.compute_units;
    return std::max<std::size_t>(
        planner_.on_cpu() ? ceil_div(units, groups_) : ceil_div(units * kItemsOnAUnit, product(global_)), 2);
  }

  // What the unit's launches take at the least, even as one.
  [[nodiscard]] double floor_seconds() const {
    constexpr double kProbeMargin = 1.1;
    constexpr double kCacheMargin = 2;
    const double bytes = touched_bytes(planner_.unit);
    const double memory = kProbeMargin * std::max({ceilings_.read, ceilings_.copy, ceilings_.write});
    const double cached = std::min(
        bytes,
        std::max(ceilings_.cache_bytes, static_cast<double>(planner_.subject.device.reported_cache_bytes)) *
            kCacheMargin);
    const double moving = ceilings_.missing.empty()
                              ? std::max((bytes - cached) / memory,
                                         bytes / std::max(memory, kCacheMargin * ceilings_.cache_read))
                              : 0;
    return std::max({ceilings_.launch_seconds, launches() * moving, 1e-9});
  }

  // How many times as many work-items the device could run at once.
  [[nodiscard]] double room() const {
    const DeviceInfo& device = planner_.subject.device;
    const auto units = static_cast<double>(device.compute_units);
    return planner_.on_cpu() ? units / static_cast<double>(groups_)
                             : units * kItemsOnAUnit / static_cast<double>(product(global_));
  }

  Speedup gain_of_copies() {
    // In steps, so that no launch takes many times as long as the kernel's own.
    std::size_t copies = std::min<std::size_t>(4, copies_to_fill());
    while (copies < copies_to_fill() &&
           meter_.own_speedup(with_copies(planner_, copies), Effort::screen).value > 0.5)
      copies = std::min(4 * copies, copies_to_fill());
    const Rewrite rewrite = with_copies(planner_, copies);
    const Speedup slowed = meter_.own_speedup(rewrite, Effort::confirm);
    const auto count = static_cast<double>(rewrite.changes.begin()->second.global.back());
    facts_.copies_gain = slowed.value * count;
    const auto per_copy = [&](double gain) {
      return std::max(std::min(gain * count, seconds_ / floor_seconds()), 1.0);
    };
    return {per_copy(slowed.value), per_copy(slowed.low), per_copy(slowed.high)};
  }

  // Copies keep the kernel's other faults, and contend for its addresses, so a real fix can gain far more
  // than they do. They show that there is a cause, and the bound comes from the room on the device.
  void record_bound() {
    const bool is_far_too_small = facts_.half_time.value_or(1) >= kNoFaster &&
                                  (room() >= kMuchRoom || 2 * groups_ <= facts_.compute_units);
    Speedup shown;
    try {
      shown = gain_of_copies();
    } catch (const Unsupported&) {
      if (!is_far_too_small) throw;
    }
    if (is_far_too_small && shown.value < kFull) {
      const double halves = std::min(kFull, seconds_ / floor_seconds());
      shown = {halves, halves, halves};
    }
    const bool are_many = planner_.unit.launches.size() >= kManyLaunches;
    if (are_many) facts_.joinable_launches = planner_.unit.launches.size();
    Measured measured;
    measured.finding = {are_many ? Cause::launch_overhead : Cause::underfilled, Evidence::upper_bound,
                        over_the_whole(shown, planner_.unit.share), places_, facts_};
    measured.tried = facts_;
    measured.launches = planner_.unit.launches;
    if (is_a_gain(measured.finding.speedup)) {
      const double lanes = planner_.on_cpu() ? static_cast<double>(planner_.subject.device.float_lanes) : 1;
      const double most = std::min(std::max(room(), 1.0) * lanes, seconds_ / floor_seconds());
      measured.likely = measured.finding.speedup.value;
      measured.finding.speedup =
          over_the_whole({std::max(most, shown.value), std::max(most, shown.low), std::max(most, shown.high)},
                         planner_.unit.share);
    }
    record(measured, ledger_);
  }

  const Planner& planner_;
  const Ceilings& ceilings_;
  Meter& meter_;
  Ledger& ledger_;
  Sides global_;
  Sides group_;
  std::size_t groups_;
  double seconds_;  // of the unit
  Places places_;
  fact::TooFewGroups facts_;
};

}  // namespace

double touched_bytes(const Unit& unit) {
  double bytes = 0;
  for (const auto& memory : unit.trace ? unit.trace->touched_bytes : std::map<Location, double>{})
    bytes += memory.second;
  return bytes;
}

void test_filling(const Subject& subject, const Unit& unit, double seconds, const Ceilings& ceilings,
                  Meter& meter, Ledger& ledger) {
  Plan unused;
  Filling({{subject, unit}, unused}, seconds, ceilings, meter, ledger).run();
}

std::vector<Hypothesis> plan_blind_groups(const Subject& subject, const Meter& meter,
                                          const KernelFiles& files) {
  std::map<std::tuple<std::string, Sides, Sides>, std::vector<std::size_t>> alike;
  for (std::size_t index = 0; index < subject.launches.size(); ++index) {
    const Launch& launch = subject.launches[index];
    if (!subject.kernels[index] || !subject.kernels[index]->find(Kind::assembly).empty())
      alike[{launch.kernel, launch.global, launch.local}].push_back(index);
  }
  std::vector<Hypothesis> hypotheses;
  for (const auto& entry : alike) {
    const std::vector<std::size_t>& launches = entry.second;
    const Launch& launch = subject.launches[launches.front()];
    const Kernel* kernel = subject.kernels[launches.front()].get();
    double share = 0;
    for (const std::size_t index : launches) share += meter.share_of(index);
    if (share < kSmallestShare ||
        may_depend_on_groups(kernel != nullptr ? kernel->program().text.chars : files.with_headers(launch)))
      continue;
    Hypothesis hypothesis{.cause = Cause::group_shape, .keeps_values = true};
    const Sides global = launch.launched_global();
    for (const Sides& usual : usual_shapes(global.size(), subject.device.is_cpu)) {
      const std::optional<Sides> shape = fitted(usual, global, subject.device);
      if (!shape || shape == launch.local) continue;
      hypothesis.parts.push_back(
          {fact::GroupShape{.kernel = launch.kernel, .from = launch.local, .to = *shape},
           for_launches(launches, {.global = global, .local = *shape}),
           kernel != nullptr ? Places{kernel->program().line_of(kernel->function())} : Places{}});
    }
    if (!hypothesis.parts.empty()) hypotheses.push_back(hypothesis);
  }
  return hypotheses;
}

void test_overhead(const Subject& subject, const Baseline& baseline, const Ceilings& ceilings,
                   Ledger& ledger) {
  const std::vector<double> shares = launch_shares(baseline);
  std::vector<std::size_t> short_ones;
  Places places;
  for (std::size_t index = 0; index < shares.size(); ++index) {
    if (shares[index] * median(baseline.seconds) >= kShort * ceilings.launch_seconds) continue;
    short_ones.push_back(index);
    if (const auto& kernel = subject.kernels[index])
      places.insert(kernel->program().line_of(kernel->function()));
  }
  if (short_ones.size() < 2 || baseline.clock != Clock::events) return;
  Samples whole;
  Samples as_one;
  for (const Samples& run : baseline.by_launch) {
    whole.push_back(std::reduce(run.begin(), run.end()));
    as_one.push_back(whole.back() + ceilings.launch_seconds);
    for (const std::size_t index : short_ones) as_one.back() -= run[index];
  }
  const fact::ShortLaunches facts{short_ones.size(), ceilings.launch_seconds};
  record({{Cause::launch_overhead, Evidence::upper_bound, speedup_of(whole, as_one), places, facts}, facts},
         ledger);
}

}  // namespace clwhy::why

#include "gauge/gauge.hpp"

#include <bit>
#include <cmath>
#include <fstream>

#include "gauge/inference.hpp"
#include "measure/probes.hpp"
#include "output/console.hpp"
#include "run/driver_cache.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace clwhy {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Speed, flops, bytes_per_second)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gauge, speed, lanes, sector_bytes, banks)

namespace {

// Until more is known. Its launches are short on any GPU.
constexpr Speed kSlowSpeed{.flops = 50e9, .bytes_per_second = 5e9};

// Not by the driver's version, so that runs before and after an upgrade can be compared.
std::filesystem::path file_of(const DeviceInfo& device) {
  const std::string identity =
      fmt::format("{} {} {} {}", device.name, device.platform, device.compute_units, device.largest_group);
  return user_folder("XDG_CACHE_HOME", ".cache") /
         fmt::format("gauge-{:016x}.json", std::hash<std::string>{}(identity));
}

std::optional<Gauge> kept_gauge(const DeviceInfo& device) {
  try {
    return nlohmann::json::parse(std::ifstream(file_of(device))).get<Gauge>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

// The FMA probe, the copy probe, and then any others.
class Trial {
 public:
  Trial(const RunOptions& options, const std::vector<Entry>& others)
      : entries_(with_probes(options.setup, others)), run_(options, entries_) {
    run_.start();
    for (const Entry& entry : entries_) run_.measure(entry, 1);
  }

  [[nodiscard]] const TimedRun& run() const { return run_; }
  [[nodiscard]] bool is_whole() const {
    return std::ranges::none_of(entries_,
                                [&](const Entry& entry) { return run_.outcome(entry).stop.has_value(); });
  }

  [[nodiscard]] std::optional<Speed> speed() const {
    const Outcome& fma = run_.outcome(entries_[0]);
    const Outcome& copy = run_.outcome(entries_[1]);
    if (fma.stop || copy.stop) return std::nullopt;
    return Speed{best_rate(entries_[0].subject().problem->flops, fma),
                 best_rate(useful_bytes(entries_[1].subject()), copy)};
  }

 private:
  // In whole billions per second, as --size_for takes them.
  static double best_rate(double amount, const Outcome& outcome) {
    return 1e9 * std::ceil(amount / std::ranges::min(outcome.pooled.measured.treatment) / 1e9);
  }

  static std::vector<Entry> with_probes(const Setup& setup, const std::vector<Entry>& others) {
    std::vector<Entry> entries{{fma_probe(setup)},
                               {bandwidth_probe(setup, Traffic::copy, memory_footprint(setup.device))}};
    entries.insert(entries.end(), others.begin(), others.end());
    return entries;
  }

  std::vector<Entry> entries_;
  TimedRun run_;
};

bool is_a_width(std::size_t value, std::size_t most) {
  return std::has_single_bit(value) && value >= 4 && value <= most;
}

}  // namespace

Gauge gauge_of(const DeviceInfo& device, const std::string& wanted, watchdog::Limits limits) {
  if (const std::optional<Gauge> kept = kept_gauge(device)) return *kept;
  show_progress("gauging the device");
  RunOptions options{.device = wanted,
                     .setup = {.device = device},
                     .sampling = {.min_seconds = 0.02},
                     .limits = limits,
                     .ceiling_seconds = 0};
  Gauge& gauge = options.setup.device.gauge = {.speed = kSlowSpeed, .banks = 0};
  const std::optional<Speed> rough = Trial(options, {}).speed();
  gauge.speed = rough.value_or(kSlowSpeed);

  const Trial trial(options, width_entries(options.setup));
  const Description found = infer(curves_of(trial.run(), options.setup));
  gauge.banks = found.bank_count.value_or(0);
  gauge.lanes = is_a_width(device.reported_group_multiple, 64) ? device.reported_group_multiple
                                                               : found.simd_width.value_or(gauge.lanes);
  // NVIDIA's GPUs fetch a quarter of the line that they report.
  if (!device.is_nvidia && is_a_width(device.reported_line_bytes, 128))
    gauge.sector_bytes = device.reported_line_bytes;
  show_progress("");
  if (const std::optional<Speed> speed = trial.speed()) {
    gauge.speed = *speed;
    if (trial.is_whole()) keep_in_cache(file_of(device), nlohmann::json(gauge).dump(), "gauges the device");
  } else if (!rough) {
    fmt::print(
        stderr,
        "clwhy: the device's speed cannot be measured, so work is sized for a slow GPU. See --size_for\n");
  }
  return gauge;
}

void forget_gauge_if_wrong(const DeviceInfo& device, const Ceilings& ceilings) {
  // Another program may be using the GPU now, so a ceiling that is lower proves less.
  const auto is_far = [](double ceiling, double gauged) {
    return ceiling > 2 * gauged || (ceiling > 0 && 4 * ceiling < gauged);
  };
  const Speed& speed = device.gauge.speed;
  if (!is_far(ceilings.flops, speed.flops) && !is_far(ceilings.copy, speed.bytes_per_second)) return;
  std::error_code read_only;
  std::filesystem::remove(file_of(device), read_only);
}

}  // namespace clwhy

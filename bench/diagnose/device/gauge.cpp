#include "diagnose/device/gauge.hpp"

#include <bit>
#include <fstream>

#include "diagnose/device/inference.hpp"
#include "measure/probes.hpp"
#include "output/console.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace clwhy {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Speed, flops, bytes_per_second)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gauge, speed, lanes, sector_bytes, banks)

namespace {

// Until more is known. Its launches are short on any GPU.
constexpr Speed kSlowSpeed{.flops = 50e9, .bytes_per_second = 5e9};

std::filesystem::path file_of(const DeviceInfo& device) {
  const std::string identity = fmt::format("{} {} {} {} {}", device.name, device.platform, device.driver,
                                           device.compute_units, device.largest_group);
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

void keep(const Gauge& gauge, const DeviceInfo& device) {
  try {
    std::filesystem::create_directories(file_of(device).parent_path());
    replace_file(file_of(device), nlohmann::json(gauge).dump());
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "clwhy: cannot use the cache, so every run gauges the device again: {}\n",
               error.what());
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

  [[nodiscard]] std::optional<Speed> speed() const {
    const Outcome& fma = run_.outcome(entries_[0]);
    const Outcome& copy = run_.outcome(entries_[1]);
    if (fma.stop || copy.stop) return std::nullopt;
    return Speed{entries_[0].subject().problem->flops / std::ranges::min(fma.pooled.measured.treatment),
                 useful_bytes(entries_[1].subject()) / std::ranges::min(copy.pooled.measured.treatment)};
  }

 private:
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
    keep(gauge, device);
  } else if (!rough) {
    fmt::print(
        stderr,
        "clwhy: the device's speed cannot be measured, so work is sized for a slow GPU. See --size_for\n");
  }
  return gauge;
}

void forget_gauge_if_low(const DeviceInfo& device, const Ceilings& ceilings) {
  const std::optional<Gauge> kept = kept_gauge(device);
  if (!kept || (ceilings.flops < 2 * kept->speed.flops && ceilings.copy < 2 * kept->speed.bytes_per_second))
    return;
  std::error_code read_only;
  std::filesystem::remove(file_of(device), read_only);
}

}  // namespace clwhy

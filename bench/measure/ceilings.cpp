#include "measure/ceilings.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "describe/choices.hpp"
#include "measure/probes.hpp"
#include "measure/statistics.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"

namespace clwhy {
namespace {

constexpr double kCacheSpeedUp = 1.3;
constexpr std::size_t kFewestSamples = 5;

// The median seconds of the host for each of `count` runs back to back.
double host_seconds(Execution& execution, std::size_t count) {
  std::vector<double> samples(2 * kFewestSamples);
  for (double& sample : samples) {
    const Stopwatch host;
    execution.run(count);
    sample = host.seconds() / static_cast<double>(count);
  }
  return median(samples);
}

}  // namespace

Prober::Prober(const Device& device, Setup setup, const std::filesystem::path& kernel_dir)
    : setup_(std::move(setup)),
      session_(device, {.kernel_dir = kernel_dir}),
      seconds_(setup_.pick<double>({.gpu = 0.1, .cpu = 0.4, .quick = 0.02})) {
  setup_.gpu_kernels = !setup_.device.is_cpu;  // whatever --kernels says
}

Series Prober::sample(const Case& probe, const Clocks& clocks, double seconds, Execution* beside) {
  const std::vector<Ready> ready = session_.start({&probe});
  std::vector timers{Timer(*ready.front().execution, clocks)};
  if (beside != nullptr) timers.emplace_back(*beside, clocks);
  Series series(std::move(timers), clocks.trusted);
  series.fill([=](const Series& so_far) {
    return so_far.size() < kFewestSamples || so_far.wall_seconds() < seconds;
  });
  if (beside != nullptr) std::ranges::copy(series.last(), std::back_inserter(beside_));
  return series;
}

// A ceiling is the best that was seen: interference only ever slows a launch down.
double Prober::fastest(const Case& probe, const Clocks& clocks, double seconds, Execution* beside) {
  double best = std::numeric_limits<double>::infinity();
  for (const Case& one : with_each_choice(probe))
    best = std::min(best, std::ranges::min(sample(one, clocks, seconds, beside).first()));
  return best;
}

double Prober::flops(const Clocks& clocks, Execution* beside) {
  const Case probe = fma_probe(setup_);
  return probe.problem->flops / fastest(probe, clocks, seconds_, beside);
}

double Prober::bandwidth(Traffic traffic, std::size_t footprint, const Clocks& clocks, Execution* beside) {
  const Case probe = bandwidth_probe(setup_, traffic, footprint);
  const bool is_in_memory = footprint == memory_footprint(setup_.device);
  return *probe.problem->useful_bytes / fastest(probe, clocks, is_in_memory ? seconds_ : 0, beside);
}

double Prober::take_seconds_beside() { return median(std::exchange(beside_, {})); }

void Prober::measure_launch(Ceilings& found) {
  constexpr std::size_t kBatch = 64;
  const Case probe = launch_probe();
  found.launch_seconds = median(sample(probe, found.clocks, seconds_ / 10).first());
  const std::vector<Ready> ready = session_.start({&probe});
  found.clocks.round_trip = host_seconds(*ready.front().execution, 1);
  found.clocks.launch_gap = host_seconds(*ready.front().execution, kBatch);
}

void Prober::measure_cache(Ceilings& found) {
  if (found.read == 0) throw Unsupported("measuring the cache needs the read ceiling, which is missing");
  for (std::size_t bytes = memory_footprint(setup_.device) / 4; bytes >= 256 * kKiB; bytes /= 2) {
    const double speed = bandwidth(Traffic::read, bytes, found.clocks);
    if (speed < kCacheSpeedUp * found.read) continue;
    found.cache_bytes = static_cast<double>(bytes);
    found.cache_read = speed;
    return;
  }
}

Ceilings Prober::measure(Ceiling ceiling, Ceilings so_far) {
  const std::size_t footprint = memory_footprint(setup_.device);
  so_far.are_cached = footprint <= setup_.device.reported_cache_bytes;
  const auto distrusts_events = [&] {
    return sample(fma_probe(setup_), so_far.clocks, 0).distrusts_events();
  };
  switch (ceiling) {
    case Ceiling::launch:
      measure_launch(so_far);
      break;
    case Ceiling::fma:
      // Its launch is long enough to show a clock that is off by a factor. A busy host gets a second chance.
      if (distrusts_events() && distrusts_events()) {  // NOLINT(misc-redundant-expression)
        so_far.clocks.trusted = Clock::host;
        if (so_far.launch_seconds > 0) so_far.launch_seconds = so_far.clocks.launch_gap;
      }
      so_far.flops = flops(so_far.clocks);
      break;
    case Ceiling::copy:
      so_far.copy = bandwidth(Traffic::copy, footprint, so_far.clocks);
      break;
    case Ceiling::write:
      so_far.write = bandwidth(Traffic::write, footprint, so_far.clocks);
      break;
    case Ceiling::read:
      so_far.read = bandwidth(Traffic::read, footprint, so_far.clocks);
      break;
    case Ceiling::cache:
      measure_cache(so_far);
  }
  return so_far;
}

std::function<void()> Prober::cache_flush() {
  // Reading leaves the caches clean, so the timed launch does not pay for the flush's write-backs.
  const Case probe = bandwidth_probe(setup_, Traffic::read, memory_footprint(setup_.device));
  const auto ready = std::make_shared<Ready>(std::move(session_.start({&probe}).front()));
  return [ready, on_host = setup_.device.is_cpu] {
    ready->execution->run(1);
    if (on_host) return;
    const auto words = view_as<std::uint64_t>(ready->workspace->expected(ready->workspace->buffer("in")));
    const auto flushed = words.first(std::min(words.size(), 256 * kMiB / sizeof(words[0])));
    [[maybe_unused]] const volatile std::uint64_t sum = std::reduce(flushed.begin(), flushed.end());
  };
}

}  // namespace clwhy

#include "harness/ceilings.hpp"

#include <algorithm>
#include <numeric>

#include "harness/error.hpp"
#include "harness/probes.hpp"
#include "harness/search.hpp"
#include "harness/watchdog.hpp"

namespace clwhy {
namespace {

constexpr double kCacheSpeedUp = 1.3;

std::vector<Ready> start_probe(Session& session, Case probe) {
  watchdog::set_activity("measuring the ceiling " + probe.name);
  try {
    return session.start({&probe});
  } catch (const std::runtime_error& error) {
    throw Refusal(fmt::format("cannot measure the ceiling {}: {}", probe.name, error.what()));
  }
}

Series sample(Session& session, const Case& probe, Clock clock, double seconds) {
  const std::vector<Ready> ready = start_probe(session, probe);
  Series series({Timer(*ready.front().execution, clock)});
  while (series.size() < 5 || series.wall_seconds() < seconds) series.extend();
  return series;
}

}  // namespace

Ceilings measure_ceilings(Session& session, Settings settings) {
  settings.gpu_kernels = !settings.device.is_cpu;  // whatever --kernels says
  const double seconds = settings.quick ? 0.02 : settings.device.is_gpu ? 0.1 : 0.4;
  const std::size_t footprint = memory_footprint(settings.device);
  Ceilings found;
  const Case fma = fma_probe(settings);
  if (!sample(session, fma, Clock::events, seconds).timers().front().agrees_with_host())
    found.clock = Clock::host;

  // A ceiling is the best that was seen: interference only ever slows a launch down.
  const auto best = [&](const Case& probe, double duration) {
    double fastest = std::numeric_limits<double>::infinity();
    for (const Case& one : with_each_choice(probe)) {
      fastest = std::min(fastest, std::ranges::min(sample(session, one, found.clock, duration).first()));
    }
    return fastest;
  };
  const auto bandwidth = [&](Traffic traffic, std::size_t bytes, double duration) {
    const Case probe = bandwidth_probe(settings, traffic, bytes);
    return *probe.problem->useful_bytes / best(probe, duration);
  };
  found.flops = fma.problem->flops / best(fma, seconds);
  found.copy = bandwidth(Traffic::copy, footprint, seconds);
  found.write = bandwidth(Traffic::write, footprint, seconds);
  found.read = bandwidth(Traffic::read, footprint, seconds);
  found.launch_seconds = median(sample(session, launch_probe(), found.clock, seconds / 10).first());

  for (std::size_t bytes = footprint / 4; bytes >= 256 * kKiB && found.cache_bytes == 0; bytes /= 2) {
    const double speed = bandwidth(Traffic::read, bytes, 0);
    if (speed < kCacheSpeedUp * found.read) continue;
    found.cache_bytes = static_cast<double>(bytes);
    found.cache_read = speed;
  }
  return found;
}

std::function<void()> make_cache_flush(Session& session, const Settings& settings) {
  // Reading leaves the caches clean, so the timed launch does not pay for the flush's write-backs.
  const Case probe = bandwidth_probe(settings, Traffic::read, memory_footprint(settings.device));
  const auto ready = std::make_shared<Ready>(std::move(start_probe(session, probe).front()));
  return [ready, on_host = settings.device.is_cpu] {
    ready->execution->run(1);
    if (on_host) return;
    const auto words = view_as<std::uint64_t>(ready->workspace->expected(ready->workspace->buffer("in")));
    const auto flushed = words.first(std::min(words.size(), 256 * kMiB / sizeof(words[0])));
    [[maybe_unused]] const volatile std::uint64_t sum = std::reduce(flushed.begin(), flushed.end());
  };
}

}  // namespace clwhy

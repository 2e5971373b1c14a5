#include "measure/timer.hpp"

#include <algorithm>
#include <numeric>

#include "run/watchdog.hpp"
#include "support/stopwatch.hpp"

namespace clwhy {
namespace {

// Long enough for clocks to rise. A batch has as many runs as fit in it one by one.
constexpr double kSettlingSeconds = 5e-3;

// The host is interrupted now and then, so one contradiction proves nothing.
constexpr int kTries = 4;

// Once the caches are flushed, the driver's own code and data come from memory too.
constexpr double kColdOverhead = 1e-3;

// A batch of fewer runs says no more than a single one.
constexpr std::size_t kTellingBatch = 8;

}  // namespace

Timer::Timer(Execution& execution, Clocks clocks, std::function<void()> flush)
    : execution_(execution), clocks_(clocks), flush_(std::move(flush)), caveat_(execution.caveat()) {
  for (std::size_t early = 1; early < execution_.warm_up_runs(); ++early) run(1);
  std::size_t runs = 0;
  bool is_in_place = false;
  for (const Stopwatch warm_up; runs == 0 || warm_up.seconds() < kSettlingSeconds; ++runs) {
    is_in_place = execution_.restore();
    run(1);
  }
  is_short_ = runs > 1;
  if (!flush_ && !is_in_place) batch_ = runs;
}

Reading Timer::run(std::size_t count) {
  const watchdog::Deadline deadline(watchdog::Scope::launch, caveat_);
  const Stopwatch host;
  const double events = execution_.run(count);
  const Reading reading{events, host.seconds() / static_cast<double>(count)};
  tick_.add(execution_.last_start(), events);
  return reading;
}

void Timer::prepare() {
  execution_.restore();
  if (flush_) flush_();
}

void Timer::rewarm() {
  if (!is_short_ || flush_) return;
  execution_.restore();
  run(1);
}

std::optional<double> Timer::by_events() {
  const double overhead = 3 * clocks_.round_trip + (flush_ ? kColdOverhead : 0) +
                          3 * clocks_.launch_gap * static_cast<double>(execution_.launches());
  for (int attempt = 0; attempt < kTries; ++attempt) {
    prepare();
    const Reading reading = run(1);
    if (tick_.is_coarse_for(reading.host)) break;
    if (clocks_agree(reading, overhead)) return reading.events;
  }
  return std::nullopt;
}

double Timer::by_host() {
  prepare();
  return run(batch_).host;
}

bool Timer::is_borne_out_by_a_batch() {
  if (batch_ < kTellingBatch) return true;
  // Launches overlap in a batch, so an event can count a launch's own overhead where the host does not.
  const double overhead = 3 * clocks_.launch_gap * static_cast<double>(execution_.launches());
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const Reading reading = run(batch_);
    if (reading.host <= 1.5 * reading.events + overhead && reading.events <= 1.5 * reading.host + overhead)
      return true;
  }
  return false;
}

Series::Series(std::vector<Timer> timers, Clock clock)
    : timers_(std::move(timers)), columns_(timers_.size()), clock_(clock) {
  if (std::ranges::all_of(timers_, &Timer::has_events)) {
    distrusts_events_ = clock == Clock::host;
  } else {
    clock_ = Clock::host;
  }
}

// In random order, so that drift cancels.
bool Series::extend() {
  const Stopwatch wall;
  std::vector<std::size_t> order(timers_.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random_);
  for (const std::size_t column : order) {
    Timer& timer = timers_[column];
    if (timers_.size() > 1) timer.rewarm();
    const std::optional<double> seconds = clock_ == Clock::events ? timer.by_events() : timer.by_host();
    if (!seconds) return false;
    columns_[column].push_back(*seconds);
    timed_seconds_ += *seconds;
  }
  wall_seconds_ += wall.seconds();
  return true;
}

void Series::fill(const std::function<bool(const Series&)>& wants_more) {
  bool is_sound = true;
  while (is_sound && wants_more(*this)) is_sound = extend();
  if (clock_ == Clock::host || (is_sound && std::ranges::all_of(timers_, &Timer::is_borne_out_by_a_batch)))
    return;
  clock_ = Clock::host;
  distrusts_events_ = true;
  columns_.assign(timers_.size(), {});
  wall_seconds_ = timed_seconds_ = 0;
  while (wants_more(*this)) extend();
}

}  // namespace clwhy

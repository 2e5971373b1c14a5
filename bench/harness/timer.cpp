#include "harness/timer.hpp"

#include <algorithm>
#include <numeric>

#include "harness/watchdog.hpp"

namespace clwhy {
namespace {

// Long enough for clocks to rise, and for the cost of one wait to vanish in a batch.
constexpr double kSettlingSeconds = 5e-3;

// Coarse event clocks can count nothing at all for a tiny kernel.
constexpr double kShortestSeconds = 1e-9;

}  // namespace

bool clocks_agree(double event_seconds, double host_seconds) {
  constexpr double kRoundTrip = 1e-3;  // generous: what the host may add to a run
  return event_seconds <= 1.1 * host_seconds && host_seconds <= 2 * event_seconds + kRoundTrip;
}

Timer::Timer(Execution& execution, Clock clock, std::function<void()> flush)
    : execution_(execution), clock_(execution.has_events() ? clock : Clock::host), flush_(std::move(flush)) {
  std::size_t runs = 0;
  for (const Stopwatch warm_up; runs == 0 || warm_up.seconds() < kSettlingSeconds; ++runs) {
    is_in_place_ = execution_.restore();
    run(1);
  }
  is_short_ = runs > 1;
  if (clock_ == Clock::host && !flush_ && !is_in_place_) batch_ = runs;
}

Timer::Times Timer::run(std::size_t count) {
  const watchdog::Deadline deadline(watchdog::Scope::launch);
  const Stopwatch host;
  const double events = execution_.run(count);
  return {events, host.seconds()};
}

void Timer::rewarm() {
  if (!is_short_ || flush_) return;
  execution_.restore();
  run(1);
}

double Timer::sample() {
  execution_.restore();
  if (flush_) flush_();
  const Times times = run(batch_);
  if (clock_ == Clock::host) return times.host / static_cast<double>(batch_);
  ++samples_;
  if (!clocks_agree(times.events, times.host)) ++disagreements_;
  return std::max(times.events, kShortestSeconds);
}

Series::Series(std::vector<Timer> timers) : timers_(std::move(timers)), columns_(timers_.size()) {}

void Series::extend() {
  const Stopwatch wall;
  std::vector<std::size_t> order(timers_.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random_);
  for (const std::size_t column : order) {
    if (timers_.size() > 1) timers_[column].rewarm();
    columns_[column].push_back(timers_[column].sample());
  }
  wall_seconds_ += wall.seconds();
}

}  // namespace clwhy

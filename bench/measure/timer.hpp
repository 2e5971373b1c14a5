#pragma once

#include <random>

#include "measure/clock.hpp"
#include "run/execution.hpp"

namespace clwhy {

// Takes samples of one execution. Making one warms the execution up.
class Timer {
 public:
  // `flush`, if there is one, empties the caches before each sample.
  Timer(Execution& execution, Clocks clocks, std::function<void()> flush = {});

  [[nodiscard]] bool has_events() const { return execution_.has_events(); }

  // The seconds of one run. Nothing if the event times are zero or coarse, or keep contradicting the host.
  std::optional<double> by_events();

  // The same by the host's clock, from a batch of runs back to back where those are possible.
  double by_host();

  // One run of a short kernel is too short for the host to contradict its event time. A batch is not.
  bool is_borne_out_by_a_batch();

  // Brings a short case's data and code back after another case has run.
  void rewarm();

 private:
  Reading run(std::size_t count);
  void prepare();

  Execution& execution_;
  Clocks clocks_;
  std::function<void()> flush_;
  std::string caveat_;
  TickFinder tick_;
  std::size_t batch_ = 1;
  bool is_short_ = false;
};

// The samples of one case, or the pairs of a comparison: a column for each timer, all by one clock.
class Series {
 public:
  Series(std::vector<Timer> timers, Clock clock);

  // Adds samples while `wants_more`. If the event times prove wrong, it starts again by the host's clock.
  void fill(const std::function<bool(const Series&)>& wants_more);

  [[nodiscard]] std::size_t size() const { return columns_.front().size(); }
  [[nodiscard]] const std::vector<double>& first() const { return columns_.front(); }
  [[nodiscard]] const std::vector<double>& last() const { return columns_.back(); }
  [[nodiscard]] const std::vector<std::vector<double>>& columns() const { return columns_; }
  [[nodiscard]] double wall_seconds() const { return wall_seconds_; }
  [[nodiscard]] double timed_seconds() const { return timed_seconds_; }
  [[nodiscard]] Clock clock() const { return clock_; }
  [[nodiscard]] bool distrusts_events() const { return distrusts_events_; }

 private:
  bool extend();

  std::vector<Timer> timers_;
  std::vector<std::vector<double>> columns_;
  Clock clock_;
  bool distrusts_events_ = false;
  std::mt19937 random_{std::random_device{}()};
  double wall_seconds_ = 0;
  double timed_seconds_ = 0;
};

}  // namespace clwhy

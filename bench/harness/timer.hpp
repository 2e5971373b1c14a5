#pragma once

#include <chrono>
#include <random>

#include "harness/execution.hpp"

namespace clwhy {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

enum class Clock { events, host };

// Whether a run's event time is believable beside the host's time around the same run.
bool clocks_agree(double event_seconds, double host_seconds);

// Takes samples of one execution. Making one warms the execution up.
class Timer {
 public:
  // `flush`, if there is one, empties the caches before each sample.
  Timer(Execution& execution, Clock clock, std::function<void()> flush = {});

  // The seconds of one run.
  double sample();

  // Brings a short case's data and code back after another case has run.
  void rewarm();

  [[nodiscard]] Clock clock() const { return clock_; }
  [[nodiscard]] bool agrees_with_host() const { return 2 * disagreements_ <= samples_; }

 private:
  struct Times {
    double events = 0;
    double host = 0;
  };
  Times run(std::size_t count);

  Execution& execution_;
  Clock clock_;
  std::function<void()> flush_;
  std::size_t batch_ = 1;
  bool is_short_ = false;
  bool is_in_place_ = false;  // its runs cannot go back to back
  std::size_t samples_ = 0;
  std::size_t disagreements_ = 0;
};

// The samples of one case, or the pairs of a comparison: a column for each timer.
class Series {
 public:
  explicit Series(std::vector<Timer> timers);

  // Adds one sample to each column, in random order so that drift cancels.
  void extend();

  [[nodiscard]] std::size_t size() const { return columns_.front().size(); }
  [[nodiscard]] const std::vector<double>& first() const { return columns_.front(); }
  [[nodiscard]] const std::vector<double>& last() const { return columns_.back(); }
  [[nodiscard]] const std::vector<Timer>& timers() const { return timers_; }
  [[nodiscard]] double wall_seconds() const { return wall_seconds_; }

 private:
  std::vector<Timer> timers_;
  std::vector<std::vector<double>> columns_;
  std::mt19937 random_{std::random_device{}()};
  double wall_seconds_ = 0;
};

}  // namespace clwhy

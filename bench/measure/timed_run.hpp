// The supervisor's side of a timed run: it has the ceilings and the entries measured, and keeps the rows.
#pragma once

#include "measure/row.hpp"
#include "run/supervisor.hpp"

namespace clwhy {

// What became of an entry.
struct Outcome {
  std::vector<Row> repetitions;
  Row pooled;
  std::optional<Stop> stop;      // it voids the rows of earlier repetitions too
  std::optional<Row> wrong_row;  // of a case that failed, and was timed all the same
};

struct RunOptions {
  std::string device;
  Setup setup;
  SamplingOptions sampling;
  watchdog::Limits limits;
  bool cold = false;
  std::optional<double> ceiling_seconds;  // after which no further ceiling is begun
};

class TimedRun {
 public:
  TimedRun(RunOptions options, const std::vector<Entry>& entries);

  // Refuses a user's mistake, then measures the ceilings. Call it first.
  void start();

  // Adds one repetition, unless the entry has stopped. `count` is its samples, where there is no min_time.
  const Outcome& measure(const Entry& entry, std::size_t count);

  [[nodiscard]] const Conditions& conditions() const { return conditions_; }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const Outcome& outcome(const Entry& entry) const {
    return outcomes_.at(&entry - entries_.data());
  }
  [[nodiscard]] const Supervisor& supervisor() const { return supervisor_; }

 private:
  struct InWorker;

  Message serve(const Message& request);

  RunOptions options_;
  const std::vector<Entry>& entries_;
  Conditions conditions_;
  std::vector<Outcome> outcomes_;
  std::shared_ptr<InWorker> in_worker_;  // only ever made there
  Supervisor supervisor_;
};

}  // namespace clwhy

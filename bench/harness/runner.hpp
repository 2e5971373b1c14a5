// Runs entries for Google Benchmark, which enters the same function again for every trial and repetition.
#pragma once

#include <benchmark/benchmark.h>

#include "harness/row.hpp"

namespace clwhy {

// Starts the message of a skipped case. Google Benchmark 1.7 can report a skip only as an error.
constexpr std::string_view kSkipPrefix = "skipped: ";

// Carries the true number of samples to the reporters, which put it in the place of `iterations`.
constexpr const char* kSamplesCounter = "samples";

// What became of an entry over all its repetitions.
struct Outcome {
  Samples samples;
  Row row;
  std::string skipped;
  std::string failed;
};

class Runner {
 public:
  // Without `min_seconds`, Google Benchmark's count of iterations is followed whatever it costs.
  Runner(Session& session, Conditions conditions, std::optional<double> min_seconds,
         std::function<void()> flush);

  // Tunes and verifies now, so that a later run in any order needs no reference.
  void prepare(const Entry& entry);

  void run(benchmark::State& state, const Entry& entry);

  [[nodiscard]] const std::map<std::string, Outcome>& outcomes() const { return outcomes_; }

 private:
  struct Current {
    const Entry* entry = nullptr;
    std::vector<Ready> ready;
    std::optional<Series> series;
    std::size_t iterations = 0;
    std::size_t pooled = 0;  // how many of the series' samples the outcome already has
  };

  void attempt(const Entry& entry, const std::function<void()>& work);
  void make_current(const Entry& entry, std::size_t iterations);
  [[nodiscard]] bool wants_more() const;
  Row measure(const Entry& entry, std::size_t iterations);

  Session& session_;
  Conditions conditions_;
  std::optional<double> min_seconds_;
  std::function<void()> flush_;
  Current current_;
  std::map<std::string, Outcome> outcomes_;
};

}  // namespace clwhy

#include "harness/runner.hpp"

#include <algorithm>

#include "harness/error.hpp"
#include "harness/watchdog.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kMostPairs = 50;

// In units of min_time. Only timed seconds count for Google Benchmark, so without a bound on the wall
// time a short kernel behind a cache flush would run for minutes.
constexpr double kCaseWallTime = 4;
constexpr double kComparisonWallTime = 10;

// Even when one sample fills min_time, a median of a few is worth having while they are cheap.
constexpr std::size_t kWantedSamples = 5;

template <class State>
void report_skip(State& state, const std::string& message) {
  if constexpr (requires { state.SkipWithMessage(message); }) {
    state.SkipWithMessage(message);
  } else {
    state.SkipWithError(message.c_str());
  }
}

}  // namespace

Runner::Runner(Session& session, Conditions conditions, std::optional<double> min_seconds,
               std::function<void()> flush)
    : session_(session),
      conditions_(std::move(conditions)),
      min_seconds_(min_seconds),
      flush_(std::move(flush)) {}

void Runner::attempt(const Entry& entry, const std::function<void()>& work) {
  Outcome& outcome = outcomes_[entry.name()];
  if (!outcome.skipped.empty() || !outcome.failed.empty()) return;
  watchdog::set_activity("running " + entry.name());
  const watchdog::Deadline deadline(watchdog::Scope::whole_case);
  try {
    try {
      work();
    } catch (...) {
      std::rethrow_exception(classify_exception());
    }
  } catch (const Unsupported& reason) {
    outcome.skipped = reason.what();
  } catch (const Failure& failure) {
    outcome.failed = failure.what();
  }
}

void Runner::prepare(const Entry& entry) {
  attempt(entry, [&] { session_.start(entry.cases()); });
}

void Runner::make_current(const Entry& entry, std::size_t iterations) {
  if (current_.entry != &entry) {
    current_.series.reset();
    current_.ready.clear();
    current_.entry = nullptr;
    current_.ready = session_.start(entry.cases());
    // Both sides of a comparison are timed alike.
    const bool have_events =
        std::ranges::all_of(current_.ready, [](const Ready& one) { return one.execution->has_events(); });
    std::vector<Timer> timers;
    for (const Ready& ready : current_.ready) {
      timers.emplace_back(*ready.execution, have_events ? conditions_.ceilings.clock : Clock::host, flush_);
    }
    current_.series.emplace(std::move(timers));
    current_.entry = &entry;
    current_.pooled = 0;
  } else if (iterations <= current_.iterations) {
    // Trials ask for ever more iterations and share their samples. Anything else is a new repetition.
    current_.series.emplace(std::vector(current_.series->timers()));
    current_.pooled = 0;
  }
  current_.iterations = iterations;
}

bool Runner::wants_more() const {
  const Series& series = *current_.series;
  const bool is_comparison = series.timers().size() > 1;
  if (series.size() < (is_comparison ? kFewestPairs : 1)) return true;
  if (!min_seconds_) return series.size() < current_.iterations;
  if (is_comparison)
    return series.size() < kMostPairs && series.wall_seconds() < kComparisonWallTime * *min_seconds_;
  return series.size() < std::max(current_.iterations, kWantedSamples) &&
         series.wall_seconds() < kCaseWallTime * *min_seconds_;
}

Row Runner::measure(const Entry& entry, std::size_t iterations) {
  make_current(entry, iterations);
  Series& series = *current_.series;
  while (wants_more()) series.extend();

  const Samples samples{series.first(), series.last(), series.timers().back().clock(),
                        std::ranges::all_of(series.timers(), &Timer::agrees_with_host)};
  Outcome& outcome = outcomes_[entry.name()];
  for (; current_.pooled < series.size(); ++current_.pooled) {
    outcome.samples.control.push_back(samples.control[current_.pooled]);
    outcome.samples.treatment.push_back(samples.treatment[current_.pooled]);
  }
  outcome.samples.clock = samples.clock;
  outcome.samples.agrees_with_host = samples.agrees_with_host;

  const Record& record = session_.record(*entry.cases().back());
  outcome.row = make_row(entry, outcome.samples, record, conditions_);
  Row row = make_row(entry, samples, record, conditions_);
  row.counters[kSamplesCounter] = static_cast<double>(series.size());
  return row;
}

void Runner::run(benchmark::State& state, const Entry& entry) {
  Row row;
  attempt(entry, [&] { row = measure(entry, static_cast<std::size_t>(state.max_iterations)); });

  // Even a failed repetition goes through the loop: the library aborts if their counts differ.
  while (state.KeepRunningBatch(state.max_iterations)) {
    state.SetIterationTime(row.seconds * static_cast<double>(state.max_iterations));
  }
  const Outcome& outcome = outcomes_.at(entry.name());
  if (!outcome.failed.empty()) return state.SkipWithError(outcome.failed.c_str());
  if (!outcome.skipped.empty()) return report_skip(state, std::string(kSkipPrefix) + outcome.skipped);
  for (const auto& [name, value] : row.counters) state.counters[name] = value;
  state.SetLabel(row.label_text());
}

}  // namespace clwhy

#include "output/library.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "output/console.hpp"
#include "output/words.hpp"

namespace clwhy {
namespace {

// Starts the message of a skipped case. Google Benchmark 1.7 can report a skip only as an error.
constexpr const char* kSkipPrefix = "skipped: ";

// Tells the reporters which of an outcome's repetitions a row is.
constexpr const char* kRepetitionCounter = "clwhy_repetition";

template <class Run>
std::string& message_in(Run& run) {
  if constexpr (requires { run.skip_message; }) {
    return run.skip_message;
  } else {
    return run.error_message;
  }
}

template <class Run>
void mark_stopped(Run& run, bool is_failure) {
  if constexpr (requires { run.skipped; }) {
    using Skipped = decltype(run.skipped);
    run.skipped = is_failure ? Skipped::SkippedWithError : Skipped::SkippedWithMessage;
  } else {
    run.error_occurred = true;
  }
}

// A compiler's log can hold colour codes and stray bytes, which the library would write unescaped.
std::string printable(std::string text) {
  using nlohmann::json;
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, ' ');
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
}

// Also for a repetition that had a time before a later one proved the kernel wrong.
LibraryRun stopped(const LibraryRun& first, const Stop& stop) {
  LibraryRun run = first;
  run.run_type = LibraryRun::RT_Iteration;
  run.repetition_index = std::max<std::int64_t>(run.repetition_index, 0);
  run.iterations = 0;
  run.real_accumulated_time = run.cpu_accumulated_time = 0;
  run.counters.clear();
  mark_stopped(run, stop.is_failure);
  message_in(run) = (stop.is_failure ? "" : kSkipPrefix) + printable(without_folders(stop.reason));
  return run;
}

// It stays a failed row, so that no tool takes its time for a right kernel's.
Reported timed_wrong(const LibraryRun& first, const Entry& entry, const Outcome& outcome) {
  const Row& row = *outcome.wrong_row;
  LibraryRun run = stopped(first, *outcome.stop);
  run.iterations = std::ssize(row.measured.treatment);
  run.real_accumulated_time = run.cpu_accumulated_time = row.seconds * static_cast<double>(run.iterations);
  run.report_label = wrong_text(row);
  message_in(run) = run.report_label + ": " + message_in(run);
  return {std::move(run), &entry, &row, &*outcome.stop};
}

Reported measured(LibraryRun run, const Entry& entry, const Outcome& outcome) {
  const Row* row = &outcome.pooled;
  if (run.run_type == LibraryRun::RT_Iteration) {
    row = &outcome.repetitions.at(static_cast<std::size_t>(run.counters.at(kRepetitionCounter)));
    run.iterations = std::ssize(row->measured.treatment);
    run.real_accumulated_time = row->seconds * static_cast<double>(run.iterations);
  } else if (row->ratio && (run.aggregate_name == "mean" || run.aggregate_name == "median")) {
    for (const char* name : {"ratio", "ratio_low", "ratio_high"}) run.counters[name] = row->counters.at(name);
  }
  run.report_label = label_of(entry, *row);
  run.counters.erase(kRepetitionCounter);
  run.cpu_accumulated_time = run.real_accumulated_time;  // the host's CPU time says nothing about a kernel
  for (auto& counter : run.counters) {
    if (!std::isfinite(counter.second.value)) counter.second.value = 0;  // the variation of a constant zero
  }
  return {std::move(run), &entry, row};
}

void fill_state(benchmark::State& state, const Outcome& outcome) {
  const auto count = static_cast<double>(state.max_iterations);
  // Even a failed repetition goes through the loop: the library aborts if their counts differ.
  while (state.KeepRunningBatch(state.max_iterations))
    state.SetIterationTime(outcome.stop ? 0 : outcome.repetitions.back().seconds * count);
  if (outcome.stop) return state.SkipWithError("");
  for (const auto& [name, value] : outcome.repetitions.back().counters) state.counters[name] = value;
  state.counters[kRepetitionCounter] = static_cast<double>(outcome.repetitions.size() - 1);
}

}  // namespace

void register_entries(TimedRun& run, std::size_t repetitions) {
  const std::size_t total = run.entries().size() * repetitions;
  const auto begun = std::make_shared<std::size_t>();
  for (const Entry& entry : run.entries()) {
    auto repeat = [&run, &entry, begun, total,
                   last_count = benchmark::IterationCount{}](benchmark::State& state) mutable {
      // The library tries ever more iterations until they would fill min_time. One measurement answers them
      // all.
      if (last_count == 0 || state.max_iterations <= last_count) {
        show_progress(fmt::format("[{}/{}] {}", std::min(++*begun, total), total, entry.name().text()));
        run.measure(entry, state.max_iterations);
      }
      last_count = state.max_iterations;
      fill_state(state, run.outcome(entry));
    };
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered
    benchmark::RegisterBenchmark(entry.name().text().c_str(), repeat)->UseManualTime();
  }
}

std::vector<Reported> reported(const std::vector<LibraryRun>& runs, const TimedRun& timed) {
  std::vector<Reported> rows;
  for (const LibraryRun& run : runs) {
    const Entry& entry = timed.entries().at(run.family_index);
    const Outcome& outcome = timed.outcome(entry);
    if (!outcome.stop) {
      rows.push_back(measured(run, entry, outcome));
    } else if (outcome.wrong_row) {
      if (&run == &runs.front()) rows.push_back(timed_wrong(run, entry, outcome));
    } else if (run.run_type == LibraryRun::RT_Iteration || &run == &runs.front()) {
      rows.push_back({.run = stopped(run, *outcome.stop), .entry = &entry, .stop = &*outcome.stop});
    }
  }
  return rows;
}

LibraryRun error_row(const std::string& name, const std::string& message) {
  LibraryRun run;
  run.run_name.function_name = name;
  return stopped(run, {true, message});
}

std::string& message_of(LibraryRun& run) { return message_in(run); }

}  // namespace clwhy

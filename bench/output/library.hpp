// Drives a timed run through Google Benchmark, which gives it repetitions, interleaving and aggregates.
#pragma once

#include <benchmark/benchmark.h>

#include "measure/timed_run.hpp"

namespace clwhy {

using LibraryRun = benchmark::BenchmarkReporter::Run;

void register_entries(TimedRun& run, std::size_t repetitions);

// One row of the library's report, and the facts behind it.
struct Reported {
  LibraryRun run;
  const Entry* entry = nullptr;
  const Row* row =
      nullptr;  // an aggregate has that of all repetitions pooled; a stopped one, only if it is wrong
  const Stop* stop = nullptr;
};

// The library's rows for one entry, with our samples, labels and messages in place of its own.
std::vector<Reported> reported(const std::vector<LibraryRun>& runs, const TimedRun& timed);

// A row that holds nothing but an error.
LibraryRun error_row(const std::string& name, const std::string& message);

// Of a failed or skipped row.
std::string& message_of(LibraryRun& run);

}  // namespace clwhy

// What the JSON results hold beyond Google Benchmark's own keys. docs/flags.md describes it.
#pragma once

#include <nlohmann/json.hpp>

#include "measure/timed_run.hpp"
#include "output/json_file.hpp"

namespace clwhy {

// Slow enough that some work may have shrunk.
bool is_slow(const Speed& speed);

Json context_fields(const Setup& setup, const TimedRun& run);

// Who the row is: the same whatever became of it.
Json identity_fields(const Entry& entry);

Json measured_fields(const Entry& entry, const Row& row);

}  // namespace clwhy

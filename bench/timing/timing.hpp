// The default mode: times the chosen cases and writes their results.
#pragma once

#include "measure/tuner.hpp"
#include "select/case_request.hpp"

namespace clwhy {

enum class Format { console, json, csv };

struct TimingRequest {
  CaseRequest cases;
  TuningOptions tuning;
  bool cold = false;
  bool time_wrong = false;
  std::size_t repetitions = 1;
  std::optional<double> min_seconds;
  bool has_time_unit = false;
  Format format = Format::console;
  Format out_format = Format::json;
  std::filesystem::path out;
};

// Returns the run's status. Google Benchmark must have been initialised.
int time_cases(TimingRequest request);

}  // namespace clwhy

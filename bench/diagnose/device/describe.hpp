// --describe: what the device is, by measurement.
#pragma once

#include "select/case_request.hpp"

namespace clwhy {

struct DescribeRequest {
  CaseRequest cases;  // for the device; the mode chooses its own cases
  double tune_seconds = 0;
  std::filesystem::path out;
};

// Returns the run's status.
int describe_by_measurement(DescribeRequest request);

}  // namespace clwhy

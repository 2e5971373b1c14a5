// --describe: what the device is, by measurement.
#pragma once

#include "cli/options.hpp"

namespace clwhy {

// Returns the run's status.
int describe_by_measurement(Options options);

}  // namespace clwhy

// A GPU's speed and widths, which size the work and word the causes. They are measured once and kept, so that
// the cases have the same names in every run.
#pragma once

#include "measure/timed_run.hpp"

namespace clwhy {

// `wanted` is the value of --device.
Gauge gauge_of(const DeviceInfo& device, const std::string& wanted, watchdog::Limits limits);

// A GPU that was busy when it was gauged proves far faster later. The next run then gauges it again.
void forget_gauge_if_low(const DeviceInfo& device, const Ceilings& ceilings);

}  // namespace clwhy

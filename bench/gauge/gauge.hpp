// A GPU's speed and widths, which size the work and word the causes. They are measured once and kept, so that
// the cases have the same names in every run.
#pragma once

#include "measure/timed_run.hpp"

namespace clwhy {

// `wanted` is the value of --device.
Gauge gauge_of(const DeviceInfo& device, const std::string& wanted, watchdog::Limits limits);

// If the ceilings are far from the gauge, the GPU was busy then or is throttled now. The next run gauges it
// again.
void forget_gauge_if_wrong(const DeviceInfo& device, const Ceilings& ceilings);

}  // namespace clwhy

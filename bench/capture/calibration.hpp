// Short measurements on the program's device, for the costs that its own calls do not show.
#pragma once

#include "capture/profile.hpp"
#include "run/watchdog.hpp"

namespace clwhy::capture {

// Makes only those that could change the profile, and leaves the driver's cost of timing out of its account.
// A device that cannot be measured leaves the profile as it is.
void calibrate(Profile& profile, watchdog::Limits limits);

}  // namespace clwhy::capture

// An experiment is OpenCL C 1.2 unless it says otherwise, while a driver may give a program a later version.
#pragma once

#include "draft/signatures.hpp"

namespace clwhy::capture {

// Adds the driver's own version to the launch's options wherever 1.2 would not be the same: the source does
// not build as that or asks for its version, or the groups are uneven. Any other source stays with 1.2, which
// every device and the simulator take.
Signature inspect_in_own_language(Launch& launch, const std::string& device, watchdog::Limits limits);

}  // namespace clwhy::capture

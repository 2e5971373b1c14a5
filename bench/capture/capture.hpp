#pragma once

#include "capture/request.hpp"

namespace clwhy::capture {

// --capture. Returns the program's own status, unless that is 0 and --why follows.
int capture_program(const CaptureRequest& request);

}  // namespace clwhy::capture

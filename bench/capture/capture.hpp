#pragma once

#include "cli/options.hpp"

namespace clwhy::capture {

// --capture. Returns the program's own status, unless that is 0 and --why follows.
int capture_program(Options options);

}  // namespace clwhy::capture

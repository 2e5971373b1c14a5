// Runs the user's program with the layer in its OpenCL loader.
#pragma once

#include "capture/request.hpp"
#include "capture/spool_owner.hpp"

namespace clwhy::capture {

struct Ended {
  int status = 0;           // an exit code, or a signal's number negated
  bool had_loader = false;  // one with layers was found for it
};

// Refuses if the program cannot be started.
Ended run_command(const CaptureRequest& request, const Spool& spool);

}  // namespace clwhy::capture

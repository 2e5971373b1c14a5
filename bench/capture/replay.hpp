#pragma once

#include "capture/profile.hpp"
#include "capture/request.hpp"

namespace clwhy::capture {

// Turns the kernel's saved launch into an experiment in the capture's folder, and runs that once.
Replay write_experiment(const KernelProfile& kernel, const std::filesystem::path& spool,
                        const CaptureRequest& request);

}  // namespace clwhy::capture

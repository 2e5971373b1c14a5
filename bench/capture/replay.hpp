#pragma once

#include "capture/profile.hpp"
#include "cli/options.hpp"

namespace clwhy::capture {

// Turns the kernel's saved launch into an experiment in the capture's folder, and runs that once.
Replay write_experiment(const KernelProfile& kernel, const std::filesystem::path& spool,
                        const Options& options);

}  // namespace clwhy::capture

#pragma once

#include "capture/profile.hpp"
#include "capture/request.hpp"
#include "experiment/experiment.hpp"

namespace clwhy::capture {

// Turns the kernel's saved launch into an experiment in the capture's folder, and runs that once.
Replay write_experiment(const KernelProfile& kernel, const std::filesystem::path& spool,
                        const CaptureRequest& request);

// Verifies and times the experiment's last variant, in a worker. Throws as that does.
double replay_seconds(const Experiment& experiment, const std::string& device, watchdog::Limits limits);

// Of the launch's source and headers.
std::string source_digest(const Launch& launch);

}  // namespace clwhy::capture

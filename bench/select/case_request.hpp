#pragma once

#include <filesystem>

#include "describe/setup.hpp"
#include "run/watchdog.hpp"

namespace clwhy {

// Which cases a mode works on, and on which device.
struct CaseRequest {
  std::string device;
  watchdog::Limits limits;
  std::string kernels;  // empty: those that suit the device
  std::filesystem::path kernel_dir;
  Setup setup;                    // but for what depends on the device
  std::optional<Speed> size_for;  // in place of a GPU's measured speed

  std::filesystem::path experiment;   // empty: the built-in fixtures
  std::vector<std::string> settings;  // NAME=VALUE, for the experiment
  bool uses_check_values = false;     // those of the experiment's [check] table

  std::string filter;
  bool list_cases = false;                     // in place of running them
  std::vector<std::filesystem::path> outputs;  // of the run; none may be a file that the cases read
};

}  // namespace clwhy

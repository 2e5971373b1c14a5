#pragma once

#include <filesystem>
#include <vector>

#include "run/watchdog.hpp"

namespace clwhy {

struct InitRequest {
  std::filesystem::path source;
  std::vector<std::string> defines;  // NAME=VALUE
  std::string device;
  watchdog::Limits limits;
};

// --init: writes FILE.toml beside FILE.cl.
int write_first_experiment(const InitRequest& request);

}  // namespace clwhy

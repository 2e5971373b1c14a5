#pragma once

#include "diagnose/why/why.hpp"

namespace clwhy::capture {

struct CaptureRequest {
  std::filesystem::path folder;
  std::vector<std::string> command;
  std::string filter;
  std::filesystem::path trace;
  std::size_t limit_mib = 1024;
  std::string device;  // for the replays; empty: the one that the program used
  watchdog::Limits limits;
  bool time_wrong = false;
  std::optional<why::WhyRequest> why;  // to follow, on the kernels that matter
};

}  // namespace clwhy::capture

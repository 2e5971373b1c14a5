// --try: runs the unmodified program with the kernels of a capture's experiments in place of its own.
#pragma once

#include <filesystem>
#include <vector>

#include "run/watchdog.hpp"

namespace clwhy::trial {

// The fewest that give a 95% interval.
constexpr std::size_t kFewestRunPairs = 6;

struct TrialRequest {
  std::filesystem::path folder;
  std::vector<std::string> command;
  std::filesystem::path out;
  std::size_t pairs = 10;  // of timed runs; 0 only verifies
  std::string device;      // to inspect the experiments on; empty: the one that the program used
  watchdog::Limits limits;
};

// Returns the run's status.
int try_in_program(const TrialRequest& request);

}  // namespace clwhy::trial

// Where a captured program spent its time.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "capture/spool_owner.hpp"

namespace clwhy::capture {

struct Spent {
  std::size_t calls = 0;
  std::size_t untimed_calls = 0;  // still running at the end, failed, or on a driver that keeps no times
  double seconds = 0;
  double median_seconds = 0;
  double typical_seconds = 0;  // half of the time goes to calls that take at least this long
};

// What became of a kernel's experiment.
struct Replay {
  std::filesystem::path experiment;  // none if there is none
  std::string device;                // that the program used
  bool is_verified = false;
  double seconds = 0;  // of one that is, roughly
  std::string reason;  // why there is none, or why it does not verify
};

struct KernelProfile {
  std::string name;
  Spent spent;
  std::optional<std::filesystem::path> take;  // the saved launch that stands for it
  Replay replay;

  // Whether its replay takes a very different time from the launches that the program's time goes to.
  [[nodiscard]] bool replay_time_differs() const;
};

struct Profile {
  bool was_loaded = false;             // the layer
  std::vector<KernelProfile> kernels;  // the slowest first
  Spent transfers;
  Spent builds;

  [[nodiscard]] double kernel_seconds() const;
};

Profile read_profile(const Spool& spool);

}  // namespace clwhy::capture

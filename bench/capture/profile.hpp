// Where a captured program spent its time.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "capture/account.hpp"
#include "capture/spool_owner.hpp"

namespace clwhy::capture {

struct Spent {
  std::size_t calls = 0;
  std::size_t untimed_calls = 0;  // still running at the end, failed, or on a driver that keeps no times
  double seconds = 0;
  double median_seconds = 0;
  double typical_seconds = 0;  // half of the time goes to calls that take at least this long
  std::size_t short_calls = 0;
  double short_seconds = 0;

  [[nodiscard]] double mean_seconds() const {
    return calls > untimed_calls ? seconds / static_cast<double>(calls - untimed_calls) : 0;
  }
};

// What --try needs to know of an experiment as it was written, to tell what has changed and what it replaces.
struct Origin {
  std::string program;  // the ID of its ProgramRecord
  std::string device;
  std::string source_digest;
  std::vector<std::string> parameters;
  std::string experiment;  // the file's text
};

// What became of a kernel's experiment.
struct Replay {
  std::filesystem::path experiment;  // none if there is none
  std::string device;                // that the program used
  bool is_verified = false;
  double seconds = 0;  // of one that is, roughly
  std::string reason;  // why there is none, or why it does not verify
  bool has_program_variable = false;
  bool is_elementwise = false;
  bool works_in_place = false;
  Origin origin;
};

struct KernelProfile {
  std::string name;
  Spent spent;
  std::optional<std::filesystem::path> take;  // the saved launch that stands for it
  Replay replay;

  // Whether its replay takes a very different time from the launches that the program's time goes to.
  [[nodiscard]] bool replay_time_differs() const;
};

// Launches of one kernel that come straight after another's, and share its size and a buffer.
struct KernelLink {
  std::string first;
  std::string second;
  std::size_t count = 0;
};

struct ExtensionUse {
  std::string function;
  std::optional<std::size_t> calls;  // nothing if they cannot be counted
};

// Measured after the run. What was not measured keeps these values.
struct Calibration {
  bool shares_host_memory = false;
  double pinned_speedup = 1;
  double fresh_buffer_seconds = 0;
};

struct Profile {
  bool was_loaded = false;             // the layer
  std::vector<KernelProfile> kernels;  // the slowest first
  Spent transfers;
  Spent builds;
  Account account;
  Calibration calibration;
  std::string device;
  bool asks_for_profiling = false;  // on most of its queues
  bool asks_for_events = false;     // of most of its commands
  std::vector<KernelLink> links;
  std::vector<ExtensionUse> extensions;
  std::size_t failed_builds = 0;
  std::vector<std::string> build_logs;  // of those, each once

  [[nodiscard]] double kernel_seconds() const;
  [[nodiscard]] std::size_t launches() const;

  // What so much of the kernels' own time comes to in the run, where they may overlap.
  [[nodiscard]] double in_run(double seconds) const;
};

Profile read_profile(const Spool& spool);

}  // namespace clwhy::capture

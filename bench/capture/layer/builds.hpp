// Counts builds, tells which repeat an earlier one, and keeps the logs of those that fail.
#pragma once

#include "capture/layer/layer.hpp"

namespace clwhy::capture {

class TimedBuild {
 public:
  // `program` is null for a link.
  TimedBuild(cl_program program, const char* options) noexcept;

  // Passes the driver's status on.
  cl_int ended(cl_int status, cl_program program) const noexcept;

 private:
  void count_source(std::uint64_t nanoseconds, cl_program program) const;

  std::uint64_t source_ = 0;  // a key, with the process and the devices
  std::uint64_t source_and_options_ = 0;
  std::uint64_t began_ = 0;
};

}  // namespace clwhy::capture

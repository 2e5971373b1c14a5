// The launches of all kernels with one name: their tallies, and their shapes.
#pragma once

#include <unordered_set>

#include "capture/layer/saver.hpp"
#include "capture/layer/timing.hpp"

namespace clwhy::capture {

// What the layer does about one launch.
struct Plan {
  TimedCommand timed;
  std::optional<PendingTake> take;  // with the copies ahead of the launch enqueued
};

class KernelLog {
 public:
  static KernelLog& named(const std::string& name);

  explicit KernelLog(const std::string& name);

  // Fills in the plan as far as it gets.
  void prepare(Plan& plan, cl_command_queue queue, cl_kernel kernel, LaunchRecord launch,
               std::span<const cl_event> awaited);

 private:
  bool is_first_of(std::uint64_t program_and_group);
  std::uint64_t shape_key_for(std::uint64_t key, const LaunchRecord& launch, bool& is_much_larger);
  [[nodiscard]] bool is_cold(const Shape& shape) const;

  std::uint64_t key_;
  KernelTally* shared_;
  bool is_wanted_;
  std::mutex mutex_;
  std::unordered_set<std::uint64_t> shape_keys_;
  std::unordered_set<std::uint64_t> groups_;
};

}  // namespace clwhy::capture

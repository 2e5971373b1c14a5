// The launches of all kernels with one name: their tallies, and which of them are saved.
//
// The program runs once, so a launch must be saved before anyone knows whether it matters. A shape is a
// program and a launch size. The first launch of a few shapes is saved, and a few more where a warm-up could
// have misled: a much larger shape, other argument values, or a much longer time.
#pragma once

#include "capture/layer/snapshot.hpp"

namespace clwhy::capture {

class KernelLog {
 public:
  static KernelLog& named(const std::string& name);

  explicit KernelLog(const std::string& name);

  struct Plan {
    Tally* shape = nullptr;
    std::optional<Snapshot> snapshot;  // with its memory before the launch saved
  };

  Plan prepare(cl_command_queue queue, cl_kernel kernel, const LaunchRecord& sizes,
               std::span<const cl_event> awaited);
  void finish(Plan& plan, cl_event launched);

  Tally& tally;

 private:
  Tally* shape_for(std::size_t key, std::uint64_t items);
  void require_room(std::uint64_t bytes, bool is_needed) const;
  void note_reason(const std::string& reason) const;

  std::filesystem::path folder_;
  bool is_wanted_;
  std::atomic_flag has_had_to_pass_;
  std::mutex mutex_;
  std::unordered_map<std::size_t, Tally*> shapes_;
};

}  // namespace clwhy::capture

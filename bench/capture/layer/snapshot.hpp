// One launch's arguments, and its memory before and after. The device copies that memory into buffers of the
// layer's own, in line with the launch, so the program's thread never waits. A read to the host would not do:
// the program's memory may be closed to the host, and some drivers block on a read to pageable memory.
#pragma once

#include <functional>
#include <span>

#include "capture/layer/regions.hpp"

namespace clwhy::capture {

class Snapshot {
 public:
  // `launch` has the sizes and the number. Throws the reason if it cannot be replayed.
  Snapshot(cl_command_queue queue, const KernelState& kernel, LaunchRecord launch);

  [[nodiscard]] std::uint64_t bytes() const;
  [[nodiscard]] std::uint64_t largest_file_bytes() const;
  [[nodiscard]] std::uint64_t device_bytes() const;

  // These two enqueue the copies, each behind the last. They throw the reason if one is refused.
  void copy_before(std::span<const cl_event> awaited);
  void copy_after(cl_event launched);

  // Null if there is none.
  [[nodiscard]] const Event& last_copy() const { return last_copy_; }
  [[nodiscard]] bool has_copy_after() const { return last_copy_before_ && last_copy_ != last_copy_before_; }

  void flush() const { next().clFlush(queue_.get()); }

  // Once the copies have ended. It waits for the device, and returns the record that describes the files.
  LaunchRecord write_data(const std::filesystem::path& folder,
                          const std::function<void()>& note_progress) const;

 private:
  struct Copied : Region {
    Memory before;
    Memory after;
  };

  void copy_all(Memory Copied::*target, std::span<const cl_event> awaited);

  Queue queue_;
  cl_context context_;
  cl_device_id device_;
  LaunchRecord record_;
  std::vector<Copied> regions_;
  Event last_copy_;
  Event last_copy_before_;
};

}  // namespace clwhy::capture

// One launch that --try verifies. The replacement runs on copies of the launch's memory, and then the
// original on the memory itself, so the program gets the original's results. All of it is enqueued in line
// with the launch, and the program's thread never waits.
#pragma once

#include <functional>

#include "capture/layer/regions.hpp"
#include "capture/layer/substitute.hpp"

namespace clwhy::capture {

class Check {
 public:
  // Throws the reason if the launch's memory cannot be copied.
  Check(cl_command_queue queue, KernelState kernel, Range range, std::uint64_t launch);

  [[nodiscard]] std::uint64_t bytes() const;
  [[nodiscard]] std::uint64_t device_bytes() const;
  [[nodiscard]] std::uint64_t launch() const { return launch_; }
  [[nodiscard]] Substitute& substitute() const { return *kernel_.substitute; }

  // These enqueue their commands, each behind the last, and throw the reason if one is refused.
  void copy_inputs(std::span<const cl_event> awaited);
  void run_replacement(std::span<const cl_event> awaited);
  void copy_results(cl_event original);

  // Null if there is none.
  [[nodiscard]] const Event& last_command() const { return last_; }

  void flush() const { next().clFlush(queue_.get()); }

  // Once the commands have ended. It waits for the device.
  [[nodiscard]] std::optional<MismatchRecord> compare(const std::function<void()>& note_progress) const;

 private:
  struct Copied : Region {
    std::size_t argument = 0;  // the first that points into it, or the first output
    std::size_t guard_bytes = 0;
    Memory replaced;  // a buffer with what the replacement makes of it, and the guard behind that
    Memory stand_in;  // an image, for the replacement to work on
    Memory original;
  };

  [[nodiscard]] Memory new_buffer(std::size_t bytes) const;
  void make_stand_in(Copied& region);
  [[nodiscard]] cl_mem view_for(std::size_t argument);
  [[nodiscard]] std::optional<MismatchRecord> mismatch_in(const Copied& region, std::span<std::byte> got,
                                                          std::span<std::byte> right) const;

  Queue queue_;
  cl_context context_;
  cl_device_id device_;
  KernelState kernel_;
  Range range_;
  std::uint64_t launch_;
  std::vector<ArgumentRecord> arguments_;
  std::vector<Copied> regions_;
  std::map<cl_mem, Memory> views_;  // by the program's sub-buffer
  Event last_;
  Event replacement_launch_;
};

}  // namespace clwhy::capture

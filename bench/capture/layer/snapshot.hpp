// Saves one launch: its arguments, and its memory before and after. It waits for the device both times.
#pragma once

#include <span>

#include "capture/layer/kernels.hpp"

namespace clwhy::capture {

class Snapshot {
 public:
  // `launch` has the sizes. Throws the reason if it cannot be replayed.
  Snapshot(cl_command_queue queue, const KernelState& kernel, LaunchRecord launch);

  [[nodiscard]] std::uint64_t bytes() const;

  // Once the launch is free to start. Both throw the reason if they fail.
  void save_before(std::filesystem::path folder, std::span<const cl_event> awaited);

  // Returns the launch's nanoseconds.
  std::uint64_t save_after(cl_event launched);

 private:
  // Where arguments overlap, one region covers them all.
  struct Region {
    cl_mem memory = nullptr;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::optional<ImageRecord> image;
  };

  static Region region_of(cl_mem memory);
  void join(const std::map<std::size_t, Region>& by_argument);
  void save(const Region& region, const std::filesystem::path& path) const;

  cl_command_queue queue_;
  LaunchRecord record_;
  std::vector<Region> regions_;
  std::filesystem::path folder_;
};

}  // namespace clwhy::capture

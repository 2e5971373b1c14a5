// The memory that a launch is given, for those who copy it.
#pragma once

#include <array>
#include <span>

#include "capture/layer/kernels.hpp"

namespace clwhy::capture {

// Where arguments overlap, one region covers them all.
struct Region {
  cl_mem memory = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::optional<ImageRecord> image;
  bool is_shared_with_host = false;

  [[nodiscard]] std::size_t bytes() const { return end - begin; }
};

// Also fills `arguments`, which point into the result. Throws the reason if some memory cannot be copied.
std::vector<Region> regions_of(const KernelState& kernel, std::vector<ArgumentRecord>& arguments);

// Enqueues a copy to the start of the buffer.
Event copy_out(cl_command_queue queue, const Region& region, cl_mem buffer,
               std::span<const cl_event> awaited);

// Throws a reason for the user if a step of copying has failed.
void require(cl_int error);

Queue retained(cl_command_queue queue);
std::array<std::size_t, 3> in_three(const std::vector<std::size_t>& sides);

}  // namespace clwhy::capture

// How work shrinks on a slow or small GPU, whose driver may reset it during a long launch.
#pragma once

#include "describe/device_info.hpp"

namespace clwhy {

// The GPU that the default sizes are chosen for: an H100.
constexpr Speed kFullSpeed{.flops = 65e12, .bytes_per_second = 3000e9};
constexpr double kFullComputeUnits = 132;

// What an amount of work asks of that GPU. The times are those of its slowest launches, and another GPU is
// taken to need longer by the ratio of the bandwidths, or of the FMA rates.
struct Load {
  double memory_ms = 0;
  double arithmetic_ms = 0;
  double buffer_mib = 0;             // the largest
  bool is_per_compute_unit = false;  // the work-items grow with their number
  double longest_ms = 150;           // that a launch should take; the estimate is rough, and the aim is 250
};

// That of a kernel which takes ten times as long as a copy of so many floats.
Load usual_load(std::size_t floats);

// The power of two that the work has to be divided by.
std::size_t shrink_factor(const Load& load, const DeviceInfo& device);

// Divided by at least `factor`, unless that leaves less than `least`. A Size keeps its shape.
std::size_t shrunk(std::size_t amount, std::size_t factor, std::size_t least);
Size shrunk(Size size, std::size_t factor, Size least);

}  // namespace clwhy

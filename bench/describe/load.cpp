#include "describe/load.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clwhy {

Load usual_load(std::size_t floats) {
  const auto bytes = static_cast<double>(floats * sizeof(float));
  const double ms = 1e3 * 10 * 2 * bytes / kFullSpeed.bytes_per_second;
  return {.memory_ms = ms, .arithmetic_ms = ms, .buffer_mib = bytes / kMiB};
}

std::size_t shrink_factor(const Load& load, const DeviceInfo& device) {
  // A problem, its scratch buffers and a library's copies come to several of the largest buffer. The spare
  // MiB is for guards and halos.
  const double room_mib =
      static_cast<double>(std::min(device.largest_buffer - kMiB, device.global_bytes / 6)) / kMiB;
  double excess = load.buffer_mib / room_mib;
  if (const Speed& speed = device.gauge.speed; speed.flops > 0) {
    const double share =
        load.is_per_compute_unit ? static_cast<double>(device.compute_units) / kFullComputeUnits : 1;
    const double expected_ms =
        share * std::max(load.memory_ms * kFullSpeed.bytes_per_second / speed.bytes_per_second,
                         load.arithmetic_ms * kFullSpeed.flops / speed.flops);
    excess = std::max(excess, expected_ms / load.longest_ms);
  }
  return std::bit_ceil(static_cast<std::size_t>(std::ceil(excess)));
}

std::size_t shrunk(std::size_t amount, std::size_t factor, std::size_t least) {
  return std::max(amount / factor, std::min(amount, least));
}

Size shrunk(Size size, std::size_t factor, Size least) {
  const bool is_row = size.height == 1;
  for (std::size_t done = 1; done < factor; done *= is_row ? 2 : 4) {
    const Size half{size.width / 2, is_row ? 1 : size.height / 2};
    if (half.count() < least.count()) break;
    size = half;
  }
  return size;
}

}  // namespace clwhy

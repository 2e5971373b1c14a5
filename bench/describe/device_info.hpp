// What the driver says of a device, and what a short measurement adds.
#pragma once

#include "describe/size.hpp"

namespace clwhy {

struct Speed {
  double flops = 0;  // 0 where it is not measured, and work then keeps its full size
  double bytes_per_second = 0;
};

// Measured on GPUs. Any other device keeps these values, which are those of the GPU that --explain models.
struct Gauge {
  Speed speed;
  std::size_t lanes = 32;  // of a warp
  std::size_t sector_bytes = 32;
  std::size_t banks = 32;  // 0 where local memory shows none
};

struct DeviceInfo {
  std::string name;
  std::string platform;
  std::string driver;
  bool is_gpu = false;
  bool is_cpu = false;
  bool is_nvidia = false;
  bool is_simulator = false;
  bool has_double = false;
  bool shares_host_memory = false;
  std::size_t compute_units = 1;
  std::size_t clock_mhz = 0;
  std::size_t float_lanes = 1;  // the native vector width
  std::size_t largest_group = 1;
  Size largest_group_sides;
  std::size_t local_bytes = 0;
  std::size_t global_bytes = 0;
  std::size_t largest_buffer = 0;
  std::size_t reported_cache_bytes = 0;
  std::size_t reported_line_bytes = 0;
  std::size_t reported_group_multiple = 0;  // from OpenCL 3.0 on
  std::size_t constant_bytes = 0;
  bool has_images = false;
  bool reports_local_memory = false;  // as hardware of its own
  std::string version;                // "OpenCL 3.0 ..."
  std::string extensions;
  Gauge gauge;

  [[nodiscard]] bool has(const std::string& extension) const {
    return (" " + extensions + " ").find(" " + extension + " ") != std::string::npos;
  }
  [[nodiscard]] std::string kind() const {
    return is_simulator ? "simulator" : is_gpu ? "gpu" : is_cpu ? "cpu" : "other";
  }
};

}  // namespace clwhy

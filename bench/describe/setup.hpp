// What a fixture may know of the run: the device's limits and the user's flags.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "describe/size.hpp"

namespace clwhy {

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

  [[nodiscard]] bool has(const std::string& extension) const {
    return (" " + extensions + " ").find(" " + extension + " ") != std::string::npos;
  }
  [[nodiscard]] std::string kind() const {
    return is_simulator ? "simulator" : is_gpu ? "gpu" : is_cpu ? "cpu" : "other";
  }
};

// An amount of work that suits each kind of device.
template <class T>
struct PerDevice {
  T gpu;
  T cpu;
  std::optional<T> quick;      // under --quick, on either
  std::optional<T> simulator;  // which runs a few million instructions per second
};

// The whole numbers of a flag's value: 3 and 23 for --tensor=3x23.
using FlagValue = std::vector<std::size_t>;

struct Setup {
  DeviceInfo device;
  bool gpu_kernels = true;  // which of a variant's two kernels runs, where it has two
  bool quick = false;
  std::optional<Size> size;
  std::optional<Size> group;
  std::map<std::string, FlagValue> flags;  // those that fixtures declare and the user gave, by name

  // The floats in a work-item's arithmetic: one on a GPU, a whole vector register on a CPU.
  [[nodiscard]] std::size_t lanes() const {
    return gpu_kernels ? 1 : std::clamp<std::size_t>(device.float_lanes, 4, 16);
  }

  template <class T = std::size_t>
  [[nodiscard]] T pick(const PerDevice<T>& amounts) const {
    if (device.is_simulator && amounts.simulator) return *amounts.simulator;
    if (quick && amounts.quick) return *amounts.quick;
    return device.is_gpu ? amounts.gpu : amounts.cpu;
  }
};

}  // namespace clwhy

// What a fixture may know of the run: the device's limits and the user's flags.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>

namespace clwhy {

struct Size {
  std::size_t width = 1;
  std::size_t height = 1;

  [[nodiscard]] std::size_t count() const { return width * height; }
  [[nodiscard]] std::string text() const { return std::to_string(width) + "x" + std::to_string(height); }
  bool operator==(const Size&) const = default;
};

// How far a mask reaches from its centre.
struct Extents {
  std::size_t left = 0;
  std::size_t right = 0;
  std::size_t up = 0;
  std::size_t down = 0;

  static Extents all(std::size_t radius) { return {radius, radius, radius, radius}; }
  [[nodiscard]] Size mask() const { return {left + right + 1, up + down + 1}; }
  [[nodiscard]] bool is_even() const { return *this == all(left); }
  bool operator==(const Extents&) const = default;
};

struct TensorShape {
  std::size_t n = 2;
  std::size_t m = 7;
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

  [[nodiscard]] std::string kind() const { return is_gpu ? "gpu" : is_cpu ? "cpu" : "other"; }
};

struct Settings {
  DeviceInfo device;
  bool gpu_kernels = true;  // which of a variant's two kernels runs, where it has two
  bool quick = false;
  std::optional<Size> size;
  std::optional<Size> group;
  std::optional<std::size_t> filter_size;
  std::optional<Extents> radius;
  std::optional<TensorShape> tensor;
  std::optional<std::size_t> batch;

  // The floats in a work-item's arithmetic: one on a GPU, a whole vector register on a CPU.
  [[nodiscard]] std::size_t lanes() const {
    return gpu_kernels ? 1 : std::clamp<std::size_t>(device.float_lanes, 4, 16);
  }
};

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kMiB = 1024 * kKiB;

constexpr std::size_t ceil_div(std::size_t value, std::size_t step) { return (value + step - 1) / step; }
constexpr std::size_t round_up(std::size_t value, std::size_t step) { return ceil_div(value, step) * step; }

}  // namespace clwhy

// What a fixture may know of the run: the device's limits and the user's flags.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "describe/load.hpp"

namespace clwhy {

// An amount of work that suits each kind of device.
template <class T>
struct PerDevice {
  T gpu;
  T cpu;
  std::optional<T> quick;      // under --quick, on either
  std::optional<T> simulator;  // which runs a few million instructions per second
  std::optional<Load> load;    // of the `gpu` amount, which then shrinks on a slow or small GPU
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
    if (!device.is_gpu) return amounts.cpu;
    if constexpr (std::is_same_v<T, std::size_t> || std::is_same_v<T, Size>) {
      if (amounts.load)
        return shrunk(amounts.gpu, shrink_factor(*amounts.load, device), amounts.quick.value_or(T{1}));
    }
    return amounts.gpu;
  }

  // A default group, halved until the device allows it.
  [[nodiscard]] Size fit(Size wanted) const;
  [[nodiscard]] std::size_t fit(std::size_t items) const { return fit(Size{.width = items}).width; }
};

}  // namespace clwhy

#pragma once

#include <optional>

#include "describe/problem.hpp"
#include "run/drift.hpp"
#include "run/scales.hpp"
#include "run/storage.hpp"

namespace clwhy {

// One problem in memory: its inputs and expected outputs on the host, and its buffers on the device.
// Each is made when first needed.
class Workspace {
 public:
  Workspace(const Device& device, ProblemPtr problem);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const Problem& problem() const { return *problem_; }
  [[nodiscard]] const Buffer& buffer(const std::string& name) const;

  // What the buffer must hold after a run: an input's values, or the reference's for an output.
  std::span<std::byte> expected(const Buffer& buffer);

  // Whether this is an output whose right values are unknown: for good, or until the control has run.
  [[nodiscard]] bool lacks_answer(const Buffer& buffer) const;

  // From now on, expects what the output holds on the device, but for its padding.
  std::span<std::byte> keep_answer(const Buffer& buffer, Padding padding);
  [[nodiscard]] Padding answer_padding(const Buffer& buffer) const;

  // Of an output's right values. Nothing until a first check has found them.
  std::optional<LaneScales>& scales(const std::string& name) { return scales_[name]; }

  // Nothing, unless the problem was captured on another device and its control has run.
  std::optional<Drift>& drift() { return drift_; }

  DeviceStorage& on_device(const std::string& name);

  // Gives a buffer that is updated in place its first values again.
  void restore(const Buffer& buffer);

  // Host memory to pass data through on its way to or from the device. It lasts until the next call.
  std::span<std::byte> staging(std::size_t bytes);

 private:
  void run_reference();
  void convert_answer(const Buffer& output);

  const Device& device_;
  ProblemPtr problem_;
  std::map<std::string, HostStorage> host_;
  std::map<std::string, DeviceStorage> device_buffers_;
  std::map<std::string, FirstValues> first_values_;
  std::map<std::string, Padding> answer_paddings_;
  std::map<std::string, std::optional<LaneScales>> scales_;
  std::optional<HostStorage> staging_;
  std::optional<Drift> drift_;
};

}  // namespace clwhy

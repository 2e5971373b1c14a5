#pragma once

#include "harness/problem.hpp"
#include "harness/storage.hpp"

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

  DeviceStorage& on_device(const std::string& name);

 private:
  void run_reference();

  const Device& device_;
  ProblemPtr problem_;
  std::map<std::string, HostStorage> host_;
  std::map<std::string, DeviceStorage> device_buffers_;
};

}  // namespace clwhy

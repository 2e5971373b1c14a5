#pragma once

#include <CL/opencl.hpp>
#include <string>
#include <vector>

#include "harness/settings.hpp"

namespace clwhy {

struct FoundDevice {
  cl::Device handle;
  DeviceInfo info;
};

// Every device of every platform. Refuses when there is none.
std::vector<FoundDevice> find_devices();

// `wanted` is an index, "gpu", "cpu", part of a name, or empty for the best device.
std::size_t choose_device(const std::vector<DeviceInfo>& devices, const std::string& wanted);
FoundDevice find_device(const std::string& wanted);

std::string list_devices();

// An open device.
struct Device {
  explicit Device(const FoundDevice& found);

  DeviceInfo info;
  cl::Device handle;
  cl::Context context;
  cl::CommandQueue queue;
};

// CLHPP's what() names the call but not the error.
std::string describe(const cl::Error& error);

}  // namespace clwhy

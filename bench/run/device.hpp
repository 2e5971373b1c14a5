#pragma once

#include <CL/opencl.hpp>
#include <string>
#include <vector>

#include "describe/setup.hpp"

namespace clwhy {

struct FoundDevice {
  cl::Device handle;
  DeviceInfo info;
};

// Every device of every platform. One that returns an error is left out, and `warns` says so on stderr.
// Refuses when none is left.
std::vector<FoundDevice> find_devices(bool warns = true);

// `wanted` is an index, "gpu", "cpu", part of a name, or empty for the best device.
std::size_t choose_device(const std::vector<DeviceInfo>& devices, const std::string& wanted);
FoundDevice find_device(const std::string& wanted, bool warns = true);

std::string list_devices();

// Where drivers must be treated differently.
struct DriverTraits {
  bool tracks_accesses = false;  // it reports overruns and uninitialised reads, which guards and poison hide
  bool prefers_pinned = false;   // for staging, or the transfers take most of a GPU's run
  std::string preamble;          // built-ins that it lacks
  std::string source_in_logs;    // a regular expression for its own name for a program's source
  std::string options;           // that its compiler needs
};

struct BuiltProgram {
  cl::Program program;
  std::string log;
};

// An open device.
struct Device {
  explicit Device(const FoundDevice& found);

  DeviceInfo info;
  cl::Device handle;
  cl::Context context;
  cl::CommandQueue queue;
  DriverTraits traits;
  mutable std::map<std::string, BuiltProgram>
      programs;  // by all that went into each; every session shares them
};

// CLHPP's what() names the call but not the error.
std::string describe(const cl::Error& error);

}  // namespace clwhy

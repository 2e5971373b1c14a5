#include "capture/language.hpp"

#include <nlohmann/json.hpp>

#include "run/worker.hpp"

namespace clwhy::capture {
namespace {

// Nothing if it is 1.2 or earlier.
std::string default_language_option(const std::string& wanted_device, watchdog::Limits limits) {
  constexpr const char* kProbe = R"(
    #if __OPENCL_C_VERSION__ >= 300
    kernel void three(int unused) {}
    #elif __OPENCL_C_VERSION__ >= 200
    kernel void two(int unused) {}
    #else
    kernel void one(int unused) {}
    #endif)";
  const std::string name = Worker(limits, [&](const Message&, const Worker::Listener&) {
                             const watchdog::Deadline deadline(watchdog::Scope::whole_case);
                             const Device device(find_device(wanted_device, false));
                             return Message(kernel_names(build_program(device, kProbe, "").program).at(0));
                           }).ask({});
  return name == "three" ? "-cl-std=CL3.0" : name == "two" ? "-cl-std=CL2.0" : "";
}

}  // namespace

Signature inspect_in_own_language(Launch& launch, const std::string& device, watchdog::Limits limits) {
  const auto inspect = [&] { return signatures_in(launch, device, limits).front(); };
  if (launch.has_option("-cl-std=")) return inspect();
  const auto add_language = [&] {
    const std::string option = default_language_option(device, limits);
    std::string& options = launch.user->options;
    options += (options.empty() || option.empty() ? "" : " ") + option;
    return !option.empty();
  };
  const std::string source = KernelFiles({}).with_headers(launch);
  if (source.find("__OPENCL_C_VERSION__") != std::string::npos ||
      source.find("__opencl_c_") != std::string::npos || launch.rounded_global() != launch.global) {
    add_language();
    return inspect();
  }
  try {
    return inspect();
  } catch (const std::runtime_error&) {
    if (!add_language()) throw;
  }
  return inspect();
}

}  // namespace clwhy::capture

#include "run/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>
#include <map>
#include <tuple>

#include "run/driver_cache.hpp"
#include "support/error.hpp"
#include "support/spelling.hpp"

namespace clwhy {
namespace {

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

std::size_t group_multiple(const cl::Device& device) {
  constexpr cl_device_info kPreferredMultiple = 0x1067;
  std::size_t multiple = 0;  // it stays so where the driver is too old for the question
  clGetDeviceInfo(device(), kPreferredMultiple, sizeof(multiple), &multiple, nullptr);
  return multiple;
}

DeviceInfo query(const cl::Platform& platform, const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  const auto sides = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  const std::string platform_name = trimmed_name(platform.getInfo<CL_PLATFORM_NAME>());
  const bool is_simulator = platform_name == "Oclgrind";  // it claims every device type
  const std::string name = trimmed_name(device.getInfo<CL_DEVICE_NAME>());
  // It runs work-items in lanes, as a GPU does, so a CPU's kernels and causes do not suit it.
  const bool is_software_gpu = name.starts_with("llvmpipe");
  return {.name = name,
          .platform = platform_name,
          .driver = trimmed_name(device.getInfo<CL_DRIVER_VERSION>()),
          .is_gpu = !is_simulator && (type & CL_DEVICE_TYPE_GPU) != 0,
          .is_cpu = !is_simulator && !is_software_gpu && (type & CL_DEVICE_TYPE_CPU) != 0,
          .is_nvidia = extensions.find("cl_nv_compiler_options") != std::string::npos,
          .is_simulator = is_simulator,
          .has_double = extensions.find("cl_khr_fp64") != std::string::npos,
          .shares_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE,
          .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
          .clock_mhz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
          .float_lanes = device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(),
          .largest_group = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
          .largest_group_sides = {sides.at(0), sides.at(1)},
          .local_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
          .global_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
          .largest_buffer = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
          .reported_cache_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(),
          .reported_line_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE>(),
          .reported_group_multiple = group_multiple(device),
          .constant_bytes = device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>(),
          .has_images = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_TRUE,
          .reports_local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_TYPE>() == CL_LOCAL,
          .version = device.getInfo<CL_DEVICE_VERSION>(),
          .extensions = extensions};
}

std::vector<DeviceInfo> infos_of(const std::vector<FoundDevice>& devices) {
  std::vector<DeviceInfo> infos(devices.size());
  std::ranges::transform(devices, infos.begin(), &FoundDevice::info);
  return infos;
}

// Why clwhy cannot use it; empty if it can.
std::string lack_of(const DeviceInfo& device) {
  const bool is_old = device.version.starts_with("OpenCL 1.0") || device.version.starts_with("OpenCL 1.1");
  return is_old ? fmt::format("it has {}, and clwhy needs 1.2",
                              device.version.substr(0, device.version.find(' ', 7)))
                : "";
}

// Mesa's newer driver shows a GPU only when asked to.
std::string mesa_advice() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return "";
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  const auto is_idle_rusticl = [](const cl::Platform& platform) {
    std::array<char, 256> name{};  // it stays empty for a platform that is broken
    clGetPlatformInfo(platform(), CL_PLATFORM_NAME, name.size() - 1, name.data(), nullptr);
    if (std::string(name.data()) != "rusticl") return false;
    cl_uint devices = 0;
    clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &devices);
    return devices == 0;
  };
  if (std::ranges::none_of(platforms, is_idle_rusticl)) return "";
  return "\nMesa's rusticl is installed and shows no device. Set RUSTICL_ENABLE to your GPU's driver, such "
         "as radeonsi, iris or panfrost";
}

std::string device_table(const std::vector<DeviceInfo>& devices) {
  std::string table;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const DeviceInfo& device = devices[index];
    table += fmt::format("{}: {} [{}, {} compute units, {} MiB] {} {}\n", index, device.name, device.kind(),
                         device.compute_units, device.global_bytes / kMiB, device.platform, device.driver);
    if (!lack_of(device).empty()) table += "   not usable: " + lack_of(device) + "\n";
  }
  return table;
}

bool matches(const DeviceInfo& device, std::size_t index, const std::string& wanted) {
  if (wanted.empty()) return true;
  if (wanted == "gpu" || wanted == "cpu") return device.kind() == wanted;
  if (wanted.find_first_not_of("0123456789") == std::string::npos && wanted.size() <= 2) {
    return wanted == std::to_string(index);  // longer numbers are model names, such as 4090
  }
  const std::string nickname = device.platform == "Portable Computing Language" ? "pocl" : "";
  return lower_case(device.name + "\n" + device.platform + "\n" + nickname).find(wanted) != std::string::npos;
}

// What a compute unit is differs from driver to driver, so across drivers the memory decides. One GPU under
// two drivers has about the same, and its maker's is then preferred to Mesa's.
bool is_stronger(const DeviceInfo& one, const DeviceInfo& other) {
  const auto rank = [](const DeviceInfo& device) {
    return std::tuple(device.is_gpu, device.is_gpu && !device.shares_host_memory, device.is_cpu);
  };
  if (rank(one) != rank(other) || !one.is_gpu) return rank(one) > rank(other);
  if (one.platform == other.platform)
    return one.compute_units * one.clock_mhz > other.compute_units * other.clock_mhz;
  const auto [least, most] = std::minmax(one.global_bytes, other.global_bytes);
  return most > least + least / 4 ? one.global_bytes == most : other.platform == "rusticl";
}

DriverTraits traits_of(const DeviceInfo& device) {
  if (device.is_simulator) return {.tracks_accesses = true, .source_in_logs = R"(\binput\.cl)"};
  DriverTraits traits{.prefers_pinned = !device.shares_host_memory,
                      .source_in_logs = "<(?:kernel|source|program source)>"};
  // PoCL 5 and 6 lack this overload for OpenCL C 1.2, and abort at the launch. Their other one is as empty.
  const bool is_pocl = device.is_cpu && device.platform == "Portable Computing Language";
  if (is_pocl && (device.driver.starts_with("5.") || device.driver.starts_with("6."))) {
    traits.preamble =
        "__attribute__((overloadable)) void wait_group_events(int count, private event_t* events) {}\n";
  }
  // PoCL 7 declares no image built-ins for OpenCL C 1.2 without this.
  if (is_pocl && device.driver.starts_with("7.") && device.has_images)
    traits.options = " -D__opencl_c_images=1";
  return traits;
}

}  // namespace

std::vector<FoundDevice> find_devices(bool warns) {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) throw;
  }
  std::vector<FoundDevice> found;
  for (std::size_t index = 0; index < platforms.size(); ++index) {
    const cl::Platform& platform = platforms[index];
    std::string name = std::to_string(index);
    const auto attempt = [&](const char* part, const std::function<void()>& ask) {
      try {
        ask();
      } catch (const cl::Error& error) {
        if (warns) fmt::print(stderr, "clwhy: leaving out {} {}: {}\n", part, name, describe(error));
      }
    };
    std::vector<cl::Device> devices;
    attempt("the platform", [&] {
      name = trimmed_name(platform.getInfo<CL_PLATFORM_NAME>());
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    });
    for (const cl::Device& device : devices) {
      attempt("a device of the platform", [&] { found.push_back({device, query(platform, device)}); });
    }
  }
  if (!found.empty()) return found;
  if (const std::optional<std::string> trouble = platforms.empty() ? std::nullopt : driver_cache_trouble())
    throw Refusal("no OpenCL driver offers a device. " + *trouble);
  throw Refusal(
      "no OpenCL driver offers a device. Install your GPU vendor's OpenCL driver, or PoCL for the CPU "
      "(on Debian and Ubuntu: apt install pocl-opencl-icd)" +
      mesa_advice());
}

std::size_t choose_device(const std::vector<DeviceInfo>& devices, const std::string& wanted) {
  std::optional<std::size_t> best;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (!matches(devices[index], index, lower_case(wanted)) || !lack_of(devices[index]).empty()) continue;
    if (!best || is_stronger(devices[index], devices[*best])) best = index;
  }
  if (best) return *best;
  std::string table = device_table(devices);
  table.pop_back();
  const std::string problem = wanted.empty() ? "no device is usable; PoCL gives one on the CPU"
                                             : "--device=" + wanted + " matches no device that is usable";
  throw Refusal(fmt::format("{}. These exist:\n{}{}", problem, table, mesa_advice()));
}

FoundDevice find_device(const std::string& wanted, bool warns) {
  const std::vector<FoundDevice> devices = find_devices(warns);
  return devices[choose_device(infos_of(devices), wanted)];
}

std::string list_devices() {
  const std::string table = device_table(infos_of(find_devices()));
  const std::string advice = mesa_advice();
  return advice.empty() ? table : table + advice.substr(1) + "\n";
}

Device::Device(const FoundDevice& found)
    : info(found.info),
      handle(found.handle),
      context(handle),
      queue(context, handle, CL_QUEUE_PROFILING_ENABLE),
      traits(traits_of(info)) {}

}  // namespace clwhy

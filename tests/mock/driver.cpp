// Preloaded in front of a real OpenCL driver, this gives it the faults and limits of other ones. Each is
// switched on by a variable of the environment, MOCK_ and its name.
//
//   MEMORY_MIB, BUFFER_MIB, CACHE_MIB, LOCAL_KIB, COMPUTE_UNITS, UNIFIED_MEMORY, NAME, PLATFORM
//                           what the device reports
//   GROUP_LIMIT             it is a GPU that refuses larger groups
//   KERNEL_GROUP_LIMIT      it refuses larger groups without saying so
//   LOCAL_IS_GLOBAL         it reports no local memory of its own
//   NO_DOUBLES              it lacks the extension, and a kernel that uses them does not build
//   BROKEN_PLATFORM         a platform that returns errors is listed first
//
// The rest apply to the kernels whose names start with MOCK_KERNEL, after MOCK_AFTER launches of them.
//
//   TIME_SCALE              event times are multiplied by this
//   TICK_NS                 timestamps are rounded down to this
//   NO_PROFILING            there are no timestamps
//   SLOW_START              until the first of them, all other launches really take several times as long
//   LAUNCH_ERROR            launches return CL_OUT_OF_RESOURCES; if it is 2, so do all later ones of any
//   kernel
#include <CL/cl.h>
#include <dlfcn.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <thread>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

constexpr double kSlowdown = 8;

std::optional<double> setting(const std::string& name) {
  const char* text = std::getenv(("MOCK_" + name).c_str());
  return text == nullptr ? std::nullopt : std::optional(std::stod(text));
}

struct Launch {
  bool is_faulty = false;
  double slowdown = 1;
};

std::map<cl_event, Launch> launches;
double chosen_launches = 0;
bool is_context_lost = false;
char broken_platform;

bool is_chosen(cl_kernel kernel) {
  std::array<char, 256> name{};
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  const char* wanted = std::getenv("MOCK_KERNEL");
  return wanted == nullptr || std::string(name.data()).starts_with(wanted);
}

bool is_broken(cl_platform_id platform) { return static_cast<void*>(platform) == &broken_platform; }

template <class T>
void report(void* value, std::optional<double> amount, double unit = 1) {
  if (value != nullptr && amount) *static_cast<T*>(value) = static_cast<T>(*amount * unit);
}

cl_int report_text(const std::string& text, size_t room, void* value, size_t* size) {
  if (size != nullptr) *size = text.size() + 1;
  if (value == nullptr) return CL_SUCCESS;
  if (room <= text.size()) return CL_INVALID_VALUE;
  std::memcpy(value, text.c_str(), text.size() + 1);
  return CL_SUCCESS;
}

bool lacks_waits(cl_context context) {
  cl_device_id device = nullptr;
  REAL(clGetContextInfo)
  (context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), static_cast<void*>(&device), nullptr);
  std::array<char, 256> version{};
  REAL(clGetDeviceInfo)(device, CL_DRIVER_VERSION, version.size(), version.data(), nullptr);
  return version[0] == '5' || version[0] == '6';
}

std::string extensions_without_doubles(cl_device_id device) {
  std::array<char, 16384> all{};
  REAL(clGetDeviceInfo)(device, CL_DEVICE_EXTENSIONS, all.size(), all.data(), nullptr);
  std::string text = all.data();
  const std::string doubles = "cl_khr_fp64";
  return text.find(doubles) == std::string::npos ? text : text.erase(text.find(doubles), doubles.size());
}

}  // namespace

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (!setting("BROKEN_PLATFORM")) return REAL(clGetPlatformIDs)(room, platforms, count);
  if (platforms != nullptr) *platforms = reinterpret_cast<cl_platform_id>(&broken_platform);
  const cl_int status = platforms == nullptr ? REAL(clGetPlatformIDs)(0, nullptr, count)
                                             : REAL(clGetPlatformIDs)(room - 1, platforms + 1, count);
  if (count != nullptr) ++*count;
  return status;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void* value,
                         size_t* size) {
  if (const char* name = std::getenv("MOCK_PLATFORM"); name != nullptr && what == CL_PLATFORM_NAME)
    return report_text(name, room, value, size);
  return is_broken(platform) ? CL_OUT_OF_HOST_MEMORY
                             : REAL(clGetPlatformInfo)(platform, what, room, value, size);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value, size_t* size) {
  if (const char* name = std::getenv("MOCK_NAME"); name != nullptr && what == CL_DEVICE_NAME)
    return report_text(name, room, value, size);
  if (what == CL_DEVICE_EXTENSIONS && setting("NO_DOUBLES"))
    return report_text(extensions_without_doubles(device), room, value, size);
  const cl_int status = REAL(clGetDeviceInfo)(device, what, room, value, size);
  constexpr double kMiB = 1 << 20;
  if (what == CL_DEVICE_GLOBAL_MEM_SIZE) report<cl_ulong>(value, setting("MEMORY_MIB"), kMiB);
  if (what == CL_DEVICE_GLOBAL_MEM_CACHE_SIZE) report<cl_ulong>(value, setting("CACHE_MIB"), kMiB);
  if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE) report<cl_ulong>(value, setting("BUFFER_MIB"), kMiB);
  if (what == CL_DEVICE_LOCAL_MEM_SIZE) report<cl_ulong>(value, setting("LOCAL_KIB"), 1024);
  if (what == CL_DEVICE_MAX_COMPUTE_UNITS) report<cl_uint>(value, setting("COMPUTE_UNITS"));
  if (what == CL_DEVICE_HOST_UNIFIED_MEMORY) report<cl_bool>(value, setting("UNIFIED_MEMORY"));
  if (what == CL_DEVICE_LOCAL_MEM_TYPE && setting("GROUP_LIMIT"))
    report<cl_device_local_mem_type>(value, setting("LOCAL_IS_GLOBAL") ? CL_GLOBAL : CL_LOCAL);
  if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE) report<size_t>(value, setting("GROUP_LIMIT"));
  if (what == CL_DEVICE_TYPE && setting("GROUP_LIMIT")) report<cl_device_type>(value, CL_DEVICE_TYPE_GPU);
  return status;
}

// Other sources stay as they are, so that PoCL finds them in its cache.
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** parts,
                                     const size_t* lengths, cl_int* status) {
  const auto real = REAL(clCreateProgramWithSource);
  if (!setting("GROUP_LIMIT")) return real(context, count, parts, lengths, status);
  std::string source;
  for (cl_uint i = 0; i < count; ++i)
    source.append(parts[i], lengths == nullptr || lengths[i] == 0 ? std::strlen(parts[i]) : lengths[i]);
  // The program supplies this only to a PoCL that it recognises.
  if (lacks_waits(context) && source.find("wait_group_events") != std::string::npos)
    source.insert(
        0, "__attribute__((overloadable)) void wait_group_events(int n, private event_t* events) {}\n");
  if (setting("NO_DOUBLES") && source.find("double") != std::string::npos)
    source.insert(0, "#undef cl_khr_fp64\n#define double the_device_has_no_doubles\n");
  const char* whole = source.c_str();
  return real(context, 1, &whole, nullptr, status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local, cl_uint waits,
                              const cl_event* wait_list, cl_event* event) {
  double items = 1;
  for (cl_uint side = 0; local != nullptr && side < dimensions; ++side)
    items *= static_cast<double>(local[side]);
  if (items > setting("KERNEL_GROUP_LIMIT").value_or(setting("GROUP_LIMIT").value_or(items)))
    return CL_INVALID_WORK_GROUP_SIZE;

  Launch launch{.is_faulty = is_chosen(kernel) && ++chosen_launches > setting("AFTER").value_or(0)};
  if (launch.is_faulty && setting("LAUNCH_ERROR") == 2) is_context_lost = true;
  if (is_context_lost || (launch.is_faulty && setting("LAUNCH_ERROR"))) return CL_OUT_OF_RESOURCES;

  const auto start = std::chrono::steady_clock::now();
  const cl_int status =
      REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
  if (chosen_launches == 0 && setting("SLOW_START")) {
    launch.slowdown = kSlowdown;
    REAL(clFinish)(queue);
    std::this_thread::sleep_for((kSlowdown - 1) * (std::chrono::steady_clock::now() - start));
  }
  if (event != nullptr && status == CL_SUCCESS) launches[*event] = launch;
  return status;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t room, void* value,
                               size_t* size) {
  const auto real = REAL(clGetEventProfilingInfo);
  const cl_int status = real(event, what, room, value, size);
  const auto launch = launches.find(event);
  if (launch == launches.end() || value == nullptr) return status;
  if (!launch->second.is_faulty && launch->second.slowdown == 1) return status;
  auto& time = *static_cast<cl_ulong*>(value);
  if (setting("NO_PROFILING")) {
    time = 0;
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  }
  cl_ulong start = 0;
  real(event, CL_PROFILING_COMMAND_START, sizeof(start), &start, nullptr);
  const double scale = launch->second.slowdown * setting("TIME_SCALE").value_or(1);
  if (time > start) time = start + static_cast<cl_ulong>(static_cast<double>(time - start) * scale);
  time -= time % static_cast<cl_ulong>(setting("TICK_NS").value_or(1));
  return status;
}

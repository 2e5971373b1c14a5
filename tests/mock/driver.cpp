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
// No test may depend on how long something really takes, so time can be made up, for events and host alike.
//
//   CLOCK                   a launch takes this many microseconds, and nothing else takes any time
//   TIMES                   exceptions, one a line: microseconds, a space, and a text. The first applies
//                           whose text is in "kernel=NAME global=ITEMS local=ITEMS OPTIONS SOURCE".
//   SPREAD                  each of those descriptions gets a factor of its own, from 1 to 2
//   SKIP_REPEATS            if the description has this text, a launch that has finished before does not
//                           really run again until an argument or a buffer is written
//
// Named in OPENCL_LAYERS, the library gives these times to a program with a loader of its own.
//
// The rest apply to the kernels whose names start with MOCK_KERNEL, after MOCK_AFTER launches of them.
//
//   TIME_SCALE              event times are multiplied by this
//   TICK_NS                 timestamps are rounded down to this
//   NO_PROFILING            there are no timestamps
//   SLOW_START              until the first of them, all other launches take several times their made-up time
//   LAUNCH_ERROR            launches return CL_OUT_OF_RESOURCES; if it is 2, so do all later ones of
//                           any kernel
#include "driver.hpp"

#include <cstring>

using namespace clwhy::mock;

namespace {

char broken_platform;

bool is_broken(cl_platform_id platform) { return static_cast<void*>(platform) == &broken_platform; }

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
  const std::string version = text_of(REAL(clGetDeviceInfo), device, CL_DRIVER_VERSION);
  return version[0] == '5' || version[0] == '6';
}

std::string extensions_without_doubles(cl_device_id device) {
  std::string text = text_of(REAL(clGetDeviceInfo), device, CL_DEVICE_EXTENSIONS);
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

// The mock driver's launches and their times.
#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <sstream>

#include "clock.hpp"
#include "driver.hpp"

using namespace clwhy::mock;

namespace {

using std::chrono::nanoseconds;

constexpr int kSlowdown = 8;

struct Launch {
  bool is_faulty = false;
  nanoseconds start{};  // both zero on the real clock
  nanoseconds end{};
};

std::mutex launches_lock;
std::map<cl_event, Launch> launches;
double chosen_launches = 0;
bool is_context_lost = false;
std::set<cl_kernel> started;  // since the last write
std::set<cl_kernel> finished;

std::string name_of(cl_kernel kernel) {
  return text_of(REAL(clGetKernelInfo), kernel, CL_KERNEL_FUNCTION_NAME);
}

bool is_chosen(cl_kernel kernel) {
  const char* wanted = std::getenv("MOCK_KERNEL");
  return wanted == nullptr || name_of(kernel).starts_with(wanted);
}

size_t items_in(const size_t* sides, cl_uint dimensions) {
  size_t items = 1;
  for (cl_uint side = 0; sides != nullptr && side < dimensions; ++side) items *= sides[side];
  return items;
}

std::string description_of(cl_command_queue queue, cl_kernel kernel, size_t global, size_t local) {
  cl_program program = nullptr;
  cl_device_id device = nullptr;
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
  REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
  return "kernel=" + name_of(kernel) + " global=" + std::to_string(global) +
         " local=" + std::to_string(local) + " " +
         text_of(REAL(clGetProgramBuildInfo), program, device, CL_PROGRAM_BUILD_OPTIONS) + " " +
         text_of(REAL(clGetProgramInfo), program, CL_PROGRAM_SOURCE);
}

nanoseconds made_up_time(const std::string& description) {
  const char* times = std::getenv("MOCK_TIMES");
  std::istringstream lines(times != nullptr ? times : "");
  long listed = 0;
  for (std::string text; std::getline(lines >> listed >> std::ws, text);) {
    if (description.find(text) != std::string::npos) return std::chrono::microseconds(listed);
  }
  const size_t percent = 100 + (setting("SPREAD") ? std::hash<std::string>{}(description) % 100 : 0);
  return std::chrono::microseconds(static_cast<long>(*setting("CLOCK")) * percent / 100);
}

bool is_a_needless_repeat(cl_kernel kernel, const std::string& description) {
  const char* wanted = std::getenv("MOCK_SKIP_REPEATS");
  return wanted != nullptr && finished.contains(kernel) && description.find(wanted) != std::string::npos;
}

void note_a_write() {
  const std::scoped_lock lock(launches_lock);
  started.clear();
  finished.clear();
}

}  // namespace

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  note_a_write();
  return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void* from, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  note_a_write();
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, from, waits, wait_list, event);
}

cl_int clFinish(cl_command_queue queue) {
  const cl_int status = REAL(clFinish)(queue);
  const std::scoped_lock lock(launches_lock);
  finished.merge(started);
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local, cl_uint waits,
                              const cl_event* wait_list, cl_event* event) {
  const size_t group = items_in(local, dimensions);
  if (group > setting("KERNEL_GROUP_LIMIT").value_or(setting("GROUP_LIMIT").value_or(group)))
    return CL_INVALID_WORK_GROUP_SIZE;

  std::unique_lock lock(launches_lock);
  Launch launch{.is_faulty = is_chosen(kernel) && ++chosen_launches > setting("AFTER").value_or(0)};
  if (launch.is_faulty && setting("LAUNCH_ERROR") == 2) is_context_lost = true;
  if (is_context_lost || (launch.is_faulty && setting("LAUNCH_ERROR"))) return CL_OUT_OF_RESOURCES;

  bool is_skipped = false;
  if (is_time_made_up()) {
    const std::string description = description_of(queue, kernel, items_in(global, dimensions), group);
    const int slowdown = chosen_launches == 0 && setting("SLOW_START") ? kSlowdown : 1;
    const nanoseconds span = slowdown * made_up_time(description);
    launch.start = pass(span);
    launch.end = launch.start + span;
    is_skipped = is_a_needless_repeat(kernel, description);
  }
  lock.unlock();
  const cl_int status = is_skipped ? REAL(clEnqueueMarkerWithWaitList)(queue, waits, wait_list, event)
                                   : REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global,
                                                                  local, waits, wait_list, event);
  if (status != CL_SUCCESS) return status;
  lock.lock();
  started.insert(kernel);
  if (event != nullptr) launches[*event] = launch;
  return status;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t room, void* value,
                               size_t* size) {
  const auto real = REAL(clGetEventProfilingInfo);
  const cl_int status = real(event, what, room, value, size);
  const std::scoped_lock lock(launches_lock);
  if (!launches.contains(event) || value == nullptr) return status;
  const Launch& launch = launches.at(event);
  auto& time = *static_cast<cl_ulong*>(value);
  cl_ulong start = launch.start.count();
  if (is_time_made_up()) {
    time = what == CL_PROFILING_COMMAND_END ? launch.end.count() : start;
  } else {
    real(event, CL_PROFILING_COMMAND_START, sizeof(start), &start, nullptr);
  }
  if (!launch.is_faulty) return status;
  if (setting("NO_PROFILING")) {
    time = 0;
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  }
  const double scale = setting("TIME_SCALE").value_or(1);
  if (time > start) time = start + static_cast<cl_ulong>(static_cast<double>(time - start) * scale);
  time -= time % static_cast<cl_ulong>(setting("TICK_NS").value_or(1));
  return status;
}

extern "C" {

cl_int clGetLayerInfo(cl_uint /*what*/, size_t /*room*/, void* value, size_t* size) {
  constexpr cl_uint kApiVersion = 100;
  report<cl_uint>(value, kApiVersion);
  report<size_t>(size, sizeof(kApiVersion));
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* below, cl_uint* entries_out,
                   const cl_icd_dispatch** calls) {
  static const cl_icd_dispatch own{.clGetEventProfilingInfo = clGetEventProfilingInfo,
                                   .clEnqueueNDRangeKernel = clEnqueueNDRangeKernel};
  *entries_out = std::min<cl_uint>(entries, sizeof(own) / sizeof(void*));
  std::memcpy(&below_layer, below, *entries_out * sizeof(void*));
  *calls = &own;
  return CL_SUCCESS;
}

// The loader in pyopencl's wheel ignores a layer that lacks these two.
cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* below, cl_uint* entries_out,
                                 const cl_icd_dispatch** calls, const void* /*properties*/) {
  return clInitLayer(entries, below, entries_out, calls);
}

cl_int clDeinitLayer() { return CL_SUCCESS; }
}

#include "capture/layer/spans.hpp"

#include <unistd.h>

#include "capture/layer/layer.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

// The layer's own work is traced only where it would show.
constexpr std::uint64_t kLongOwnWork = 50'000;

cl_icd_dispatch untimed;

template <auto kCall, Activity kActivity, bool kIsTraced>
struct TimedCall {
  static inline const char* name = nullptr;

  template <class Result, class... Arguments>
  static Result call(Arguments... arguments) {
    const Span span(kActivity, kIsTraced ? name : nullptr);
    return (untimed.*kCall)(arguments...);
  }
};

template <auto kCall, Activity kActivity, bool kIsTraced = true>
void time_call(cl_icd_dispatch& calls, const char* name) {
  untimed.*kCall = calls.*kCall != nullptr ? calls.*kCall : next().*kCall;
  if (untimed.*kCall == nullptr) return;
  TimedCall<kCall, kActivity, kIsTraced>::name = name;
  calls.*kCall = TimedCall<kCall, kActivity, kIsTraced>::call;
}

}  // namespace

std::uint64_t run_time() { return host_nanoseconds() - board().loaded_at.load(std::memory_order_relaxed); }

void trace(TraceEvent event, const char* name) {
  Board& shared = board();
  if (shared.is_traced == 0) return;
  const std::uint64_t index = shared.trace_events++;
  if (index >= shared.trace.size()) return;
  event.process = getpid();
  if (!event.is_on_device) event.lane = gettid();
  event.name.set(name);
  shared.trace[index] = event;
}

void note_span(Activity activity, const char* name, std::uint64_t begin, std::uint64_t end) noexcept {
  if (!is_capturing()) return;
  Board& shared = board();
  shared.timeline.mark(activity, begin, end);
  std::uint64_t last = shared.last_call.load(std::memory_order_relaxed);
  while (last < end && !shared.last_call.compare_exchange_weak(last, end)) continue;
  if (name != nullptr && (activity != Activity::capture || end - begin > kLongOwnWork))
    trace({.begin = begin, .end = end, .activity = activity}, name);
}

// Transfers and the making of memory objects time themselves, since their arguments say what they are.
void time_calls(cl_icd_dispatch& calls) {
#define TIME_CALL(name, ...) time_call<&cl_icd_dispatch::name, Activity::__VA_ARGS__>(calls, #name)
  TIME_CALL(clGetPlatformIDs, setup);
  TIME_CALL(clGetPlatformInfo, setup, false);
  TIME_CALL(clGetDeviceIDs, setup);
  TIME_CALL(clGetDeviceInfo, setup, false);
  TIME_CALL(clCreateContext, setup);
  TIME_CALL(clCreateContextFromType, setup);
  TIME_CALL(clReleaseContext, setup, false);
  TIME_CALL(clCreateCommandQueue, setup);
  TIME_CALL(clCreateCommandQueueWithProperties, setup);
  TIME_CALL(clReleaseCommandQueue, setup, false);
  TIME_CALL(clCreateProgramWithSource, build);
  TIME_CALL(clCreateProgramWithBinary, build);
  TIME_CALL(clCreateProgramWithIL, build);
  TIME_CALL(clBuildProgram, build);
  TIME_CALL(clCompileProgram, build);
  TIME_CALL(clLinkProgram, build);
  TIME_CALL(clGetProgramInfo, build, false);
  TIME_CALL(clReleaseProgram, setup, false);
  TIME_CALL(clCreateKernel, build);
  TIME_CALL(clCreateKernelsInProgram, build);
  TIME_CALL(clReleaseKernel, setup, false);
  TIME_CALL(clReleaseMemObject, allocation);
  TIME_CALL(clSVMAlloc, allocation);
  TIME_CALL(clSVMFree, allocation);
  TIME_CALL(clSetKernelArg, launch, false);
  TIME_CALL(clEnqueueNDRangeKernel, launch);
  TIME_CALL(clEnqueueTask, launch);
  TIME_CALL(clFlush, launch);
  TIME_CALL(clFinish, wait);
  TIME_CALL(clWaitForEvents, wait);
#undef TIME_CALL
}

}  // namespace clwhy::capture

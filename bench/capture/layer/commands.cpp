// The commands other than launches. All have a wait list to pass on, and those that move data are timed.
#include <tuple>
#include <utility>

#include "capture/layer/events.hpp"
#include "capture/layer/spool_files.hpp"
#include "capture/layer/timing.hpp"

namespace clwhy::capture {
namespace {

// The position of the flag that makes a call block. The first parameter is always the queue.
constexpr std::size_t kNeverBlocks = 0;

template <auto kCall, class Result, class... Arguments>
Result enqueue(Arguments... given) {
  constexpr std::array kIsList{std::is_same_v<Arguments, const cl_event*>...};
  constexpr std::size_t kList = std::ranges::find(kIsList, true) - kIsList.begin();
  std::tuple arguments(given...);
  const WaitList awaited(std::get<kList - 1>(arguments), std::get<kList>(arguments));
  std::get<kList>(arguments) = awaited.events();
  return std::apply(next().*kCall, arguments);
}

template <auto kCall, std::size_t kBlockingFlag, class Result, class... Arguments>
Result transfer(Arguments... given) {
  std::tuple arguments(given...);
  cl_event own = nullptr;
  cl_event* wanted = std::exchange(std::get<cl_event*>(arguments), &own);
  const Result result = std::apply(enqueue<kCall, Result, Arguments...>, arguments);
  if (own != nullptr) time_command({own, &board().transfers}, wanted);
  if constexpr (kBlockingFlag != kNeverBlocks) {
    if (std::get<kBlockingFlag>(arguments)) after_waiting(false);
  }
  return result;
}

template <std::size_t kBlockingFlag, auto... kCalls>
void watch_transfers(cl_icd_dispatch& calls) {
  ((calls.*kCalls = transfer<kCalls, kBlockingFlag>), ...);
}

template <auto... kCalls>
void watch_untimed(cl_icd_dispatch& calls) {
  ((calls.*kCalls = enqueue<kCalls>), ...);
}

}  // namespace

void watch_commands(cl_icd_dispatch& calls) {
  using All = cl_icd_dispatch;
  watch_transfers<1, &All::clEnqueueSVMMemcpy, &All::clEnqueueSVMMap>(calls);
  watch_transfers<2, &All::clEnqueueReadBuffer, &All::clEnqueueWriteBuffer, &All::clEnqueueReadBufferRect,
                  &All::clEnqueueWriteBufferRect, &All::clEnqueueReadImage, &All::clEnqueueWriteImage,
                  &All::clEnqueueMapBuffer, &All::clEnqueueMapImage>(calls);
  watch_transfers<kNeverBlocks, &All::clEnqueueCopyBuffer, &All::clEnqueueFillBuffer,
                  &All::clEnqueueCopyBufferRect, &All::clEnqueueCopyImage, &All::clEnqueueFillImage,
                  &All::clEnqueueCopyImageToBuffer, &All::clEnqueueCopyBufferToImage,
                  &All::clEnqueueUnmapMemObject, &All::clEnqueueMigrateMemObjects, &All::clEnqueueSVMMemFill,
                  &All::clEnqueueSVMUnmap>(calls);
  watch_untimed<&All::clEnqueueMarkerWithWaitList, &All::clEnqueueBarrierWithWaitList,
                &All::clEnqueueWaitForEvents, &All::clEnqueueNativeKernel, &All::clEnqueueSVMFree,
                &All::clEnqueueSVMMigrateMem, &All::clEnqueueAcquireGLObjects,
                &All::clEnqueueReleaseGLObjects, &All::clEnqueueAcquireEGLObjectsKHR,
                &All::clEnqueueReleaseEGLObjectsKHR>(calls);
}

}  // namespace clwhy::capture

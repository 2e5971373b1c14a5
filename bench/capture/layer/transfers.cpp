// Times the commands that only move data.
#include <tuple>

#include "capture/layer/spool_files.hpp"
#include "capture/layer/timing.hpp"

namespace clwhy::capture {
namespace {

Tally* transfers = nullptr;

template <auto kCall, class Result, class... Arguments>
Result timed(Arguments... given) {
  std::tuple arguments(given...);
  cl_event own = nullptr;
  cl_event* wanted = std::exchange(std::get<cl_event*>(arguments), &own);
  const Result result = std::apply(next().*kCall, arguments);
  if (own != nullptr) time_command(own, wanted, transfers);
  return result;
}

template <auto... kCalls>
void time_all(cl_icd_dispatch& calls) {
  ((calls.*kCalls = timed<kCalls>), ...);
}

}  // namespace

void watch_transfers(cl_icd_dispatch& calls) {
  using All = cl_icd_dispatch;
  transfers = &tally_at(spool() / "transfers");
  time_all<&All::clEnqueueReadBuffer, &All::clEnqueueWriteBuffer, &All::clEnqueueCopyBuffer,
           &All::clEnqueueFillBuffer, &All::clEnqueueReadBufferRect, &All::clEnqueueWriteBufferRect,
           &All::clEnqueueCopyBufferRect, &All::clEnqueueReadImage, &All::clEnqueueWriteImage,
           &All::clEnqueueCopyImage, &All::clEnqueueFillImage, &All::clEnqueueCopyImageToBuffer,
           &All::clEnqueueCopyBufferToImage, &All::clEnqueueMapBuffer, &All::clEnqueueMapImage,
           &All::clEnqueueUnmapMemObject, &All::clEnqueueMigrateMemObjects, &All::clEnqueueSVMMemcpy,
           &All::clEnqueueSVMMemFill, &All::clEnqueueSVMMap, &All::clEnqueueSVMUnmap>(calls);
}

}  // namespace clwhy::capture

#include "capture/layer/layer.hpp"

#include <algorithm>
#include <cstring>

#include "capture/layer/spool_files.hpp"
#include "capture/replacement.hpp"

namespace clwhy::capture {
namespace {

// From cl_layer.h, which differs between releases of the headers.
constexpr cl_uint kAskApiVersion = 0x4240;
constexpr cl_uint kApiVersion = 100;

constexpr cl_uint kEntries = sizeof(cl_icd_dispatch) / sizeof(void*);

cl_icd_dispatch target;
cl_icd_dispatch watched;  // the loader passes over the entries that are null

void start(const cl_icd_dispatch& given, cl_uint entries) {
  std::memcpy(&target, &given, std::min(entries, kEntries) * sizeof(void*));
  if (std::getenv(kSpoolVariable) == nullptr) return;
  std::uint64_t never = 0;
  board().loaded_at.compare_exchange_strong(never, host_nanoseconds());
  for (const auto watch : {watch_platforms, watch_queues, watch_programs, watch_objects, watch_kernels,
                           watch_events, watch_commands, watch_extensions})
    watch(watched);
  if (!is_capturing()) return replace_launches(watched);
  watch_launches(watched);
  time_calls(watched);
}

}  // namespace

const cl_icd_dispatch& next() { return target; }

bool is_capturing() {
  static const bool captures = std::getenv(kTrialVariable) == nullptr;
  return captures;
}

}  // namespace clwhy::capture

using namespace clwhy::capture;

extern "C" {

cl_int clGetLayerInfo(cl_uint what, std::size_t size, void* value, std::size_t* size_out) {
  if (what != kAskApiVersion || (value != nullptr && size < sizeof(kApiVersion))) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &kApiVersion, sizeof(kApiVersion));
  if (size_out != nullptr) *size_out = sizeof(kApiVersion);
  return CL_SUCCESS;
}

// A process can hold two loaders, as with pyopencl and OpenCV. Either one's table reaches every driver.
cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* given, cl_uint* entries_out,
                   const cl_icd_dispatch** calls) {
  static std::once_flag once;
  std::call_once(once, [&] { quietly([&] { start(*given, entries); }); });
  *entries_out = std::min(entries, kEntries);
  *calls = &watched;
  return CL_SUCCESS;
}

// The loader in pyopencl's wheel ignores a layer that lacks these two.
cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* given, cl_uint* entries_out,
                                 const cl_icd_dispatch** calls, const void* /*properties*/) {
  return clInitLayer(entries, given, entries_out, calls);
}

cl_int clDeinitLayer() { return CL_SUCCESS; }
}

// The commands other than launches. All have a wait list to pass on, and those that move data are timed.
#include <tuple>
#include <utility>

#include "capture/layer/events.hpp"
#include "capture/layer/habits.hpp"
#include "capture/layer/host_memory.hpp"
#include "capture/layer/spans.hpp"
#include "capture/layer/spool_files.hpp"
#include "capture/layer/timing.hpp"

namespace clwhy::capture {
namespace {

using Calls = cl_icd_dispatch;

// A call that blocks for less than this mostly waits, and one for more mostly moves data.
constexpr std::size_t kLargeTransfer = 256 << 10;

struct Movement {
  const char* name;
  Route route;  // an upload's or a download's is the pageable one
  std::size_t bytes = 0;
  cl_bool blocks = CL_FALSE;
  const void* host = nullptr;
  bool can_be_hashed = false;
  cl_mem mapped = nullptr;
};

std::size_t volume_of(const std::size_t* region) {
  return region != nullptr ? region[0] * region[1] * region[2] : 0;
}

std::size_t bytes_in_image(cl_mem image, const std::size_t* region) {
  return volume_of(region) * info<std::size_t>(next().clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

template <auto kOne, auto kOther>
constexpr bool kIsCall = std::is_same_v<std::integral_constant<decltype(kOne), kOne>,
                                        std::integral_constant<decltype(kOther), kOther>>;

template <auto kCall, class Arguments>
Movement movement_of(const Arguments& at) {
  using std::get;
  constexpr Route kUp = Route::upload_pageable;
  constexpr Route kDown = Route::download_pageable;
  constexpr Route kInside = Route::on_device;
  if constexpr (kIsCall<kCall, &Calls::clEnqueueWriteBuffer>) {
    const auto room = info<std::size_t>(next().clGetMemObjectInfo, get<1>(at), CL_MEM_SIZE);
    return {"write", kUp, get<4>(at), get<2>(at), get<5>(at), get<4>(at) <= room};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueReadBuffer>) {
    return {"read", kDown, get<4>(at), get<2>(at), get<5>(at)};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueWriteBufferRect>) {
    return {"write", kUp, volume_of(get<5>(at)), get<2>(at), get<10>(at)};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueReadBufferRect>) {
    return {"read", kDown, volume_of(get<5>(at)), get<2>(at), get<10>(at)};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueWriteImage>) {
    const std::size_t bytes = bytes_in_image(get<1>(at), get<4>(at));
    const auto room = info<std::size_t>(next().clGetMemObjectInfo, get<1>(at), CL_MEM_SIZE);
    return {"write", kUp, bytes, get<2>(at), get<7>(at), get<5>(at) == 0 && get<6>(at) == 0 && bytes <= room};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueReadImage>) {
    return {"read", kDown, bytes_in_image(get<1>(at), get<4>(at)), get<2>(at), get<7>(at)};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueMapBuffer>) {
    return {"map", Route::map, get<5>(at), get<2>(at), nullptr, false, get<1>(at)};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueMapImage>) {
    return {"map", Route::map, bytes_in_image(get<1>(at), get<5>(at)), get<2>(at)};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueSVMMap>) {
    return {"map", Route::map, get<4>(at), get<1>(at)};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueUnmapMemObject>) {
    forget_mapping(get<2>(at));
    return {"unmap", Route::map};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueSVMUnmap>) {
    return {"unmap", Route::map};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueSVMMemcpy>) {
    return {"copy", kInside, get<4>(at), get<1>(at)};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueCopyBuffer>) {
    return {"copy", kInside, get<5>(at)};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueCopyBufferRect>) {
    return {"copy", kInside, volume_of(get<5>(at))};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueCopyImage>) {
    return {"copy", kInside, bytes_in_image(get<1>(at), get<5>(at))};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueCopyImageToBuffer>) {
    return {"copy", kInside, bytes_in_image(get<1>(at), get<4>(at))};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueCopyBufferToImage>) {
    return {"copy", kInside, bytes_in_image(get<2>(at), get<5>(at))};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueFillBuffer>) {
    return {"fill", kInside, get<5>(at)};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueFillImage>) {
    return {"fill", kInside, bytes_in_image(get<1>(at), get<4>(at))};
  } else if constexpr (kIsCall<kCall, &Calls::clEnqueueSVMMemFill>) {
    return {"fill", kInside, get<4>(at)};
  } else {
    static_assert(kIsCall<kCall, &Calls::clEnqueueMigrateMemObjects>);
    return {"migrate", kInside};
  }
}

// Where a read that does not block is headed. What lies there now is not what a write would upload.
std::atomic<const void*> being_read_into = nullptr;

// Ahead of the call, since afterwards the program may free the data at any time.
TimedCommand command_for(const Movement& movement, cl_command_queue queue) {
  Route route = movement.route;
  const bool is_upload = route == Route::upload_pageable;
  if (movement.host != nullptr && is_pinned(movement.host))
    route = is_upload ? Route::upload_pinned : Route::download_pinned;
  if (movement.host != nullptr && !is_upload)
    being_read_into = movement.blocks != 0 ? nullptr : movement.host;
  const bool can_compare =
      movement.can_be_hashed && movement.host != nullptr && movement.host != being_read_into;
  return {.tally = &board().transfers,
          .activity = Activity::device_transfer,
          .name = movement.name,
          .route = &board().routes[static_cast<std::size_t>(route)],
          .is_repeated_upload = can_compare && note_upload(movement.host, movement.bytes),
          .bytes = movement.bytes,
          .queue = queue};
}

void count_transfer(const Movement& movement, const TimedCommand& command, cl_event* wanted) {
  const bool waits = movement.blocks != 0 && movement.bytes < kLargeTransfer;
  note_span(waits ? Activity::wait : Activity::host_transfer, movement.name, command.call_began,
            command.call_ended);
  if (command.event == nullptr) return;
  const OwnWork own;
  note_command(command.event);
  if (command.route != nullptr) {
    ++command.route->calls;
    command.route->bytes += movement.bytes;
  }
  time_command(command, wanted);
  if (movement.blocks != 0)
    note_wait(movement.route == Route::map               ? Wait::map
              : movement.route == Route::upload_pageable ? Wait::write
                                                         : Wait::read);
}

template <auto kCall, class Result, class... Arguments>
Result enqueue(Arguments... given) {
  return with_wait_list(next().*kCall, given...);
}

template <auto kCall, class Result, class... Arguments>
Result transfer(Arguments... given) {
  std::tuple arguments(given...);
  Movement movement{};
  TimedCommand command;
  quietly([&] {
    const OwnWork own;
    movement = movement_of<kCall>(arguments);
    // What a write waits for may still be making its data.
    movement.can_be_hashed &= std::get<const cl_event*>(arguments) == nullptr;
    if (is_capturing()) command = command_for(movement, std::get<0>(arguments));
  });
  cl_event* wanted = is_capturing() ? std::exchange(std::get<cl_event*>(arguments), &command.event) : nullptr;
  command.call_began = run_time();
  const Result result = std::apply(enqueue<kCall, Result, Arguments...>, arguments);
  command.call_ended = run_time();
  if constexpr (std::is_pointer_v<Result>) {
    if (result != nullptr && movement.mapped != nullptr)
      quietly([&] { note_mapping(movement.mapped, result, movement.bytes); });
  }
  count_transfer(movement, command, wanted);
  if (movement.blocks != 0) after_waiting(false);
  return result;
}

template <auto... kCalls>
void watch_transfers(cl_icd_dispatch& calls) {
  ((calls.*kCalls = transfer<kCalls>), ...);
}

template <auto... kCalls>
void watch_untimed(cl_icd_dispatch& calls) {
  ((calls.*kCalls = enqueue<kCalls>), ...);
}

}  // namespace

void watch_commands(cl_icd_dispatch& calls) {
  using All = cl_icd_dispatch;
  watch_transfers<&All::clEnqueueSVMMemcpy, &All::clEnqueueSVMMap, &All::clEnqueueReadBuffer,
                  &All::clEnqueueWriteBuffer, &All::clEnqueueReadBufferRect, &All::clEnqueueWriteBufferRect,
                  &All::clEnqueueReadImage, &All::clEnqueueWriteImage, &All::clEnqueueMapBuffer,
                  &All::clEnqueueMapImage, &All::clEnqueueCopyBuffer, &All::clEnqueueFillBuffer,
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

#include "capture/layer/habits.hpp"

#include <algorithm>

#include "capture/layer/kernels.hpp"
#include "capture/layer/objects.hpp"
#include "capture/layer/spans.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

std::atomic<cl_event> last_command = nullptr;
std::atomic<bool> has_launched_since_wait = false;
std::atomic<long> releases_not_made_up = 0;

// Of one thread.
struct LastLaunch {
  static constexpr std::size_t kMostBuffers = 16;

  cl_command_queue queue;
  std::uint64_t kernel;
  std::array<std::size_t, 3> global;
  std::array<cl_mem, kMostBuffers> buffers;
  int commands_since;  // with its own
};

thread_local LastLaunch last_launch;

LastLaunch described(cl_command_queue queue, cl_kernel kernel, std::uint64_t key,
                     const std::vector<std::size_t>& global) {
  LastLaunch launch{queue, key};
  std::ranges::copy(global, launch.global.begin());
  kernels().with(kernel, [&](const KernelState& state) {
    std::size_t count = 0;
    for (const GivenArgument& argument : state.arguments) {
      cl_mem buffer = memory_in(argument.record.bytes);
      if (buffer != nullptr && count < launch.buffers.size()) launch.buffers[count++] = buffer;
    }
  });
  return launch;
}

}  // namespace

void note_launch(cl_command_queue queue, cl_kernel kernel, std::uint64_t key,
                 const std::vector<std::size_t>& global) {
  static std::once_flag once;
  std::call_once(once, [&] {
    auto* device = info<cl_device_id>(next().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    board().device.set(text_info(next().clGetDeviceInfo, device, CL_DEVICE_NAME));
  });
  has_launched_since_wait = true;
  const LastLaunch before = std::exchange(last_launch, described(queue, kernel, key, global));
  const auto is_shared = [&](cl_mem buffer) {
    return buffer != nullptr && std::ranges::count(before.buffers, buffer) > 0;
  };
  if (before.commands_since != 1 || before.queue != queue || before.global != last_launch.global ||
      std::ranges::none_of(last_launch.buffers, is_shared))
    return;
  if (Link* link = board().links.at((31 * before.kernel + key / 2) | 1)) {
    link->first = before.kernel;
    link->second = key;
    ++link->count;
  }
}

void note_command(cl_event event) {
  last_command = event;
  board().last_command = run_time();
  last_launch.commands_since = std::min(last_launch.commands_since + 1, 2);
}

bool is_last_command(cl_event event) { return event == last_command; }

void note_wait(Wait kind) {
  if (!has_launched_since_wait.exchange(false)) return;
  Board& shared = board();
  ++shared.round_trips[static_cast<std::size_t>(kind)];
  std::uint64_t none = 0;
  shared.first_round_trip.compare_exchange_strong(none, shared.last_round_trip = run_time());
}

void note_allocation(std::size_t bytes) {
  board().last_command = run_time();
  ++board().allocations.calls;
  board().allocations.bytes += bytes;
  long released = releases_not_made_up;
  while (released > 0 && !releases_not_made_up.compare_exchange_weak(released, released - 1)) continue;
  if (released == 0) return;
  ++board().reallocations.calls;
  board().reallocations.bytes += bytes;
}

void note_release() { ++releases_not_made_up; }

}  // namespace clwhy::capture

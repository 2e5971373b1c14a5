#include "capture/calibration.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "run/programs.hpp"
#include "run/worker.hpp"
#include "support/stopwatch.hpp"

namespace clwhy::capture {
namespace {

constexpr int kCalibrationRounds = 7;
constexpr int kLaunchesInRound = 200;
constexpr std::size_t kMostCalibrationBytes = 32 << 20;

// Generous guesses, which only decide whether to measure.
constexpr double kMostTimingCost = 20e-6;
constexpr double kMostAllocationCost = 500e-6;
constexpr double kSlowestFirstTouch = 1e9;  // bytes per second
constexpr std::size_t kFewCalls = 10;

// The shortest time of each, over rounds in which they take turns.
std::pair<double, double> best_of(const std::function<void()>& one, const std::function<void()>& other) {
  std::pair best{HUGE_VAL, HUGE_VAL};
  for (int round = 0; round < kCalibrationRounds; ++round) {
    for (const auto& [work, shortest] : {std::tie(one, best.first), std::tie(other, best.second)}) {
      const Stopwatch spent;
      work();
      shortest = std::min(shortest, spent.seconds());
    }
  }
  return best;
}

// Per launch: what an event on a profiling queue adds to the program's own way, when the host runs ahead and
// when it waits for each, and how far an empty kernel's event time exceeds that way's whole time.
std::array<double, 3> timing_costs(const Device& device, const Profile& profile) {
  cl::Kernel kernel(build_program(device, "kernel void idle(int unused) {}", "").program, "idle");
  kernel.setArg(0, 0);
  const cl::CommandQueue own(device.context, device.handle,
                             profile.asks_for_profiling ? CL_QUEUE_PROFILING_ENABLE : 0);
  const cl::CommandQueue timed(device.context, device.handle, CL_QUEUE_PROFILING_ENABLE);
  std::vector<cl::Event> events;  // released after the timing, as the layer does
  const auto launch_all = [&](const cl::CommandQueue& queue, bool keeps_events, bool waits) {
    for (int launch = 0; launch < kLaunchesInRound; ++launch) {
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1, nullptr,
                                 keeps_events ? &events.emplace_back() : nullptr);
      if (waits) queue.finish();
    }
    queue.finish();
  };
  std::array<double, 3> costs{};
  for (const bool waits : {true, false}) {
    const auto [plain, with_timing] = best_of([&] { launch_all(own, profile.asks_for_events, waits); },
                                              [&] { launch_all(timed, true, waits); });
    costs.at(waits ? 1 : 0) = std::max(with_timing - plain, 0.0) / kLaunchesInRound;
    const cl::Event& last = events.back();
    const auto shown = last.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                       last.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    costs[2] = std::max(1e-9 * static_cast<double>(shown) - plain / kLaunchesInRound, 0.0);
  }
  return costs;
}

// In the direction that the program's pageable bytes mostly take.
double pinned_speedup(const Device& device, std::size_t bytes, bool uploads) {
  const cl::Buffer on_device(device.context, CL_MEM_READ_WRITE, bytes);
  const cl::Buffer staging(device.context, CL_MEM_ALLOC_HOST_PTR, bytes);
  void* pinned = device.queue.enqueueMapBuffer(staging, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  std::vector<char> pageable(bytes, 1);
  const auto move = [&](void* host) {
    uploads ? device.queue.enqueueWriteBuffer(on_device, CL_TRUE, 0, bytes, host)
            : device.queue.enqueueReadBuffer(on_device, CL_TRUE, 0, bytes, host);
    device.queue.finish();
  };
  const auto [slow, fast] = best_of([&] { move(pageable.data()); }, [&] { move(pinned); });
  return slow / fast;
}

// Drivers put off most of an allocation until the buffer's first use.
double fresh_buffer_seconds(const Device& device, std::size_t bytes) {
  const auto fill = [&](const cl::Buffer& buffer) {
    device.queue.enqueueFillBuffer(buffer, cl_uint{0}, 0, bytes);
    device.queue.finish();
  };
  const cl::Buffer kept(device.context, CL_MEM_READ_WRITE, bytes);
  const auto [fresh, reused] =
      best_of([&] { fill(cl::Buffer(device.context, CL_MEM_READ_WRITE, bytes)); }, [&] { fill(kept); });
  return std::max(fresh - reused, 0.0);
}

std::size_t typical_bytes(const Moved& moved, std::size_t most) {
  return std::clamp<std::size_t>(moved.bytes / moved.calls / 4 * 4, 4, most);
}

}  // namespace

void calibrate(Profile& profile, watchdog::Limits limits) {
  Account& account = profile.account;
  const auto launches = static_cast<double>(profile.launches());
  const double commands = launches + static_cast<double>(profile.transfers.calls);
  const Moved& churn = account.reallocations;
  const bool needs_timing = commands > kLaunchesInRound / 2.0 && account.matters(commands * kMostTimingCost);
  const bool needs_pinned = account.pageable().calls > 0 && account.matters(account.seconds.transfers);
  const bool needs_allocation =
      churn.calls >= kFewCalls && account.matters(static_cast<double>(churn.calls) * kMostAllocationCost +
                                                  static_cast<double>(churn.bytes) / kSlowestFirstTouch);
  if (profile.device.empty() || !(needs_timing || needs_pinned || needs_allocation)) return;

  const auto measure = [&](const Message&, const Worker::Listener&) {
    const watchdog::Deadline deadline(watchdog::Scope::launch);
    const Device device(find_device(profile.device, false));
    const std::size_t most = std::min(8 * kMostCalibrationBytes, device.info.largest_buffer / 16 * 4);
    const bool uploads = 2 * account.route(Route::download_pageable).bytes < account.pageable().bytes;
    const bool is_shared = device.info.shares_host_memory;
    return Message{
        {"is_shared", is_shared},
        {"timing", needs_timing ? timing_costs(device, profile) : std::array<double, 3>{}},
        {"pinned",
         needs_pinned && !is_shared
             ? pinned_speedup(device, typical_bytes(account.pageable(), kMostCalibrationBytes), uploads)
             : 1},
        {"fresh", needs_allocation ? fresh_buffer_seconds(device, typical_bytes(churn, most)) : 0}};
  };
  try {
    const Message found = Worker(limits, measure).ask({});
    profile.calibration = {found["is_shared"], found["pinned"], found["fresh"]};
    const auto [running_ahead, waiting, in_kernel] = found["timing"].get<std::array<double, 3>>();
    const auto trips = static_cast<double>(account.all_round_trips());
    account.leave_out(trips * waiting + std::max(commands - trips, 0.0) * running_ahead,
                      launches * in_kernel);
  } catch (const std::runtime_error&) {
    return;
  }
}

}  // namespace clwhy::capture

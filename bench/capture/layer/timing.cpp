// It polls, since callbacks can come late or never when a program ends, and wake another thread each time.
#include "capture/layer/timing.hpp"

#include <deque>
#include <utility>
#include <vector>

#include "capture/layer/background.hpp"
#include "capture/layer/spans.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

// So many are all looked at. Of more, only the oldest are, until their number has doubled.
constexpr std::size_t kFew = 8;

constexpr std::chrono::milliseconds kPollingPatience{200};

std::atomic<bool> has_callbacks = false;

std::int64_t stamp_of(cl_event event, cl_profiling_info what) {
  return info<std::int64_t>(next().clGetEventProfilingInfo, event, what);
}

// Turns a device's timestamps into the run's time. A command is queued during the call that enqueues it. The
// offset moves only as far as that demands, so commands that follow each other do not come to overlap.
class DeviceClocks {
 public:
  std::uint64_t start_of(const TimedCommand& command) {
    const std::int64_t start = stamp_of(command.event, CL_PROFILING_COMMAND_START);
    std::int64_t queued = stamp_of(command.event, CL_PROFILING_COMMAND_QUEUED);
    if (queued <= 0 || queued > start) queued = start;
    const std::int64_t earliest = static_cast<std::int64_t>(command.call_began) - queued;
    if (offsets_.size() > kMostQueues) offsets_.clear();
    std::int64_t& offset = offsets_.try_emplace(command.queue, earliest).first->second;
    offset = std::clamp(offset, earliest, static_cast<std::int64_t>(command.call_ended) - queued);
    return start + offset;
  }

 private:
  static constexpr std::size_t kMostQueues = 256;

  std::unordered_map<cl_command_queue, std::int64_t> offsets_;
};

void add_to_account(const TimedCommand& command, std::uint64_t start, std::uint64_t time) {
  Board& shared = board();
  const std::uint64_t marked = shared.timeline.mark(command.activity, start, start + time);
  if (command.activity == Activity::kernel) shared.kernel_marks += marked;
  if (command.is_first_launch) shared.timeline.mark(Activity::first_launch, command.call_began, start);
  if (command.route != nullptr) command.route->nanoseconds += time;
  if (command.is_repeated_upload) shared.repeated_uploads.nanoseconds += time;
  trace({.begin = start,
         .end = start + time,
         .lane = reinterpret_cast<std::uintptr_t>(command.queue),
         .kernel = command.kernel,
         .bytes = command.bytes,
         .activity = command.activity,
         .is_on_device = true},
        command.name);
}

// Returns whether it has ended, and so has been counted and released.
bool count_if_ended(const TimedCommand& command, DeviceClocks& clocks) {
  if (status_of(command.event) > CL_COMPLETE) return false;
  if (const std::optional<std::uint64_t> time = nanoseconds_of(command.event)) {
    if (command.tally != nullptr) command.tally->add_time(*time);
    if (command.shape != nullptr) command.shape->add_time(command.launch, *time);
    if (is_capturing()) add_to_account(command, clocks.start_of(command), *time);
  }
  next().clReleaseEvent(command.event);
  return true;
}

class InFlight {
 public:
  void add(const TimedCommand& command) {
    {
      const std::lock_guard lock(arriving_);
      arrived_.push_back(command);
    }
    background_.note_work();
  }

  void collect(bool looks_at_all) {
    if (has_callbacks && !background_.is_stopped()) {
      background_.catch_up_now_and_then();
    } else {
      poll(looks_at_all);
    }
  }

  void stop() { background_.stop(); }

 private:
  // A driver has one lock for a queue, so this can hold up the program's own calls.
  bool poll_beside(bool looks_at_all) {
    const std::uint64_t began = run_time();
    const bool has_more = poll(looks_at_all);
    if (is_capturing()) board().timeline.mark(Activity::background, began, run_time());
    return has_more;
  }

  // Returns whether any are left.
  bool poll(bool looks_at_all) {
    const std::unique_lock lock(polling_, kPollingPatience);
    if (!lock) return true;
    {
      const std::lock_guard arrivals(arriving_);
      running_.insert(running_.end(), arrived_.begin(), arrived_.end());
      arrived_.clear();
    }
    const auto is_counted = [&](const TimedCommand& command) {
      const bool has_ended = count_if_ended(command, clocks_);
      background_.note_progress();
      return has_ended;
    };
    if (looks_at_all || running_.size() <= kFew || running_.size() >= 2 * left_over_) {
      std::erase_if(running_, is_counted);
      left_over_ = running_.size();
    } else {
      while (!running_.empty() && is_counted(running_.front())) running_.pop_front();
    }
    return !running_.empty();
  }

  std::mutex arriving_;
  std::vector<TimedCommand> arrived_;
  std::timed_mutex polling_;  // held across calls of the driver, so no enqueue takes it
  std::deque<TimedCommand> running_;
  std::size_t left_over_ = 0;
  DeviceClocks clocks_;
  Background background_{[this](bool is_awaited) { return poll_beside(is_awaited); }, kPollingPatience};
};

}  // namespace

std::optional<std::uint64_t> nanoseconds_of(cl_event event) {
  const auto start = info<cl_ulong>(next().clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
  const auto end = info<cl_ulong>(next().clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
  return start > 0 && end >= start ? std::optional(end - start) : std::nullopt;
}

void time_command(TimedCommand command, cl_event* wanted) noexcept {
  if (command.call_ended == 0) command.call_ended = run_time();
  if (wanted != nullptr) {
    next().clRetainEvent(*wanted = command.event);
    ++board().commands_with_event;
  }
  if (command.tally != nullptr) ++command.tally->calls;
  quietly([&] { of_this_process<InFlight>().add(command); });
}

void collect_times(bool looks_at_all) { of_this_process<InFlight>().collect(looks_at_all); }

void note_callback() { has_callbacks = true; }

}  // namespace clwhy::capture

// It polls, since callbacks can come late or never when a program ends, and wake another thread each time.
#include "capture/layer/timing.hpp"

#include <unistd.h>

#include <deque>

namespace clwhy::capture {
namespace {

// So many are all looked at. Of more, only the oldest are, until their number has doubled.
constexpr std::size_t kFew = 8;

struct Command {
  cl_event event = nullptr;
  std::array<Tally*, 2> tallies{};

  [[nodiscard]] bool has_ended() const {
    return info<cl_int>(next().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
  }
};

class InFlight {
 public:
  InFlight() {
    std::atexit([] { lasting<InFlight>().collect(true); });
  }  // ahead of the driver's own

  void add(Command command) {
    const std::lock_guard lock(mutex_);
    commands_.push_back(command);
  }

  void collect(bool looks_at_all) noexcept {
    if (looks_at_all && getpid() != owner_) return;  // drivers do not survive a fork
    quietly([&] {
      // Outside the lock, since releasing an event can call the program back.
      for (const Command& command : take_ended(looks_at_all)) {
        const std::optional<std::uint64_t> time = nanoseconds_of(command.event);
        for (Tally* tally : command.tallies) {
          if (time && tally != nullptr) tally->add_time(*time);
        }
        next().clReleaseEvent(command.event);
      }
    });
  }

 private:
  std::vector<Command> take_ended(bool looks_at_all) {
    const std::lock_guard lock(mutex_);
    std::vector<Command> ended;
    if (looks_at_all || commands_.size() <= kFew || commands_.size() >= 2 * left_over_) {
      std::deque<Command> running;
      for (const Command& command : commands_)
        command.has_ended() ? ended.push_back(command) : running.push_back(command);
      commands_.swap(running);
      left_over_ = commands_.size();
      return ended;
    }
    for (; !commands_.empty() && commands_.front().has_ended(); commands_.pop_front())
      ended.push_back(commands_.front());
    return ended;
  }

  std::mutex mutex_;
  std::deque<Command> commands_;
  std::size_t left_over_ = 0;
  pid_t owner_ = getpid();
};

// A process can end with _exit or a signal, so each wait is a time to collect.
template <auto kCall, bool kLooksAtAll, class... Arguments>
cl_int then_collect(Arguments... arguments) {
  const cl_int error = (next().*kCall)(arguments...);
  lasting<InFlight>().collect(kLooksAtAll);
  return error;
}

}  // namespace

std::optional<std::uint64_t> nanoseconds_of(cl_event event) {
  const auto start = info<cl_ulong>(next().clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
  const auto end = info<cl_ulong>(next().clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
  return start > 0 && end >= start ? std::optional(end - start) : std::nullopt;
}

void time_command(cl_event event, cl_event* wanted, Tally* tally, Tally* second) noexcept {
  if (wanted != nullptr) next().clRetainEvent(*wanted = event);
  if (tally != nullptr) ++tally->calls;
  quietly([&] { lasting<InFlight>().add({event, {tally, second}}); });
  lasting<InFlight>().collect(false);
}

void watch_waits(cl_icd_dispatch& calls) {
  calls.clFinish = then_collect<&cl_icd_dispatch::clFinish, true>;
  calls.clWaitForEvents = then_collect<&cl_icd_dispatch::clWaitForEvents, false>;
  calls.clReleaseCommandQueue = then_collect<&cl_icd_dispatch::clReleaseCommandQueue, false>;
}

}  // namespace clwhy::capture

// Adds the times of commands to their tallies and to the timeline once they have ended.
#pragma once

#include "capture/board.hpp"
#include "capture/layer/layer.hpp"

namespace clwhy::capture {

struct TimedCommand {
  cl_event event = nullptr;
  Tally* tally = nullptr;
  Shape* shape = nullptr;
  std::uint64_t launch = 0;  // its number in that shape

  // For the account.
  Activity activity = Activity::kernel;
  const char* name = "";
  std::uint64_t kernel = 0;  // its key
  bool is_first_launch = false;
  Amount* route = nullptr;
  bool is_repeated_upload = false;
  std::uint64_t bytes = 0;
  cl_command_queue queue = nullptr;
  std::uint64_t call_began = 0;  // the call that enqueued it, in the run's time
  std::uint64_t call_ended = 0;
};

// Takes over one reference to the event, and hands another to the program if it wants one.
void time_command(TimedCommand command, cl_event* wanted) noexcept;

// Only where waiting is allowed. A process can end with _exit or a signal, so each wait is a time to collect.
void collect_times(bool looks_at_all);

// To ask about an event, or release it, can wait for a callback or run one, and the callback may want a lock
// that the calling thread holds. So once the program has one, only the layer's own thread collects.
void note_callback();

// Of a command that has ended; nothing if the driver keeps no times.
std::optional<std::uint64_t> nanoseconds_of(cl_event event);

}  // namespace clwhy::capture

// Adds the times of commands to their tallies once they have ended.
#pragma once

#include "capture/board.hpp"
#include "capture/layer/layer.hpp"

namespace clwhy::capture {

struct TimedCommand {
  cl_event event = nullptr;
  Tally* tally = nullptr;
  Shape* shape = nullptr;
  std::uint64_t launch = 0;  // its number in that shape
};

// Takes over one reference to the event, and hands another to the program if it wants one.
void time_command(const TimedCommand& command, cl_event* wanted) noexcept;

// Only where waiting is allowed. A process can end with _exit or a signal, so each wait is a time to collect.
void collect_times(bool looks_at_all);

// To ask about an event, or release it, can wait for a callback or run one, and the callback may want a lock
// that the calling thread holds. So once the program has one, only the layer's own thread collects.
void note_callback();

// Of a command that has ended; nothing if the driver keeps no times.
std::optional<std::uint64_t> nanoseconds_of(cl_event event);

}  // namespace clwhy::capture

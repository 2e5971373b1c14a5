// Adds the times of commands to their tallies once they have ended.
#pragma once

#include "capture/layer/layer.hpp"
#include "capture/spool.hpp"

namespace clwhy::capture {

// Takes over one reference to the event, and hands another to the program if it wants one.
void time_command(cl_event event, cl_event* wanted, Tally* tally, Tally* second = nullptr) noexcept;

// Of a command that has ended; nothing if the driver keeps no times.
std::optional<std::uint64_t> nanoseconds_of(cl_event event);

}  // namespace clwhy::capture

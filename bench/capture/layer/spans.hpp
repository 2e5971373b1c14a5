// Puts the host's time on the timeline, and in the trace.
#pragma once

#include "capture/board.hpp"

namespace clwhy::capture {

// Nanoseconds since the first call of any of the program's processes.
std::uint64_t run_time();

// Adds the name and the process, if a trace is wanted.
void trace(TraceEvent event, const char* name);

// Of the calling thread. One without a name is left out of the trace.
void note_span(Activity activity, const char* name, std::uint64_t begin, std::uint64_t end) noexcept;

class Span {
 public:
  Span(Activity activity, const char* name) : activity_(activity), name_(name) {}
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() { note_span(activity_, name_, begin_, run_time()); }

 private:
  Activity activity_;
  const char* name_;
  std::uint64_t begin_ = run_time();
};

// What the layer does in one of the program's threads, and the account leaves out.
struct OwnWork : Span {
  OwnWork() : Span(Activity::capture, "capture's own work") {}
};

}  // namespace clwhy::capture

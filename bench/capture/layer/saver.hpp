// Writes snapshots to the spool once the device has made their copies, and deletes the takes that are
// outdone.
#pragma once

#include "capture/layer/schedule.hpp"
#include "capture/layer/snapshot.hpp"

namespace clwhy::capture {

struct PendingTake {
  std::uint64_t shape_key = 0;
  Schedule schedule;
  Snapshot snapshot;
  bool may_use_all_room = false;  // it is the first of its kernel, or of a much larger size
  bool has_failed = false;
  Event launched;
};

// Whether the take fits beside those in flight. Throws the reason if a limit rules it out.
bool has_room_for(const PendingTake& take);

// Each take that has begun must get here, also one that has failed, since copies may be under way.
void save_when_ended(PendingTake take);

// Only where waiting is allowed. A process can end with _exit or a signal as soon as it has its results.
void await_saving();

}  // namespace clwhy::capture

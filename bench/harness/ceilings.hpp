#pragma once

#include "harness/session.hpp"
#include "harness/timer.hpp"

namespace clwhy {

// What the device can do at best, measured in this process before any case.
struct Ceilings {
  double copy = 0;  // bytes a second, from and to memory
  double read = 0;
  double write = 0;
  double flops = 0;
  double launch_seconds = 0;
  double cache_bytes = 0;  // the largest footprint that reads clearly faster than memory; 0 if none does
  double cache_read = 0;
  Clock clock = Clock::events;  // the host's, where the driver's events contradict it

  [[nodiscard]] double bandwidth(Traffic traffic) const {
    return traffic == Traffic::read ? read : traffic == Traffic::write ? write : copy;
  }
};

Ceilings measure_ceilings(Session& session, Settings settings);

// A function that pushes everything else out of the device's caches and the host's.
std::function<void()> make_cache_flush(Session& session, const Settings& settings);

}  // namespace clwhy

// Whether a driver's event times can be believed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace clwhy {

enum class Clock { events, host };

// What the start of the run found out about timing on this device.
struct Clocks {
  Clock trusted = Clock::events;
  double round_trip = 300e-6;  // the host's time for one empty launch and the wait for it
  double launch_gap = 100e-6;  // the same for each of many, back to back
};

// The seconds of one run by both clocks.
struct Reading {
  double events = 0;
  double host = 0;
};

// `overhead` is what the host's clock may add.
bool clocks_agree(Reading reading, double overhead);

// Finds the step in which a clock's timestamps advance.
class TickFinder {
 public:
  void add(std::optional<std::uint64_t> start_ns, double seconds);

  // Whether times of this length would be rounded by enough to sway a verdict.
  [[nodiscard]] bool is_coarse_for(double seconds) const;

 private:
  std::optional<std::uint64_t> first_start_;
  std::uint64_t tick_ns_ = 0;
  std::size_t readings_ = 0;
};

}  // namespace clwhy

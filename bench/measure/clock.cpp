#include "measure/clock.hpp"

#include <cmath>
#include <numeric>

namespace clwhy {

bool clocks_agree(Reading reading, double overhead) {
  return reading.events > 0 && reading.events <= 1.1 * reading.host &&
         reading.host <= 1.3 * reading.events + overhead;
}

void TickFinder::add(std::optional<std::uint64_t> start_ns, double seconds) {
  if (!start_ns) return;
  if (!first_start_) first_start_ = start_ns;
  const auto duration_ns = static_cast<std::uint64_t>(std::llround(seconds * 1e9));
  tick_ns_ = std::gcd(tick_ns_, std::gcd(*start_ns - *first_start_, duration_ns));
  ++readings_;
}

bool TickFinder::is_coarse_for(double seconds) const {
  // Many GPUs tick in microseconds. That is still finer than what the host adds to a short launch.
  constexpr double kFineTick = 2e-6;
  const double tick = 1e-9 * static_cast<double>(tick_ns_);
  return readings_ > 1 && tick > kFineTick && tick > 0.02 * seconds;
}

}  // namespace clwhy

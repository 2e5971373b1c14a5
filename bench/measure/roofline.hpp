// Holds a case's time against the device's ceilings.
#pragma once

#include "measure/ceilings.hpp"

namespace clwhy {

struct Conditions {
  DeviceInfo device;
  Ceilings ceilings;
  bool cold = false;
};

enum class Bound {
  launch,
  memory,
  arithmetic,
  below_memory,
  below_arithmetic,
  unknown,
  impossible,
  off_the_roofline,
  on_the_host
};

enum class Residency { irrelevant, in_cache, partly_cached, not_cached, cold };

// A ceiling that a case seems to beat.
struct Excess {
  bool is_arithmetic = false;
  std::size_t footprint = 0;  // at which to measure the bandwidth again
};

// The same ceiling, measured again in turns with the case.
struct SecondLook {
  Excess excess;
  double rate = 0;
  double seconds = 0;  // of the case
};

struct Placement {
  Bound bound = Bound::unknown;
  Residency residency = Residency::irrelevant;
  std::optional<double>
      percent;  // of the nearer limit, unless that is the memory's and a cache serves the data
  bool lacks_ceiling = false;
  bool beats_arithmetic = false;  // which ceilings an impossible row is above
  bool beats_bandwidth = false;
};

double useful_bytes(const Case& variant);
Traffic traffic_of(const Case& variant);

std::optional<Excess> excess_of(const Case& variant, double seconds, const Conditions& conditions);

Placement place_on_roofline(const Case& variant, double seconds, Clock clock, const Conditions& conditions,
                            const std::optional<SecondLook>& look);

}  // namespace clwhy

// The cases that measure what the device can do at best. The harness derives its ceilings from them,
// and fixtures list them as yardsticks.
#pragma once

#include "harness/case.hpp"
#include "harness/settings.hpp"

namespace clwhy {

// The fastest vector copy of `bytes`, any number of them, `passes` times over in one launch.
Case copy_probe(const Settings& settings, std::string name, std::size_t bytes, std::size_t passes = 1);

// Touches `footprint` bytes, a multiple of 128 KiB, often enough that a launch outlasts its overhead.
Case bandwidth_probe(const Settings& settings, Traffic traffic, std::size_t footprint);

// A footprint that no cache holds, as far as the device has room.
std::size_t memory_footprint(const DeviceInfo& device);

Case fma_probe(const Settings& settings);
Case launch_probe();

}  // namespace clwhy

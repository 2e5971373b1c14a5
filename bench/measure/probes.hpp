// The cases that measure what the device can do at best. The harness derives its ceilings from them,
// and fixtures list them as yardsticks.
#pragma once

#include "describe/case.hpp"
#include "describe/setup.hpp"

namespace clwhy {

// The fastest vector copy of `bytes`, any number of them, `passes` times over in one launch.
Case copy_probe(const Setup& setup, Name name, std::size_t bytes, std::size_t passes = 1);

// Touches `footprint` bytes, a multiple of 128 KiB, often enough that a launch outlasts its overhead.
Case bandwidth_probe(const Setup& setup, Traffic traffic, std::size_t footprint);

// A footprint that no cache holds, as far as the device has room.
std::size_t memory_footprint(const DeviceInfo& device);

Case fma_probe(const Setup& setup);
Case launch_probe();

}  // namespace clwhy

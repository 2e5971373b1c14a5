// The shapes of work-groups that are worth timing.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

std::vector<Sides> usual_shapes(std::size_t dimensions, bool on_cpu);

// The nearest shape that divides the launch.
std::optional<Sides> fitted(Sides shape, const Sides& launched, const DeviceInfo& device);

// The step that launches the kernel in such groups, with the cause that it would fix.
Step regrouping(const Sides& shape, const Workpiece& piece);

// Halved along its longest side until the device takes it.
Sides within_limits(Sides shape, const DeviceInfo& device);

}  // namespace clwhy::why

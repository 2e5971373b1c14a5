#pragma once

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/probes/plan.hpp"

namespace clwhy::why {

// Throws Unsupported if its address cannot be changed.
void require_movable(const Access& access, const Planner& planner);

// What becomes false when it is.
void falsify(const Access& access, Falsified& falsified);

}  // namespace clwhy::why

#pragma once

#include "diagnose/why/probes/plan.hpp"

namespace clwhy::why {

// Those that use only a part of each sector, or on a CPU of each cache line, that they touch.
std::vector<const Access*> wasteful_accesses(const Planner& planner);

fact::BufferAccess facts_of(const Access& access);

// Throws Unsupported if its address cannot be changed.
void require_movable(const Access& access, const Planner& planner);

// What becomes false when it is.
void falsify(const Access& access, Falsified& falsified);

}  // namespace clwhy::why

// A what-if for strided accesses that needs no scaffolding, so that a CPU's compiler can still vectorise it.
#pragma once

#include "diagnose/why/analysis/effects.hpp"
#include "diagnose/why/probes/plan.hpp"

namespace clwhy::why {

// Each field that the accesses reach becomes an array of its own, indexed by the work-item. Nothing unless
// each work-item makes each of them once, at an address that is cheap to compute.
std::optional<Change> in_planes(const Accesses& accesses, const Planner& planner);

}  // namespace clwhy::why

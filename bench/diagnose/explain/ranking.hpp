// Ranks the faults of a case by the time that fixing each would save.
#pragma once

#include "diagnose/explain/costs.hpp"
#include "diagnose/explain/explanation.hpp"

namespace clwhy {

// The least estimated gain of a major finding. Smaller ones are within the model's error.
constexpr double kMajorSpeedup = 1.25;

// Adds the findings, the time, the bound and what is unknown.
void conclude(Explanation& explanation, const Model& model, const Costs& costs);

}  // namespace clwhy

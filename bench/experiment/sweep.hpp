// The points at which an experiment runs.
#pragma once

#include "describe/case.hpp"
#include "experiment/experiment.hpp"

namespace clwhy {

// For each of the experiment's variables, the position of its value in its list.
using SweepPoint = std::vector<std::size_t>;

// The last variable varies fastest. Those named in `tuned` stay at their first value.
std::vector<SweepPoint> points_of(const Experiment& experiment, const std::vector<Parameter>& tuned = {});

Bindings scope_at(const Experiment& experiment, const SweepPoint& point);

// The values that are swept, or those that are not; never those that tuning picks.
std::vector<Param> params_at(const Experiment& experiment, const SweepPoint& point,
                             const std::vector<Parameter>& tuned, bool swept);

SweepPoint with_choice(const Experiment& experiment, SweepPoint point, const Choice& choice);

// The lists of [defines] that hold whole numbers, none negative, and that leave the problem as it is.
std::vector<Parameter> tunable_defines(const Experiment& experiment);

}  // namespace clwhy

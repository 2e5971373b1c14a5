// The points at which an experiment runs.
#pragma once

#include "describe/case.hpp"
#include "experiment/experiment.hpp"

namespace clwhy {

// For each of the experiment's variables, the position of its value in its list.
using Point = std::vector<std::size_t>;

// The last variable varies fastest. Those named in `tuned` stay at their first value.
std::vector<Point> points_of(const Experiment& experiment, const std::vector<Parameter>& tuned = {});

Scope scope_at(const Experiment& experiment, const Point& point);

// The values that are swept, or those that are not; never those that tuning picks.
std::vector<Param> params_at(const Experiment& experiment, const Point& point,
                             const std::vector<Parameter>& tuned, bool swept);

Point with_choice(const Experiment& experiment, Point point, const Choice& choice);

// The lists of [defines] that hold whole numbers, none negative, and that leave the problem as it is.
std::vector<Parameter> tunable_defines(const Experiment& experiment);

}  // namespace clwhy

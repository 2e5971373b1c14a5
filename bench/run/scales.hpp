// The sizes that a tolerance for rounding is measured against. A buffer of vectors or structs holds several
// quantities side by side, so each of its lanes has a scale of its own.
#pragma once

#include <array>

#include "describe/element.hpp"
#include "run/padding.hpp"

namespace clwhy {

struct LaneScale {
  double size = 0;
  bool may_hold_integers = false;  // a struct's int member, which a buffer of floats shows as denormals
  double size_among_zeros = 0;     // in a sparse buffer, for the values that are not zero
};

// Element i has the scale at i % size().
using LaneScales = std::vector<LaneScale>;

struct TypedValues {
  std::span<std::byte> bytes;
  Element element;
};

// One scale for all of the values.
LaneScales common_scale(const TypedValues& values);

// `declared_lanes` is what the kernel's parameter points to, in elements. The values can show a longer
// period, as they do where a kernel stores vectors through a pointer to scalars.
LaneScales lane_scales(const TypedValues& values, std::size_t declared_lanes, const Padding& padding);

// Whether a lane is so much smaller than another that it could be what remains of a cancellation.
bool has_small_lane(const LaneScales& scales);

// A lane that cancels is only as exact as the values that it came from. Over three runs whose inputs are
// nudged by 0, 1 and 2 steps, a true value moves along a straight line, and a rounding error jumps about. The
// lane's scale grows with those jumps, up to the scale of the largest lane.
using NudgedRuns = std::array<std::vector<std::byte>, 3>;
void allow_for_cancellation(LaneScales& scales, NudgedRuns runs, const Element& element);

// Shrinks each float that is no whole number, since those may be indices. A step changes the lower half of
// its digits, so later roundings fall differently, while a curve bends by no more than one rounding.
void nudge(const TypedValues& values, std::size_t steps);

// Such a value is what a small int member of a struct looks like.
bool is_zero_or_denormal(double value, const Element& element);

}  // namespace clwhy

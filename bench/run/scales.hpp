// The sizes that a tolerance for rounding is measured against. A buffer of vectors or structs holds several
// quantities side by side, so each of its lanes has a scale of its own.
#pragma once

#include "describe/element.hpp"
#include "run/padding.hpp"

namespace clwhy {

struct LaneScale {
  double size = 0;
  bool may_hold_integers = false;  // a struct's int member, which a buffer of floats shows as denormals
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

// A lane that cancels is only as exact as the values that it came from. Its scale grows by how far it moves
// between two runs whose inputs differ by one rounding, up to the scale of the largest lane.
void allow_for_cancellation(LaneScales& scales, const TypedValues& values, std::span<std::byte> after_nudge);

// Moves each float that is no whole number to its neighbour towards zero. Whole numbers may be indices.
void nudge(const TypedValues& values);

// Such a value is what a small int member of a struct looks like.
bool is_zero_or_denormal(double value, const Element& element);

}  // namespace clwhy

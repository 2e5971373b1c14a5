#include "diagnose/why/transforms/group_shapes.hpp"

#include <algorithm>

#include "diagnose/why/analysis/traffic.hpp"

namespace clwhy::why {
namespace {

// The largest up to `wanted`. Whole warps come first, while they give more than half of it.
std::size_t dividing_side(std::size_t wanted, std::size_t launched, std::size_t lanes) {
  for (std::size_t side = wanted / lanes * lanes; 2 * side > wanted; side -= lanes) {
    if (launched % side == 0) return side;
  }
  while (launched % wanted != 0) --wanted;
  return wanted;
}

}  // namespace

std::vector<Sides> usual_shapes(std::size_t dimensions, bool on_cpu) {
  if (dimensions == 1)
    return on_cpu ? std::vector<Sides>{{16}, {256}, {2048}}
                  : std::vector<Sides>{{64}, {128}, {256}, {512}, {1024}};
  if (dimensions == 2 && on_cpu) return {{256, 1}, {64, 4}, {16, 16}, {8, 64}};
  if (dimensions == 2)
    return {{256, 1}, {128, 2}, {64, 4}, {32, 4},  {32, 8}, {32, 16},
            {16, 16}, {8, 32},  {4, 64}, {2, 128}, {1, 256}};
  if (on_cpu) return {{256, 1, 1}, {16, 4, 4}};
  return {{256, 1, 1}, {64, 4, 1},  {32, 8, 1}, {32, 4, 2}, {8, 8, 4},
          {4, 64, 1},  {1, 256, 1}, {1, 8, 32}, {4, 1, 64}};
}

// What one side cannot take goes to the next.
std::optional<Sides> fitted(Sides shape, const Sides& launched, const DeviceInfo& device) {
  const std::size_t wanted = product(shape);
  for (std::size_t side = 0; side < shape.size(); ++side) {
    const std::size_t before = shape[side];
    shape[side] = dividing_side(before, launched[side], side == 0 && !device.is_cpu ? device.gauge.lanes : 1);
    if (side + 1 < shape.size()) shape[side + 1] *= before / shape[side];
  }
  const bool fits = product(shape) <= device.largest_group && 2 * product(shape) > wanted;
  return fits ? std::optional(shape) : std::nullopt;
}

Step regrouping(const Sides& shape, const Workpiece& piece) {
  const Focus& original = piece.original;
  const Launch& launch = piece.launch;
  fact::GroupShape facts{
      .kernel = original.launch().kernel, .from = launch.local, .to = shape, .on_cpu = original.on_cpu()};
  facts.is_below_a_warp =
      !original.on_cpu() && !launch.local.empty() && product(launch.local) < original.gauge().lanes;
  // In one dimension, neighbours stay neighbours whatever the group.
  const bool may_coalesce = launch.global.size() > 1 && piece.relaunch.kernel.empty();
  const Accesses wasteful = may_coalesce ? wasteful_accesses(original) : Accesses{};
  if (!facts.is_below_a_warp) facts.wasteful = facts_of(wasteful);
  return {facts.wasteful.empty() ? Cause::group_shape : Cause::uncoalesced,
          facts,
          original.places_of(wasteful.empty() ? Nodes{&original.kernel().function()} : nodes_of(wasteful)),
          {},
          shape};
}

Sides within_limits(Sides shape, const DeviceInfo& device) {
  while (product(shape) > device.largest_group) *std::ranges::max_element(shape) /= 2;
  return shape;
}

}  // namespace clwhy::why

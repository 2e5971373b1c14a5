// Another group shape, and swapped dimensions. Each runs exactly the work-items that ran before, or fewer of
// those that rounding added.
#include <algorithm>

#include "diagnose/why/probes/global_accesses.hpp"
#include "diagnose/why/probes/trace.hpp"
#include "diagnose/why/probes/work_items.hpp"

namespace clwhy::why {
namespace {

using Sides = std::vector<std::size_t>;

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

// The largest up to `wanted`. Whole warps come first, while they give more than half of it.
std::size_t dividing_side(std::size_t wanted, std::size_t launched, std::size_t lanes) {
  for (std::size_t side = wanted / lanes * lanes; 2 * side > wanted; side -= lanes) {
    if (launched % side == 0) return side;
  }
  while (launched % wanted != 0) --wanted;
  return wanted;
}

// The nearest shape that divides the launch. What one side cannot take goes to the next.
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

struct Waste {
  std::vector<fact::BufferAccess> accesses;
  Places places;
};

Waste waste_of(const Planner& planner) {
  std::vector<fact::BufferAccess> accesses;
  std::vector<const Node*> nodes;
  for (const Access* access : wasteful_accesses(planner)) {
    accesses.push_back(facts_of(*access));
    nodes.push_back(access->node);
  }
  if (nodes.empty()) nodes.push_back(&planner.kernel().function());
  return {accesses, planner.places_of(nodes)};
}

void propose_shapes(const Planner& planner, Waste waste) {
  const Launch& launch = planner.launch();
  // In one dimension, neighbours stay neighbours whatever the group.
  if (launch.global.size() == 1) waste = {{}, planner.places_of({&planner.kernel().function()})};
  fact::GroupShape facts{.kernel = launch.kernel, .from = launch.local, .on_cpu = planner.on_cpu()};
  if (const std::string reason = dependence_on_groups(planner.kernel()); !reason.empty())
    return planner.decline(Cause::group_shape, facts, planner.places_of({&planner.kernel().function()}),
                           reason);
  std::set<Sides> shapes;
  for (const Sides& usual : usual_shapes(launch.global.size(), planner.on_cpu())) {
    if (const auto shape = fitted(usual, launch.launched_global(), planner.subject.device);
        shape && shape != launch.local)
      shapes.insert(*shape);
  }
  const std::size_t items = launch.local.empty() ? 0 : product(launch.local);
  facts.is_below_a_warp = !planner.on_cpu() && items > 0 && items < planner.gauge().lanes;
  if (!facts.is_below_a_warp) facts.wasteful = waste.accesses;
  Hypothesis hypothesis{.cause = facts.wasteful.empty() ? Cause::group_shape : Cause::uncoalesced};
  for (const Sides& shape : shapes) {
    facts.to = shape;
    hypothesis.parts.push_back({facts, for_launches(planner.unit.launches, {.local = shape}), waste.places});
  }
  if (shapes.empty())
    planner.decline(Cause::group_shape, facts, waste.places, "no usual shape divides the launch");
  planner.propose(hypothesis);
}

void propose_swaps(const Planner& planner, const Waste& waste) {
  const Launch& launch = planner.launch();
  fact::SwappedDimensions facts{
      .kernel = launch.kernel, .wasteful = waste.accesses, .on_cpu = planner.on_cpu()};
  const std::vector<const Node*> queries = planner.kernel().find(is_query);
  const auto has_these_dimensions = [&](std::size_t other) {
    return planner.subject.launches[other].global.size() == launch.global.size();
  };
  if (std::ranges::any_of(queries, [](const Node* query) { return !(*query)[0].value; }) ||
      !std::ranges::all_of(planner.siblings(), has_these_dimensions))
    return planner.decline(Cause::uncoalesced, facts, waste.places,
                           "they are not the same in every launch, or not constants");
  Hypothesis hypothesis{.cause = Cause::uncoalesced};
  for (std::size_t other = 1; other < launch.global.size(); ++other) {
    Change change{.swapped = std::pair<std::size_t, std::size_t>(0, other)};
    for (const Node* query : queries) {
      const auto dimension = static_cast<std::size_t>(*(*query)[0].value);
      if (dimension == 0 || dimension == other)
        change.edits.replace((*query)[0].outer, std::to_string(other - dimension));
    }
    for (const bool keeps_group : {true, false}) {
      Rewrite rewrite;
      bool is_sound = true;
      for (const std::size_t index : planner.siblings()) {
        const Launch& old = planner.subject.launches[index];
        Change& own = rewrite.changes[index] = change;
        own.swaps_group = !keeps_group;
        own.global = old.global;
        own.local = old.local;
        Sides launched = old.launched_global();
        std::swap(own.global[0], own.global[other]);
        std::swap(launched[0], launched[other]);
        if (!keeps_group && !own.local.empty()) std::swap(own.local[0], own.local[other]);
        if (!keeps_group) continue;
        is_sound &= !old.local.empty() && old.local[0] != old.local[other] &&
                    dependence_on_groups(planner.kernel()).empty() && launched[0] % old.local[0] == 0 &&
                    launched[other] % old.local[other] == 0;
      }
      facts.dimension = other;
      facts.swaps_group = !keeps_group && !launch.local.empty();
      if (is_sound) hypothesis.parts.push_back({facts, rewrite, waste.places});
    }
  }
  planner.propose(hypothesis);
}

}  // namespace

void plan_geometry(const Planner& planner) {
  const Waste waste = waste_of(planner);
  if (!waste.accesses.empty() && planner.launch().global.size() > 1 && planner.is_first_of_its_kernel())
    propose_swaps(planner, waste);
  propose_shapes(planner, waste);
}

}  // namespace clwhy::why

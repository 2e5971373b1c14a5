// Another group shape, and swapped dimensions. Each runs exactly the work-items that ran before, or fewer of
// those that rounding added.
#include <algorithm>

#include "diagnose/why/rewrite/global_accesses.hpp"
#include "diagnose/why/rewrite/trace.hpp"
#include "diagnose/why/rewrite/work_items.hpp"

namespace clwhy::why {
namespace {

using Sides = std::vector<std::size_t>;

std::string shape_text(const Sides& sides) { return fmt::to_string(fmt::join(sides, "x")); }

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
  std::string names;
  Places places;
};

Waste waste_of(const Planner& planner) {
  std::vector<std::string> names;
  std::vector<const Node*> nodes;
  for (const Access* access : wasteful_accesses(planner)) {
    names.push_back(access_name(*access));
    nodes.push_back(access->node);
  }
  if (nodes.empty()) nodes.push_back(&planner.kernel().function());
  return {names.empty() ? "" : (planner.on_cpu() ? "strided " : "uncoalesced ") + listed(names),
          planner.places_of(nodes)};
}

void propose_shapes(const Planner& planner, Waste waste) {
  const Launch& launch = planner.launch();
  // In one dimension, neighbours stay neighbours whatever the group.
  if (launch.global.size() == 1) waste = {"", planner.places_of({&planner.kernel().function()})};
  const std::string before =
      launch.local.empty() ? "the driver's choice of groups" : "groups of " + shape_text(launch.local);
  const std::string subject = fmt::format("{} in {}", before, launch.kernel);
  if (const std::string reason = dependence_on_groups(planner.kernel()); !reason.empty())
    return planner.plan.not_tried.push_back({Fault::group_shape, "other groups for " + launch.kernel,
                                             planner.places_of({&planner.kernel().function()}), reason});
  std::set<Sides> shapes;
  for (const Sides& usual : usual_shapes(launch.global.size(), planner.on_cpu())) {
    if (const auto shape = fitted(usual, launch.launched_global(), planner.subject.device);
        shape && shape != launch.local)
      shapes.insert(*shape);
  }
  const std::size_t items = launch.local.empty() ? 0 : product(launch.local);
  const bool is_small = !planner.on_cpu() && items > 0 && items < planner.gauge().lanes;
  if (is_small) waste.names.clear();
  Hypothesis hypothesis{.fault = waste.names.empty() ? Fault::group_shape : Fault::uncoalesced,
                        .subject = subject};
  for (const Sides& shape : shapes)
    hypothesis.parts.push_back(
        {shape_text(shape), for_launches(planner.unit.launches, {.local = shape}), waste.places});
  hypothesis.words = [=](const std::vector<Part>& chosen) {
    return Words{waste.names.empty() ? "the work-group size: " + subject : waste.names + ", with " + before,
                 fmt::format("{}Launch it in groups of {}.",
                             is_small ? "A group that small leaves most lanes of its warp idle. " : "",
                             chosen.front().name)};
  };
  if (shapes.empty())
    planner.plan.not_tried.push_back({Fault::group_shape, "other groups for " + launch.kernel, waste.places,
                                      "no usual shape divides the launch"});
  planner.propose(hypothesis);
}

void propose_swaps(const Planner& planner, const Waste& waste) {
  const Launch& launch = planner.launch();
  const std::string subject = "the order of " + launch.kernel + "'s dimensions";
  const std::vector<const Node*> queries = planner.kernel().find(is_query);
  const auto has_these_dimensions = [&](std::size_t other) {
    return planner.subject.launches[other].global.size() == launch.global.size();
  };
  if (std::ranges::any_of(queries, [](const Node* query) { return !(*query)[0].value; }) ||
      !std::ranges::all_of(planner.siblings(), has_these_dimensions))
    return planner.plan.not_tried.push_back({Fault::uncoalesced, subject, waste.places,
                                             "they are not the same in every launch, or not constants"});
  Hypothesis hypothesis{.fault = Fault::uncoalesced, .subject = subject};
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
      if (is_sound)
        hypothesis.parts.push_back(
            {fmt::format("Swap dimensions 0 and {}, in the kernel's ids and in global{}", other,
                         keeps_group || launch.local.empty() ? "" : " and local"),
             rewrite, waste.places});
    }
  }
  hypothesis.words = [=](const std::vector<Part>& chosen) {
    return Words{waste.names + ", from the order of the dimensions",
                 chosen.front().name + ", so that get_global_id(0) runs along memory."};
  };
  planner.propose(hypothesis);
}

}  // namespace

void plan_geometry(const Planner& planner) {
  const Waste waste = waste_of(planner);
  if (!waste.names.empty() && planner.launch().global.size() > 1 && planner.is_first_of_its_kernel())
    propose_swaps(planner, waste);
  propose_shapes(planner, waste);
}

}  // namespace clwhy::why

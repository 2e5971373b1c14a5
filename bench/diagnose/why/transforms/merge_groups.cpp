// Coarsening for a kernel whose work-items cooperate: each group does the work of several, with the same
// local ids. They pass their barriers together and share the tiles that they would fill alike. Groups do not
// wait for each other, so this needs no more than that.
#include <algorithm>

#include "diagnose/why/analysis/variation.hpp"
#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/block_writer.hpp"
#include "diagnose/why/transforms/open_launch.hpp"

namespace clwhy::why {
namespace {

std::vector<Sides> shapes_for(Dimensions shared, const Workpiece& piece) {
  if (piece.launch.global.size() == 1) return {{2}, {4}, {8}, {16}};
  if (shared.count() == 2) return {{2, 2}, {2, 4}, {4, 4}};
  return shared[0] ? std::vector<Sides>{{2, 1}, {4, 1}} : std::vector<Sides>{{1, 2}, {1, 4}};
}

std::vector<Offer> offer_to_merge_groups(const Workpiece& piece) {
  if (piece.relaunch.is_open || piece.has_taken(kMergeGroups) ||
      dependence_on_groups(piece.kernel, known_group(piece)).empty())
    return {};
  const Variation variation(piece.values, Variation::Among::groups);
  Dimensions shared;
  Nodes shared_loads;
  Nodes accesses;
  std::size_t narrowest = 16;
  for (const Access& access : piece.kernel.accesses()) {
    if (access.target().space() != AddressSpace::global) continue;
    accesses.push_back(access.node);
    narrowest = std::min(narrowest, access.bytes);
    const Dimensions alike = ~variation.of(*access.node) & Dimensions(piece.launch.global.size() > 1 ? 3 : 1);
    if (access.stores || alike.none() || access.node->enclosing(Kind::loop) == nullptr) continue;
    shared |= alike;
    shared_loads.push_back(access.node);
  }
  Offer offer;
  for (const Sides& shape : shapes_for(shared, piece)) {
    offer.steps.push_back(
        {shared.any() ? Cause::repeated_loads : Cause::narrow_accesses,
         fact::OneOutputEach{piece.original.launch().kernel, shape, shared.any(), narrowest, true},
         piece.places_of(shared.any() ? shared_loads : accesses),
         {},
         shape});
  }
  return {offer};
}

void merge_groups(const Step& step, const Workpiece& piece, Draft& draft) {
  write_blocks({.outputs = step.settings, .are_adjacent = true, .are_groups = true}, piece, draft);
}

}  // namespace

const Transform kMergeGroups{.name = "merge_groups",
                             .offers = offer_to_merge_groups,
                             .apply = merge_groups,
                             .opens_the_way = true,
                             .restructures = true};

}  // namespace clwhy::why

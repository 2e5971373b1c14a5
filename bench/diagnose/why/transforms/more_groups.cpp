// Launches more groups of a kernel whose loop strides by the launch's size.
#include <algorithm>

#include "diagnose/why/transforms/grid_stride.hpp"

namespace clwhy::why {
namespace {

std::vector<Offer> offer_to_launch_more_groups(const Workpiece& piece) {
  const Focus& original = piece.original;
  const Node* loop = grid_stride_loop(original.kernel(), Values(original.kernel()));
  if (loop == nullptr || !original.unit.trace || piece.launch.global.size() > 1 ||
      piece.relaunch != unchanged_launch(1))
    return {};
  const std::size_t items = piece.sides()[0];
  const std::size_t group = original.group_items();
  const auto iterations =
      static_cast<std::size_t>(std::max(original.unit.trace->loops.at(loop).mean_tests - 1, 1.0));
  const std::size_t units = piece.device().compute_units;
  Offer offer;
  for (const std::size_t factor :
       std::set{std::min(ceil_div(units * kItemsOnAUnit, items), iterations), iterations}) {
    const fact::TooFewGroups facts{
        original.launch().kernel, items / group, group, units, std::nullopt, items * factor};
    if (factor > 1)
      offer.steps.push_back({Cause::underfilled, facts, original.places_of({loop}), {}, {factor}});
  }
  return {offer};
}

void launch_more_groups(const Step& step, const Workpiece& piece, Draft& draft) {
  require_any_launch_size(piece);
  draft.relaunch.global[0] = fmt::format("{{size0}} * {}", step.settings[0]);
}

}  // namespace

const Transform kMoreGroups{.name = "more_groups",
                            .offers = offer_to_launch_more_groups,
                            .apply = launch_more_groups,
                            .restructures = true};

}  // namespace clwhy::why

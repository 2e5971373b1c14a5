// No good group divides an awkward size. A copy of the kernel that ignores surplus work-items takes any.
#include "diagnose/why/transforms/group_shapes.hpp"
#include "diagnose/why/transforms/open_launch.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kCpuVector = 16;

std::vector<Offer> offer_to_round_up_launch(const Workpiece& piece) {
  const Sides& global = piece.launch.global;
  const std::size_t lanes = piece.device().is_cpu ? kCpuVector : piece.original.gauge().lanes;
  const bool is_awkward = global[0] % lanes != 0 || piece.sides() != global;
  if (piece.relaunch.is_open || !is_awkward) return {};
  Offer offer;
  for (const Sides& shape : usual_shapes(global.size(), piece.device().is_cpu)) {
    if (shape[0] < lanes || product(shape) > 256) continue;
    Step& step = offer.steps.emplace_back(regrouping(within_limits(shape, piece.device()), piece));
    std::get<fact::GroupShape>(step.facts).awkward_size = global;
  }
  return {offer};
}

void round_up_launch(const Step& step, const Workpiece& piece, Draft& draft) {
  need_open_launch(piece);
  draft.relaunch.group = step.settings;
}

}  // namespace

const Transform kRoundUp{
    .name = "round_up", .offers = offer_to_round_up_launch, .apply = round_up_launch, .restructures = true};

}  // namespace clwhy::why

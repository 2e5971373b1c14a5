// Launches the kernel as it is in other groups. They are used only where they divide the launch, so exactly
// the same work-items run at every size.
#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/transforms/code.hpp"
#include "diagnose/why/transforms/group_shapes.hpp"

namespace clwhy::why {
namespace {

std::vector<Offer> offer_to_regroup(const Workpiece& piece) {
  const Launch& launch = piece.launch;
  std::set<Sides> shapes;
  for (const Sides& usual : usual_shapes(launch.global.size(), piece.device().is_cpu)) {
    const std::optional<Sides> shape =
        piece.relaunch.is_open ? usual : fitted(usual, launch.global, piece.device());
    if (shape && shape != launch.local) shapes.insert(*shape);
  }
  if (shapes.empty() || !dependence_on_groups(piece.kernel).empty()) shapes = {{}};  // to give the reason
  Offer offer;
  for (const Sides& shape : shapes) offer.steps.push_back(regrouping(shape, piece));
  return {offer};
}

void regroup(const Step& step, const Workpiece& piece, Draft& draft) {
  if (const std::string reason = dependence_on_groups(piece.kernel); !reason.empty())
    throw Unsupported(reason);
  if (piece.kernel.reaches(piece.function, [](const Node& node) { return node.kind == Kind::assembly; }))
    throw Unsupported("the kernel has inline assembly");
  if (is_in_unseen_code(piece,
                        {"get_local", "get_group", "get_num", "get_sub", "get_enqueued", "barrier", "local",
                         "__local", "sub_group", "work_group", "async_", "reqd_", "asm", "__asm"}))
    throw Unwritable("code that other defines would compile may depend on the groups");
  if (step.settings.size() != piece.launch.global.size())
    throw Unsupported("no usual shape divides the launch");
  draft.relaunch.group = step.settings;
  if (relaunched(piece.original.launch(), draft.relaunch).local != step.settings)
    throw Unsupported("the launch is not whole groups as it is");
}

}  // namespace

const Transform kRegroup{
    .name = "regroup", .offers = offer_to_regroup, .apply = regroup, .tunes_launch = true};

}  // namespace clwhy::why

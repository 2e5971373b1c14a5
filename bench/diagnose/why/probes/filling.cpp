#include "diagnose/why/probes/filling.hpp"

#include <algorithm>

#include "diagnose/why/analysis/work_items.hpp"

namespace clwhy::why {
namespace {

constexpr std::size_t kUsualGroup = 128;

bool asks_size(const Node& node) {
  return is_query(node) && (node.name == "get_global_size" || node.name == "get_num_groups");
}

Change as_launched(const Planner& planner) {
  return {.global = planner.launch().launched_global(),
          .local = group_of(planner.launch(), planner.subject.device)};
}

Rewrite up_to_first_launch(Rewrite rewrite, const Planner& planner) {
  rewrite.launches_kept = planner.unit.launches.front() + 1;
  return rewrite;
}

}  // namespace

void keep_size(std::size_t side, const Planner& planner, Change& change) {
  const Change before = as_launched(planner);
  for (const Node* query : planner.kernel().find(asks_size)) {
    if (!(*query)[0].value) throw Unsupported("it asks for the size of a dimension that is not a constant");
    const std::size_t size =
        ceil_div(before.global[side], query->name == "get_num_groups" ? before.local[side] : 1);
    if (*(*query)[0].value == static_cast<double>(side))
      change.edits.replace(query->span, fmt::format("((size_t){})", size));
  }
}

Rewrite with_half_the_groups(const Planner& planner) {
  Change change = as_launched(planner);
  const auto groups = [&](std::size_t side) { return ceil_div(change.global[side], change.local[side]); };
  std::size_t side = 0;
  for (std::size_t other = 1; other < change.global.size(); ++other)
    side = groups(other) >= groups(side) ? other : side;
  keep_size(side, planner, change);
  change.global[side] = groups(side) / 2 * change.local[side];
  return up_to_first_launch(for_launches(planner.unit.launches, change), planner);
}

Rewrite with_copies(const Planner& planner, std::size_t copies) {
  const Kernel& kernel = planner.kernel();
  Change change = as_launched(planner);
  const auto sees_them = [&](const Node& node) {
    if (node.is_built_in() && (node.name == "get_work_dim" || node.name.ends_with("_linear_id"))) return true;
    return is_query(node) && node[0].value.value_or(3) >= static_cast<double>(change.global.size());
  };
  if (change.global.size() == 3 || !kernel.find(sees_them).empty())
    throw Unsupported("the launch has no spare dimension for copies of it");
  // The copies race wherever the kernel reads what it writes.
  Falsified falsified;
  for (const Access& access : kernel.accesses()) {
    if (access.stores && access.target().space() == AddressSpace::global)
      falsified.contents.insert(access.targets.begin(), access.targets.end());
  }
  const bool can_share_groups = !planner.on_cpu() && dependence_on_groups(kernel).empty();
  const std::size_t in_a_group =
      can_share_groups ? std::clamp<std::size_t>(kUsualGroup / product(change.local), 1, copies) : 1;
  change.global.push_back(copies / in_a_group * in_a_group);
  change.local.push_back(in_a_group);
  return up_to_first_launch(planner.made_safe(change, falsified), planner);
}

}  // namespace clwhy::why

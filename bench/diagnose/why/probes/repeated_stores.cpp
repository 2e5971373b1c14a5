// Elements that are stored more than once: what if only one work-item computed each?
#include <algorithm>
#include <cmath>

#include "diagnose/why/analysis/traffic.hpp"
#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/probes/filling.hpp"

namespace clwhy::why {
namespace {

constexpr double kRepeated = 1.5;

// The work-items that stay keep their ids, so they do nothing that they did not do before.
Change with_fewer_items(const fact::RepeatedStores& facts, const Planner& planner) {
  const Launch& launch = planner.launch();
  const std::size_t side = facts.dimension;
  Change change{.global = launch.launched_global(), .local = group_of(launch, planner.subject.device)};
  change.global[side] /= facts.factor;
  while (change.global[side] % change.local[side] != 0) --change.local[side];
  keep_size(side, planner, change);
  for (const auto& [id, dimension] : global_ids(planner.kernel())) {
    if (dimension == side && !facts.keeps_the_first)
      change.edits.wrap(id->span, "((", fmt::format(") * {})", facts.factor));
  }
  return change;
}

// Which work-items repeat others is guessed, and the outputs then tell.
std::vector<Part> guesses(fact::RepeatedStores facts, const Places& places, const Planner& planner) {
  const Kernel& kernel = planner.kernel();
  if (const std::string reason = dependence_on_groups(kernel); !reason.empty()) throw Unsupported(reason);
  const auto hides_the_size = [](const Node& node) {
    return node.is_built_in() && (node.name == "get_num_groups" || node.name == "get_group_id");
  };
  if (!kernel.find(hides_the_size).empty() || !kernel.obscurity().empty() ||
      std::ranges::any_of(planner.launch().global_offset, std::identity()))
    throw Unsupported("the kernel cannot safely be launched with only some of its work-items");
  std::vector<Part> parts;
  const Sides sides = planner.launch().launched_global();
  for (facts.dimension = 0; facts.dimension < sides.size(); ++facts.dimension) {
    if (sides[facts.dimension] % facts.factor != 0) continue;
    for (const bool keeps_the_first : {true, false}) {
      facts.keeps_the_first = keeps_the_first;
      if (keeps_the_first || sides[facts.dimension] > facts.factor)
        parts.push_back(
            {facts, for_launches(planner.unit.launches, with_fewer_items(facts, planner)), places});
    }
  }
  if (parts.empty()) throw Unsupported("no dimension of the launch is divisible by the number of repeats");
  return parts;
}

}  // namespace

void plan_repeated_stores(const Planner& planner) {
  if (!planner.unit.trace) return;
  const auto items = static_cast<double>(product(planner.launch().launched_global()));
  bool has_proposed = false;
  for (const auto& [memory, sample] : planner.unit.trace->stores) {
    Accesses stores;
    bool is_updated = false;
    double stored = 0;
    for (const Access& access : planner.kernel().accesses()) {
      if (!access.targets.contains(memory) || planner.trace_of(access).per_item == 0) continue;
      is_updated |= access.loads;
      stores.push_back(&access);
      stored += items * planner.trace_of(access).per_item * static_cast<double>(access.bytes);
    }
    const double touched = planner.unit.trace->touched_bytes.at(memory);
    if (stores.empty() || is_updated || touched == 0) continue;
    // The sample does not see what groups outside it repeat.
    const double times = std::max(sample.writers * sample.by_each_writer, stored / touched);
    if (times < kRepeated) continue;
    const double writers = times / sample.by_each_writer;
    const fact::RepeatedStores facts{.access = facts_of(*stores.front()),
                                     .per_element = times,
                                     .by_one_work_item = writers < kRepeated,
                                     .factor = static_cast<std::size_t>(std::lround(writers))};
    const Places places = planner.places_of(nodes_of(stores));
    planner.or_not_tried(Cause::repeated_stores, facts, places, [&] {
      if (facts.by_one_work_item) throw Unsupported("which of the stores is the last is not known");
      if (has_proposed)
        throw Unsupported("only one buffer's repeated stores are measured, and another buffer was chosen");
      planner.propose({.cause = Cause::repeated_stores,
                       .parts = guesses(facts, places, planner),
                       .keeps_values = true,
                       .is_a_guess = true});
      has_proposed = true;
    });
  }
}

}  // namespace clwhy::why

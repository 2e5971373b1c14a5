// An upper bound for barriers: the kernel without them.
#include <algorithm>

#include "diagnose/why/probes/plan.hpp"

namespace clwhy::why {
namespace {

// Below this share of a group's work-items, a few of them fetch for all the others.
constexpr double kFewItems = 1.0 / 8;

// What work-items pass to each other.
Locations shared_memory(const Kernel& kernel) {
  Locations loaded;
  Locations stored;
  for (const Access& access : kernel.accesses()) {
    if (access.loads) loaded.insert(access.targets.begin(), access.targets.end());
    if (access.stores) stored.insert(access.targets.begin(), access.targets.end());
  }
  std::erase_if(stored, [&](const Location& memory) { return !loaded.contains(memory); });
  return stored;
}

bool is_copy(const Node& node) { return node.is_built_in() && node.name.starts_with("async_work_group_"); }

bool is_wait(const Node& node) { return is_barrier(node) && node.name == "wait_group_events"; }

// What stands between a copy and the start of its statement, or the name of the event that it declares.
std::optional<Span> event_of(const Node& copy) {
  const Node& above = *copy.parent;
  if (above.kind == Kind::block) return Span{copy.outer.begin, copy.outer.begin};
  if (above.kind == Kind::assignment && above.parent->kind == Kind::block)
    return Span{above.span.begin, copy.outer.begin};
  if (above.kind == Kind::variable && above.parent->children.size() == 1)
    return Span{above.name_span().end, copy.outer.begin};
  return std::nullopt;
}

// All or none, since one wait can serve several. Returns what they wrote to.
Locations leave_out_copies(const Planner& planner, Change& change) {
  const std::vector<const Node*> copies = planner.kernel().find(is_copy);
  const auto group = static_cast<double>(planner.group_items());
  const auto is_staging = [&](const Node* copy) {
    return copy->name == "async_work_group_copy" && copy->enclosing(Kind::loop) != nullptr &&
           event_of(*copy) && (*copy)[0].type.target().space == AddressSpace::local &&
           (*copy)[2].value.value_or(group) <= kFewItems * group;
  };
  if (copies.empty() || !std::ranges::all_of(copies, is_staging)) return {};
  // A store that never runs keeps the compiler from knowing what the memory holds.
  change.functions +=
      "\n#define clwhy_stage(to, from, count, event) (clwhy->keep ? (void)(*(to) = *(from)) : (void)0)\n";
  Locations staged;
  for (const Node* copy : copies) {
    change.edits.replace(*event_of(*copy), "; ");
    change.edits.replace(copy->name_span(), "clwhy_stage");
    staged.merge(planner.kernel().targets((*copy)[0]));
  }
  for (const Node* wait : planner.kernel().find(is_wait)) change.edits.replace(wait->name_span(), "(void)");
  return staged;
}

// Where barriers only guard a small record that a loop stages, the fix reads it directly, so the staging goes
// too. Returns whether there is any.
bool leave_out_staging(const Planner& planner, Change& change, Falsified& falsified) {
  const Kernel& kernel = planner.kernel();
  Locations staged = leave_out_copies(planner, change);
  for (const Access& access : kernel.accesses()) {
    const Node& node = *access.node;
    const Node* branch = node.enclosing(Kind::if_statement);
    const Node* loop = node.enclosing(Kind::loop);
    if (access.target().space() != AddressSpace::local || !access.stores || access.loads || loop == nullptr)
      continue;
    if (branch == nullptr || !loop->span.holds(branch->span.begin) || branch->children.size() != 2 ||
        !planner.unit.trace || planner.unit.trace->branches.at(branch).taken > kFewItems ||
        branch->has([](const Node& one) { return one.kind == Kind::jump || is_collective(one); }))
      continue;
    change.edits.wrap((*branch)[0].outer, "clwhy->keep && (", ")", 2);
    falsified.skipped.insert(&(*branch)[1]);
    staged.insert(access.target());
  }
  // Its loads must stay in the loop.
  for (const Access& access : kernel.accesses()) {
    if (!access.can_move() || access.stores || !staged.contains(access.target())) continue;
    const std::size_t index = planner.index_of(access);
    change.fields.insert(fmt::format("uint trips{};", index));
    change.redirects[index] = {fmt::format("at += (clwhy->trips{}++ & clwhy->keep) * 128;", index)};
  }
  change.needs_state = true;
  return !staged.empty();
}

}  // namespace

void plan_barriers(const Planner& planner) {
  const std::vector<const Node*> barriers = planner.kernel().find(is_barrier);
  if (barriers.empty()) return;
  std::vector<const Node*> repeated = barriers;
  std::erase_if(repeated, [](const Node* barrier) { return barrier->enclosing(Kind::loop) == nullptr; });
  const Places places = planner.places_of(repeated.empty() ? barriers : repeated);
  fact::Barriers facts{.in_loop = !repeated.empty(), .on_cpu = planner.on_cpu()};
  planner.or_not_tried(Cause::barriers, facts, places, [&] {
    Change change;
    Falsified falsified{.contents = shared_memory(planner.kernel())};
    for (const Node* barrier : barriers) {
      if (!is_wait(*barrier)) change.edits.replace(barrier->name_span(), "(void)");
    }
    Hypothesis hypothesis{.cause = Cause::barriers, .evidence = Evidence::upper_bound};
    hypothesis.parts.push_back({facts, planner.made_safe(change, falsified), places});
    facts.stages_few_values = leave_out_staging(planner, change, falsified);
    if (facts.stages_few_values)
      hypothesis.parts.push_back({facts, planner.made_safe(change, falsified), places});
    planner.propose(hypothesis);
  });
}

}  // namespace clwhy::why

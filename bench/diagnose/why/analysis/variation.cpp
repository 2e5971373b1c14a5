#include "diagnose/why/analysis/variation.hpp"

#include <utility>

#include "diagnose/why/analysis/values.hpp"
#include "diagnose/why/analysis/work_items.hpp"

namespace clwhy::why {
namespace {

const Dimensions kAll = Dimensions().set();

bool decides(const Node& node) {
  return node.kind == Kind::if_statement || node.kind == Kind::switch_statement ||
         node.kind == Kind::conditional || node.is(Kind::binary, "&&") || node.is(Kind::binary, "||");
}

}  // namespace

Variation::Variation(const Values& values, Among among, std::set<const Node*> ignored,
                     std::map<const Node*, Dimensions> given)
    : values_(values),
      kernel_(values.kernel()),
      among_(among),
      ignored_(std::move(ignored)),
      variables_(std::move(given)) {
  std::vector<std::pair<const Node*, Variables>> writers;
  kernel_.function().each([&](const Node& node) {
    if (initialiser_of(node) != nullptr) writers.push_back({&node, {&node}});
    if (node.kind == Kind::assignment || node.is_step() || node.kind == Kind::call)
      writers.emplace_back(&node, variables_written(node, kernel_));
  });
  for (std::map<const Node*, Dimensions> before{{nullptr, 0}};
       std::exchange(before, variables_) != variables_;) {
    for (const auto& [writer, written] : writers) {
      for (const Node* variable : written) {
        if (!is_within(*variable, kernel_.function())) continue;
        // A variable with one value has it whether or not others get that far.
        const bool has_one_value = values.definition_of(*variable) != nullptr;
        variables_[variable] |=
            of(*writer) | (has_one_value ? 0 : decided_between(*writer, *variable->parent));
      }
    }
  }
}

Dimensions Variation::of_variable(const Node& variable) const {
  return variables_.contains(&variable) ? variables_.at(&variable) : 0;
}

Dimensions Variation::of_call(const Node& call) const {
  if (!call.is_built_in()) return 0;
  if (is_atomic(call) || call.name.ends_with("_linear_id") ||
      call.name.find("sub_group") != std::string::npos || call.name.find("_scan_") != std::string::npos)
    return kAll;
  const bool is_id = is_query(call) && call.name.ends_with("_id");
  if (!is_id || (among_ == Among::group && call.name == "get_group_id") ||
      (among_ == Among::groups && call.name == "get_local_id"))
    return 0;
  return call[0].value ? Dimensions(1U << static_cast<unsigned>(std::min(*call[0].value, 3.0))) : kAll;
}

// Work-items that load one address get one value, unless they race.
Dimensions Variation::of(const Node& node) const {
  if (node.kind != Kind::if_statement && ignored_.contains(&node)) return 0;
  if (const Node* lane = node.kind == Kind::swizzle ? values_.lane_of(node) : nullptr) return of(*lane);
  Dimensions found = of_call(node) | (node.type.is_volatile ? kAll : 0);
  if (const Node* declaration =
          node.kind == Kind::variable ? &node : kernel_.program().declaration_of(node)) {
    found |= of_variable(*declaration);
    if (node.kind == Kind::call) found |= of(declaration->body());
  }
  if (node.type.is_address()) {
    for (const Location& target : kernel_.targets(node)) {
      if (!target.is_pointee || target.space() == AddressSpace::local)
        found |= of_variable(*target.declaration);
      if (target.space() == AddressSpace::local && among_ == Among::launch) found = kAll;
    }
  }
  for (const Node& part : node.children) found |= of(part);
  return found;
}

Dimensions Variation::of_decision(const Node& statement) const {
  if (ignored_.contains(&statement)) return 0;
  if (statement.kind != Kind::loop) return decides(statement) ? of(statement[0]) : 0;
  Dimensions found = of(statement[kLoopCondition]);
  for (const Node* jump : jumps_out_of(statement.body())) found |= decided_between(*jump, statement.body());
  return found;
}

// Up to the nearest node that holds both.
Dimensions Variation::decided_between(const Node& node, const Node& scope) const {
  Dimensions found;
  for (const Node* above = node.parent; !is_within(scope, *above) && above != &scope; above = above->parent)
    found |= of_decision(*above);
  // A counter that its loop declares changes only for those that stay in the loop.
  return scope.parent != nullptr && scope.kind == Kind::declaration && scope.parent->kind == Kind::loop
             ? found | of_decision(*scope.parent)
             : found;
}

Dimensions Variation::of_reaching(const Node& node) const {
  const Node& function = kernel_.function();
  Dimensions found = decided_between(node, function);
  for (const Node* jump : nodes_in(function, is_return)) {
    if (jump->span.begin < node.span.begin) found |= decided_between(*jump, function);
  }
  return found;
}

}  // namespace clwhy::why

// Upper bounds for costly built-ins and divisions: the kernel without them.
#include <algorithm>

#include "diagnose/why/analysis/operations.hpp"
#include "diagnose/why/probes/plan.hpp"

namespace clwhy::why {
namespace {

void leave_out(const Node& node, Edits& edits) {
  if (node.kind != Kind::call)
    return edits.replace({node.name_at, node.name_at + 1}, node.name[0] == '%' ? "&" : "*");
  edits.replace(node.name_span(), "");
  if (node.children.size() < 2) return;
  const bool has_output = node[1].type.is_address();
  edits.wrap(node[0].outer, "(", ")", 4);
  edits.replace({node[0].outer.end, node[1].outer.begin}, has_output ? " + (*" : " + (");
  edits.wrap(node[1].outer, "", has_output ? " = 1)" : ")", 4);
}

void plan_left_out(const Planner& planner, Cause cause,
                   const std::vector<std::pair<Facts, Nodes>>& operations) {
  Hypothesis hypothesis{.cause = cause, .evidence = Evidence::upper_bound, .choice = PartChoice::all_of};
  for (const auto& named : operations) {
    planner.or_not_tried(cause, named.first, planner.places_of(named.second), [&] {
      Change change;
      for (const Node* node : named.second) leave_out(*node, change.edits);
      hypothesis.parts.push_back(
          {named.first, planner.made_safe(change, {.values = {named.second.begin(), named.second.end()}}),
           planner.places_of(named.second)});
    });
  }
  planner.propose(hypothesis);
}

}  // namespace

void plan_arithmetic(const Planner& planner) {
  std::vector<std::pair<Facts, Nodes>> costly;
  for (const auto& [name, nodes] : costly_operations(planner.kernel()))
    costly.emplace_back(fact::CostlyOperations{{name}}, nodes);
  plan_left_out(planner, Cause::built_ins, costly);
  const Nodes divisions =
      planner.kernel().find([](const Node& node) { return is_division(node, Type::Form::integer); });
  if (divisions.empty()) return;
  const bool is_wide = std::ranges::any_of(
      divisions, [](const Node* node) { return node->type.name.find("long") != std::string::npos; });
  plan_left_out(planner, Cause::integer_division, {{fact::IntegerDivision{is_wide}, divisions}});
}

}  // namespace clwhy::why

// Upper bounds for costly built-ins and divisions: the kernel without them.
#include <algorithm>

#include "diagnose/why/analysis/operations.hpp"
#include "diagnose/why/probes/counting.hpp"
#include "diagnose/why/probes/plan.hpp"

namespace clwhy::why {
namespace {

// The root of a sum of squares.
bool is_length(const Node& node) {
  return node.is_built_in() && (node.name.ends_with("length") || node.name.ends_with("distance")) &&
         node.type.is_float();
}

void leave_out_root(const Node& call, Edits& edits) {
  const bool has_two = call.children.size() > 1;
  const std::string name = fmt::format("clwhy_squares{}", call.span.begin);
  const std::string& type =
      std::max(call[0].type.name, call.children.back().type.name);  // the vector, if either is one
  edits.insert(
      0, fmt::format("__attribute__((always_inline)) float {0}({1} a{2}) {{ {3} return dot(a, a); }}\n", name,
                     type, has_two ? ", " + type + " b" : "", has_two ? "a -= b;" : ""));
  edits.replace(call.name_span(), name);
}

void leave_out(const Node& node, Edits& edits) {
  if (is_length(node)) return leave_out_root(node, edits);
  if (node.kind != Kind::call) {
    if (node.is(Kind::binary, "%")) edits.wrap(node.span, "((", "))");  // & binds less tightly
    return edits.replace({node.name_at, node.name_at + 1}, node.name[0] == '%' ? "&" : "*");
  }
  edits.wrap(node.span, "((", "))");  // or a cast to a vector in front would take its parentheses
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

// Other planners see to those that reach memory or other work-items.
void list_plain_built_ins(const std::map<std::string, Nodes>& costly, const Planner& planner) {
  fact::PlainBuiltIns facts;
  const Nodes calls = planner.kernel().find([&](const Node& node) {
    return node.is_built_in() && !costly.contains(node.name) && !node.name.starts_with("get_") &&
           !node.value && !is_barrier(node) && !reads_image(node) && !writes_image(node) &&
           planner.kernel().access_at(node) == nullptr;
  });
  for (const Node* call : calls) facts.items.push_back(call->name);
  if (!calls.empty())
    planner.pass_over(Cause::built_ins, facts, planner.places_of(calls), "they are not known to be costly");
}

}  // namespace

void plan_arithmetic(const Planner& planner) {
  std::map<std::string, Nodes> by_name = costly_operations(planner.kernel());
  for (const Node* call : planner.kernel().find([](const Node& node) {
         return is_approximation(node) || is_length(node) ||
                (node.is_built_in() && node.name == "fast_normalize");
       }))
    by_name[call->name].push_back(call);
  list_plain_built_ins(by_name, planner);
  std::vector<std::pair<Facts, Nodes>> costly;
  costly.reserve(by_name.size());
  for (const auto& [name, nodes] : by_name) costly.emplace_back(fact::CostlyOperations{{name}}, nodes);
  plan_left_out(planner, Cause::built_ins, costly);
  const Nodes divisions =
      planner.kernel().find([](const Node& node) { return is_division(node, Type::Form::integer); });
  if (divisions.empty()) return;
  const bool is_wide = std::ranges::any_of(
      divisions, [](const Node* node) { return node->type.name.find("long") != std::string::npos; });
  plan_left_out(planner, Cause::integer_division, {{fact::IntegerDivision{is_wide}, divisions}});
}

}  // namespace clwhy::why

#include "diagnose/why/analysis/conditions.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

void append(Conditions& conditions, const Conditions& more) {
  conditions.insert(conditions.end(), more.begin(), more.end());
}

// A counter that is halved stays below its start, and one that is doubled stays above it.
void add_geometric(const Node& loop, const Values& values, Inequalities& known) {
  const Node& step = loop[kLoopStep];
  const Node* counter =
      step.kind == Kind::assignment ? values.kernel().program().declaration_of(step[0]) : nullptr;
  const Node* start =
      counter != nullptr && counter->parent == &loop[kLoopStart] ? initialiser_of(*counter) : nullptr;
  if (start == nullptr || step[1].value.value_or(0) < 1 || !values.is_steady(*start) ||
      variables_written(loop.body(), values.kernel()).contains(counter))
    return;
  const Polynomial risen = values.of_variable(*counter) - values.of(*start);
  const std::optional<Polynomial> test = as_inequality({&loop[kLoopCondition]}, values);
  const bool stays_positive =
      counter->type.name.starts_with('u') || (test && implies({*test}, values.of_variable(*counter)));
  if ((step.name == ">>=" || step.name == "/=") && stays_positive) known.push_back(0 - risen);
  if ((step.name == "<<=" || step.name == "*=") && start->value.value_or(0) > 0) known.push_back(risen);
}

void add_known(const Node& node, const Values& values, Inequalities& known) {
  for (const Condition& condition : conditions_at(node)) {
    const std::optional<Polynomial> inequality = as_inequality(condition, values);
    if (inequality && values.is_steady(*condition.test)) known.push_back(*inequality);
  }
  for (const Node* loop = node.enclosing(Kind::loop); loop != nullptr; loop = loop->enclosing(Kind::loop)) {
    const std::optional<LoopRange> range = values.range_of(*loop);
    if (!is_within(node, loop->body())) continue;
    if (!range) add_geometric(*loop, values, known);
    if (!range) continue;
    const Polynomial counter = values.of_variable(*range->counter);
    if (values.is_steady(*range->start)) known.push_back(counter - values.of(*range->start));
    const auto upper = as_inequality({&(*loop)[kLoopCondition]}, values);
    if (upper && values.is_steady(*range->bound)) known.push_back(*upper);
  }
}

}  // namespace

Conditions conditions_of(const Node& test, bool holds) {
  if (test.is(Kind::unary, "!")) return conditions_of(test[0], !holds);
  if (!test.is(Kind::binary, holds ? "&&" : "||")) return {{&test, holds}};
  Conditions both = conditions_of(test[0], holds);
  append(both, conditions_of(test[1], holds));
  return both;
}

bool is_early_exit(const Node& statement) {
  if (statement.kind != Kind::if_statement || statement.children.size() != 2) return false;
  const Nodes inside = statements_of(statement[1]);
  return inside.size() == 1 && inside[0]->kind == Kind::jump && inside[0]->children.empty();
}

bool is_first_item(const Node& test, const Values& values) {
  const Polynomial id = Polynomial::symbol(query_symbol("get_local_id", 0));
  if (test.is(Kind::unary, "!")) return values.of(test[0]) == id;
  return test.is(Kind::binary, "==") &&
         std::set{values.of(test[0]), values.of(test[1])} == std::set{id, Polynomial(0)};
}

Conditions conditions_at(const Node& node) {
  const Node& above = *node.parent;
  if (above.kind == Kind::function) return {};
  Conditions conditions = conditions_at(above);
  const bool is_branch = above.kind == Kind::if_statement || above.kind == Kind::conditional;
  if (is_branch && &node != &above[0]) append(conditions, conditions_of(above[0], &node == &above[1]));
  if ((above.is(Kind::binary, "&&") || above.is(Kind::binary, "||")) && &node == &above[1])
    append(conditions, conditions_of(above[0], above.name == "&&"));
  // A case label can be reached from past an exit.
  if (above.kind != Kind::block || above.parent->kind == Kind::switch_statement) return conditions;
  for (const Node* earlier = above.children.data(); earlier != &node; ++earlier) {
    if (is_early_exit(*earlier)) append(conditions, conditions_of((*earlier)[0], false));
  }
  return conditions;
}

Conditions conditions_within(const Node& node, const Node& scope) {
  Conditions conditions = conditions_at(node);
  std::erase_if(conditions, [&](const Condition& condition) { return !is_within(*condition.test, scope); });
  return conditions;
}

std::optional<Polynomial> as_inequality(const Condition& condition, const Values& values) {
  const Node& test = *condition.test;
  const bool is_less = test.is(Kind::binary, "<") || test.is(Kind::binary, "<=");
  if (!is_less && !test.is(Kind::binary, ">") && !test.is(Kind::binary, ">=")) return std::nullopt;
  const bool is_unsigned = test[0].type.name.starts_with('u') || test[1].type.name.starts_with('u');
  for (const Node& side : test.children) {
    if (side.type.form != Type::Form::integer || side.type.is_vector()) return std::nullopt;
    const Polynomial value = values.of(side);
    const bool may_wrap =
        std::ranges::any_of(value.terms(), [](const auto& term) { return term.second < 0; });
    if (is_unsigned && may_wrap) return std::nullopt;
  }
  const Polynomial room =
      (values.of(test[1]) - values.of(test[0])) * (is_less ? 1 : -1) - (test.name.size() == 1 ? 1 : 0);
  return condition.holds ? room : -1 - room;
}

Inequalities known_at(const Node& node, const Values& values) {
  const Kernel& kernel = values.kernel();
  Inequalities known;
  for (const Node* at = &node; at != nullptr;) {
    add_known(*at, values, known);
    const Node& function = *at->enclosing(Kind::function);
    const Nodes calls = kernel.find(
        [&](const Node& one) { return one.kind == Kind::call && one.declaration == function.name_at; });
    at = calls.size() == 1 ? calls.front() : nullptr;
  }
  for (const Node* query :
       kernel.find([](const Node& one) { return one.is_built_in() && one.name.starts_with("get_"); }))
    known.push_back(values.of(*query));
  for (const Node* part :
       kernel.find([](const Node& one) { return one.is(Kind::binary, "/") || one.is(Kind::binary, ">>"); })) {
    const std::optional<std::int64_t> by =
        part->type.form == Type::Form::integer ? values.of((*part)[1]).number() : std::nullopt;
    if (by && *by > 0 && *by < 31 && values.is_steady(*part) && implies(known, values.of((*part)[0])))
      known.push_back(values.of((*part)[0]) -
                      values.of(*part) * (part->name == "/" ? *by : std::int64_t{1} << *by));
  }
  return known;
}

}  // namespace clwhy::why

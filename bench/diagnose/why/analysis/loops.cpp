#include "diagnose/why/analysis/loops.hpp"

#include <algorithm>
#include <cmath>

namespace clwhy::why {
namespace {

// What runs in every trip.
std::vector<const Node*> steps_of(const Node& loop) {
  Nodes steps = operands_of(loop[kLoopStep], ",");
  if (loop.body().kind != Kind::block ||
      loop.has([](const Node& node) { return node.is(Kind::jump, "continue"); }))
    return steps;
  for (const Node& statement : loop.body().children) steps.push_back(&statement);
  return steps;
}

std::optional<std::size_t> trips_of(const Node& loop, const Node& counter, const Node& test,
                                    const Node& step) {
  const Node* first = loop[kLoopStart].span.holds(counter.name_at) ? initialiser_of(counter) : nullptr;
  if (const Node& start = loop[kLoopStart];
      start.is(Kind::assignment, "=") && start[0].declaration == counter.name_at)
    first = &start[1];
  const std::optional<double> stride = step.is_step() ? 1 : step[1].value;
  if (first == nullptr || !first->value || !test[1].value || !stride) return std::nullopt;
  const double way =
      (*test[1].value - *first->value) * (test.name[0] == '<' ? 1 : -1) + (test.name.size() == 2 ? 1 : 0);
  return static_cast<std::size_t>(std::ceil(std::max(way, 0.0) / *stride));
}

}  // namespace

bool is_positive(const Node& node, const Kernel& kernel) {
  if (node.value) return *node.value >= 1;
  if (node.is_built_in())
    return node.name == "get_global_size" || node.name == "get_local_size" || node.name == "get_num_groups";
  if (node.kind == Kind::cast || node.is(Kind::binary, "*"))
    return std::ranges::all_of(node.children, [&](const Node& part) { return is_positive(part, kernel); });
  const Node* variable = node.kind == Kind::reference ? kernel.program().declaration_of(node) : nullptr;
  const Node* first = variable == nullptr ? nullptr : initialiser_of(*variable);
  return first != nullptr && first->span.end < node.span.begin &&
         !kernel.changes(*variable, kernel.program().root) && is_positive(*first, kernel);
}

std::optional<Counted> as_counted(const Node& loop, const Kernel& kernel) {
  for (const Node* test : operands_of(loop[kLoopCondition], "&&")) {
    const bool rises = test->is(Kind::binary, "<") || test->is(Kind::binary, "<=");
    if (!rises && !test->is(Kind::binary, ">") && !test->is(Kind::binary, ">=")) continue;
    const Node* counter =
        (*test)[0].kind == Kind::reference ? kernel.program().declaration_of((*test)[0]) : nullptr;
    if (counter == nullptr || counter->type.form != Type::Form::integer) continue;
    const auto changes_in_trips = [&](const Node& variable, const Node* but) {
      return std::any_of(loop.children.begin() + kLoopCondition, loop.children.end(),
                         [&](const Node& part) { return kernel.changes(variable, part, but); });
    };
    const bool bound_moves = (*test)[1].has([&](const Node& node) {
      const Node* variable = node.kind == Kind::reference ? kernel.program().declaration_of(node) : nullptr;
      return variable != nullptr && changes_in_trips(*variable, nullptr);
    });
    for (const Node* step : steps_of(loop)) {
      const bool goes_there =
          step->is(Kind::unary, rises ? "++" : "--") ||
          (step->is(Kind::assignment, rises ? "+=" : "-=") && is_positive((*step)[1], kernel));
      if (goes_there && (*step)[0].declaration == counter->name_at && !bound_moves &&
          !changes_in_trips(*counter, step))
        return Counted{counter, &(*test)[1], trips_of(loop, *counter, *test, *step)};
    }
  }
  return std::nullopt;
}

bool is_known_when_unrolled(const Node& expression, const Kernel& kernel) {
  if (expression.value) return true;
  if (expression.kind == Kind::binary || expression.kind == Kind::cast ||
      expression.kind == Kind::conditional || expression.is(Kind::unary, "-"))
    return std::ranges::all_of(expression.children,
                               [&](const Node& part) { return is_known_when_unrolled(part, kernel); });
  const Node* variable =
      expression.kind == Kind::reference ? kernel.program().declaration_of(expression) : nullptr;
  if (variable == nullptr) return false;
  for (const Node* loop = expression.enclosing(Kind::loop); loop != nullptr;
       loop = loop->enclosing(Kind::loop)) {
    const std::optional<Counted> counted = as_counted(*loop, kernel);
    if (counted && counted->counter == variable) return counted->trips.has_value();
  }
  const Node* first = initialiser_of(*variable);
  return first != nullptr && first->span.end < expression.span.begin &&
         !kernel.changes(*variable, kernel.program().root) && is_known_when_unrolled(*first, kernel);
}

}  // namespace clwhy::why

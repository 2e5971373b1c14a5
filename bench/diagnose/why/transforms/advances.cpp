#include "diagnose/why/transforms/advances.hpp"

#include <algorithm>

#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {
namespace {

bool is_invariant(const Node& expression, const Node& loop, const Workpiece& piece) {
  const auto is_inside = [&](const Node* variable) { return is_within(*variable, loop); };
  return expression.type.form == Type::Form::integer && !expression.type.is_vector() &&
         !piece.values.varies_in(expression, loop) && !reads_memory(expression, piece.kernel) &&
         std::ranges::none_of(variables_named(expression, piece.kernel), is_inside);
}

bool runs_once_per_iteration(const Node& update, const Node& loop) {
  if (is_within(update, loop[kLoopStep]))
    return std::ranges::count(operands_of(loop[kLoopStep], ","), &update) > 0;
  if (!is_within(update, loop.body()) ||
      loop.has([&](const Node& node) { return node.is(Kind::jump, "continue") && target_of(node) == &loop; }))
    return false;
  const Node& statement = statement_around(update);
  const bool is_straight = statement.kind == Kind::assignment || statement.kind == Kind::declaration;
  const bool is_part = &statement != &update;
  return std::ranges::count(statements_of(loop.body()), &statement) > 0 &&
         conditions_at(update).size() == conditions_at(statement).size() &&
         (!is_part || (is_straight && update.is_step()));
}

// Whether anything after the loop, or a later run of it, can see where the variable has got to.
bool outlives(const Node& variable, const Node& loop, const Workpiece& piece) {
  const auto is_later = [&](const Node* use) { return use->span.begin >= loop.span.end; };
  return variable.enclosing(Kind::loop) != loop.enclosing(Kind::loop) ||
         variable.parent->parent->kind == Kind::loop ||
         std::ranges::any_of(references_to(variable, piece.function), is_later);
}

class FormulaWriter {
 public:
  FormulaWriter(const Advance& advance, const Node& loop, const Workpiece& piece, Editor& editor)
      : advance_(advance),
        variable_(*advance.variable),
        loop_(loop),
        range_(*piece.values.range_of(loop)),
        piece_(piece),
        editor_(editor) {}

  void write() {
    const Node& update = *advance_.update;
    const bool is_statement = &statement_around(update) == &update;
    const bool is_postfix = update.span.begin == update[0].outer.begin;
    for (const Node* use : references_to(variable_, loop_)) {
      if (use != &update[0]) replace(*use, use->span.begin > update.span.begin);
    }
    if (!is_statement) replace(update, !is_postfix);
    std::string body;
    for (const Node* statement : statements_of(loop_.body())) {
      if (statement != &update) body += editor_.lines_of(*statement, replacing(texts_));
    }
    const std::string rest =
        outlives(variable_, loop_, piece_)
            ? fmt::format("{} {}= {};\n", variable_.name, sign(), distance(iterations(), true))
            : "";
    editor_.replace_statement(loop_, block(head_of(loop_, editor_), body) + rest);
  }

 private:
  [[nodiscard]] char sign() const { return advance_.is_down() ? '-' : '+'; }

  [[nodiscard]] std::string since_start(const std::string& text, bool adds_one) const {
    return text + (piece_.values.of(*range_.start) == 0 ? "" : " - " + editor_.operand(*range_.start)) +
           (adds_one ? " + 1" : "");
  }

  [[nodiscard]] std::string iterations() const {
    const Polynomial count =
        piece_.values.of(*range_.bound) - piece_.values.of(*range_.start) + (range_.is_inclusive ? 1 : 0);
    if (count.number()) return std::to_string(std::max<std::int64_t>(*count.number(), 0));
    return fmt::format("max({}, 0)", since_start(editor_.operand(*range_.bound), range_.is_inclusive));
  }

  // In the variable's own type, so that no expression changes its type. A pointer can go further than an int.
  [[nodiscard]] std::string distance(const std::string& count, bool is_tight) const {
    const Node* by = advance_.update->is_step() ? nullptr : &(*advance_.update)[1];
    const bool is_pointer = variable_.type.is_address();
    const auto converted = [&](const std::string& text, const Type& type) {
      return is_pointer || type.name == variable_.type.name
                 ? text
                 : "(" + type_text(variable_, editor_) + ")" + text;
    };
    std::string times = converted(is_tight ? count : "(" + count + ")", range_.counter->type);
    if (by == nullptr) return times;
    return fmt::format("{}{} * {}", is_pointer ? "(long)" : "", times,
                       converted(editor_.operand(*by), by->type));
  }

  void replace(const Node& value, bool has_advanced) {
    const std::string count = since_start(range_.counter->name, has_advanced);
    const std::string offset = distance(count, count == range_.counter->name);
    if (value.parent->is(Kind::unary, "*") && !advance_.is_down()) {
      texts_[value.parent] = fmt::format("{}[{}]", variable_.name, offset);
    } else {
      texts_[&value] = fmt::format("({} {} {})", variable_.name, sign(), offset);
    }
  }

  const Advance& advance_;
  const Node& variable_;
  const Node& loop_;
  LoopRange range_;
  const Workpiece& piece_;
  Editor& editor_;
  std::map<const Node*, std::string> texts_;
};

bool can_be_a_formula(const Advance& advance, const Node& loop, const Workpiece& piece) {
  const Node& variable = *advance.variable;
  const LoopRange range = *piece.values.range_of(loop);
  const Node& statement = statement_around(*advance.update);
  const auto is_int = [](const Node* part) { return part->type.name == "int"; };
  const auto breaks = [&](const Node* jump) { return target_of(*jump) == &loop; };
  const bool is_used = &statement != advance.update || references_to(variable, loop.body()).size() > 1;
  return is_used && is_within(statement, loop.body()) && references_to(variable, statement).size() == 1 &&
         references_to(variable, loop).size() == references_to(variable, loop.body()).size() &&
         (!outlives(variable, loop, piece) ||
          (std::ranges::all_of(Nodes{range.counter, range.start, range.bound}, is_int) &&
           is_invariant(*range.bound, loop, piece) &&
           std::ranges::none_of(jumps_out_of(loop.body()), breaks)));
}

}  // namespace

std::vector<Advance> advances_in(const Node& loop, const Workpiece& piece) {
  std::vector<Advance> found;
  const std::optional<LoopRange> range = piece.values.range_of(loop);
  for (const Node* update : nodes_in(loop, [](const Node& node) {
         return node.is_step() || node.is(Kind::assignment, "+=") || node.is(Kind::assignment, "-=");
       })) {
    const Node& place = (*update)[0];
    const Node* variable = place.kind == Kind::reference ? piece.program.declaration_of(place) : nullptr;
    if (variable == nullptr || is_within(*variable, loop.body()) || (range && range->counter == variable))
      continue;
    const Type& type = variable->type;
    const auto changes_it = [&](const Node& part) { return piece.kernel.changes(*variable, part, update); };
    const auto escapes = [](const Node* use) { return use->parent->is(Kind::unary, "&"); };
    if ((holds_an_index(type) || type.form == Type::Form::pointer) &&
        type.space == AddressSpace::in_private && runs_once_per_iteration(*update, loop) &&
        (update->is_step() || is_invariant((*update)[1], loop, piece)) &&
        std::none_of(loop.children.begin() + kLoopCondition, loop.children.end(), changes_it) &&
        std::ranges::none_of(references_to(*variable, piece.function), escapes))
      found.push_back({variable, update});
  }
  return found;
}

void need_formulas(const Node& loop, const Workpiece& piece) {
  const std::optional<LoopRange> range = piece.values.range_of(loop);
  if (!range || range->step != nullptr || !is_invariant(*range->start, loop, piece)) return;
  for (const Advance& advance : advances_in(loop, piece)) {
    if (can_be_a_formula(advance, loop, piece))
      throw Preparation{[advance, &loop](const Workpiece& same, Draft& draft) {
        FormulaWriter(advance, loop, same, draft.editor).write();
      }};
  }
}

}  // namespace clwhy::why

#include "diagnose/why/transforms/usual_values.hpp"

#include <cmath>

namespace clwhy::why {
namespace {

std::optional<double> result_of(const std::string& operation, double left, double right) {
  if (operation == "+") return left + right;
  if (operation == "-") return left - right;
  if (operation == "*") return left * right;
  if (operation == "min") return std::min(left, right);
  if (operation == "max") return std::max(left, right);
  if (operation == "<<") return left * std::exp2(right);
  if (operation == ">>") return std::floor(left / std::exp2(right));
  if (operation == "/" && right != 0) return std::trunc(left / right);
  if (operation == "%" && right != 0) return std::fmod(left, right);
  return std::nullopt;
}

}  // namespace

std::optional<double> usual_value(const Node& expression, const Workpiece& piece) {
  if (expression.type.form != Type::Form::integer || expression.type.is_vector()) return std::nullopt;
  if (expression.value) return expression.value;
  if (expression.kind == Kind::cast) return usual_value(expression.children.back(), piece);
  if (expression.kind == Kind::reference) {
    const Node* variable = piece.program.declaration_of(expression);
    if (variable == nullptr || !piece.values.is_fixed(*variable)) return std::nullopt;
    if (variable->parent == &piece.function) return number_in(piece.argument_for(*variable));
    const Node* definition = piece.values.definition_of(*variable);
    return definition == nullptr ? std::nullopt : usual_value(*definition, piece);
  }
  const bool negates = expression.is(Kind::unary, "-");
  if (!negates &&
      ((expression.kind != Kind::binary && !expression.is_built_in()) || expression.children.size() != 2))
    return std::nullopt;
  const std::optional<double> left = negates ? 0 : usual_value(expression[0], piece);
  const std::optional<double> right = usual_value(expression.children.back(), piece);
  return left && right ? result_of(expression.name, *left, *right) : std::nullopt;
}

std::optional<double> usual_iterations(const Node& loop, const Workpiece& piece) {
  const std::optional<LoopRange> range = piece.values.range_of(loop);
  if (!range) return std::nullopt;
  const std::optional<double> start = usual_value(*range->start, piece);
  const std::optional<double> bound = usual_value(*range->bound, piece);
  const std::optional<double> step = range->step == nullptr ? 1 : usual_value(*range->step, piece);
  if (!start || !bound || !step) return std::nullopt;
  return std::ceil(std::max(*bound - *start + (range->is_inclusive ? 1 : 0), 0.0) / *step);
}

}  // namespace clwhy::why

#include "trial/launch_formulas.hpp"

#include <algorithm>

#include "capture/formula.hpp"
#include "diagnose/why/source/text.hpp"
#include "experiment/buffers.hpp"

namespace clwhy::trial {
namespace {

using capture::ReplacementArgument;
using capture::ReplacementValue;

std::string formula_of(const Expression& expression) {
  return expression.plain ? number_text(*expression.plain) : expression.text;
}

class FormulaFinder {
 public:
  FormulaFinder(const Version& now, const Version& then, const Signature& signature,
                const std::vector<std::string>& captured_parameters)
      : now_(now),
        then_(then),
        parameters_(signature.parameters),
        captured_parameters_(captured_parameters),
        scope_(scope_at(now.experiment, points_of(now.experiment).front())) {}

  capture::Replacement run() {
    if (parameters_.size() != now_.launch.args.size())
      now_.spec().args_place.refuse(fmt::format("{} takes {} arguments, and args has {}", now_.launch.kernel,
                                                parameters_.size(), now_.launch.args.size()));
    made_.new_kernel = now_.launch.kernel;
    made_.captured_local = then_.launch.local;
    made_.captured_offset = then_.launch.global_offset;
    made_.captured_dimensions = then_.launch.global.size();
    scope_.define(kDriversChoice, capture::kGroupLeftOpen);
    for (const Variable& variable : now_.experiment.variables) add_value(variable);
    for (const Variable& define : now_.variant.defines) {
      if (!define.values.front().is_word) scope_.define(define.name, scope_.number(define.values.front()));
      add_value(define);
    }
    for (std::size_t index = 0; index < parameters_.size(); ++index)
      made_.arguments.push_back(argument_at(index));
    for (std::size_t index = 0; index < then_.launch.args.size(); ++index)
      made_.comparands.push_back(comparand_at(index));
    add_sizes();
    return made_;
  }

 private:
  // The program's argument that the new kernel's is, if it still has the captured value.
  [[nodiscard]] std::optional<std::size_t> captured_as(std::size_t index) const {
    const auto is_same = [&](std::size_t old) {
      return old < then_.launch.args.size() && then_.launch.args[old] == now_.launch.args[index] &&
             then_.launch.view_of(old).offset == now_.launch.view_of(index).offset;
    };
    const auto named =
        static_cast<std::size_t>(std::ranges::find(captured_parameters_, parameters_[index].declared.name) -
                                 captured_parameters_.begin());
    if (is_same(named)) return named;
    if (is_same(index)) return index;
    for (std::size_t old = 0; old < then_.launch.args.size(); ++old) {
      if (is_same(old) && std::holds_alternative<std::string>(now_.launch.args[index])) return old;
    }
    return std::nullopt;
  }

  // The layer must read it as muParser does.
  [[nodiscard]] std::string checked(const Expression& expression) const {
    std::string formula = formula_of(expression);
    try {
      if (capture::evaluated(formula, names_) != scope_.number(expression))
        throw std::runtime_error("--try would evaluate it differently from the experiment. Add parentheses");
    } catch (const std::runtime_error& reason) {
      expression.place.refuse(
          fmt::format("--try cannot evaluate \"{}\" inside the program: {}", formula, reason.what()));
    }
    return formula;
  }

  [[nodiscard]] std::optional<std::string> scalar_type(std::size_t index) const {
    const std::optional<Lanes>& lanes = parameters_[index].lanes;
    if (!lanes || lanes->count != 1 || !std::holds_alternative<Number>(now_.launch.args[index]))
      return std::nullopt;
    return name_of(lanes->type);
  }

  [[nodiscard]] ReplacementValue source_of(const Variable& variable, double value) const {
    using Source = ReplacementValue::Source;
    for (const auto& [stem, source, sides] : {std::tuple("GLOBAL_", Source::global, then_.launch.global),
                                              std::tuple("LOCAL_", Source::local, then_.launch.local)}) {
      for (std::size_t side = 0; side < sides.size(); ++side) {
        if (variable.name != stem + std::to_string(side)) continue;
        if (value != static_cast<double>(sides[side]))
          variable.place.refuse(
              fmt::format("{0} stands for the program's own size, which was {1}. Keep that value, and write "
                          "the new launch "
                          "as a formula, such as \"ceil({0} / 4)\"",
                          variable.name, sides[side]));
        return {variable.name, source, side};
      }
    }
    for (std::size_t index = 0; index < parameters_.size(); ++index) {
      const ArgumentSpec& spec = now_.spec().args[index];
      const std::optional<std::size_t> old = captured_as(index);
      if (!old || spec.value.text != variable.name) continue;
      if (spec.kind == ArgumentSpec::Kind::local) return {variable.name, Source::local_bytes, *old};
      if (const auto type = scalar_type(index)) return {variable.name, Source::scalar, *old, "", *type};
    }
    return {variable.name, Source::formula, 0, checked(variable.values.front())};
  }

  void add_value(const Variable& variable) {
    if (variable.values.front().is_word) return;
    const double number = scope_.number(variable.values.front());
    ReplacementValue& value = made_.values.emplace_back(source_of(variable, number));
    if (variable.is_define) value.built_in = number;
    if (value.source != ReplacementValue::Source::formula || follows_program(value.formula))
      following_.insert(value.name);
    names_[variable.name] = number;
  }

  [[nodiscard]] bool follows_program(const std::string& formula) const {
    return std::ranges::any_of(why::identifiers_in(formula, {0, formula.size()}),
                               [&](why::Span name) { return following_.contains(name.of(formula)); });
  }

  [[nodiscard]] ReplacementArgument argument_at(std::size_t index) const {
    using Source = ReplacementArgument::Source;
    if (const std::optional<std::size_t> old = captured_as(index)) return {Source::program, *old};
    const ArgumentSpec& spec = now_.spec().args[index];
    if (spec.kind == ArgumentSpec::Kind::local) return {Source::local_bytes, 0, checked(spec.value)};
    if (const auto type = scalar_type(index)) return {Source::scalar, 0, checked(spec.value), *type};
    if (const auto* raw = std::get_if<RawValue>(&now_.launch.args[index]))
      return {.source = Source::fixed, .bytes = raw->bytes};
    now_.spec().args_place.refuse(
        fmt::format("argument {} of {}, `{}`, is not one of the program's. --try can add or change scalars, "
                    "raw values and "
                    "local memory, and no other argument",
                    index + 1, now_.launch.kernel, parameters_[index].declared.text()));
  }

  // By the experiment's buffer as it is now, so that a user can give it a type or a tolerance.
  [[nodiscard]] capture::Comparand comparand_at(std::size_t old) const {
    capture::Comparand comparand{captured_parameters_.at(old)};
    for (std::size_t index = 0; index < parameters_.size(); ++index) {
      if (captured_as(index) == old) comparand.scalar_type = scalar_type(index).value_or("");
    }
    const auto* name = std::get_if<std::string>(&then_.launch.args[old]);
    const std::vector<BufferSpec>& buffers = now_.experiment.buffers;
    const auto spec = name != nullptr ? std::ranges::find(buffers, *name, &BufferSpec::name) : buffers.end();
    if (spec == buffers.end()) return comparand;
    BufferSpec without_data = *spec;
    without_data.fill.reset();
    const Buffer buffer = make_buffer(without_data, scope_, true);
    const auto [absolute, relative, typical] = buffer.tolerance.value_or(Tolerance{});
    std::size_t lanes = buffer.image ? buffer.image->order().channels : 1;
    for (std::size_t index = 0; index < parameters_.size() && !buffer.image; ++index) {
      const std::optional<Lanes>& declared = parameters_[index].lanes;
      if (captured_as(index) == old && declared && declared->type.index() == buffer.element.index())
        lanes = declared->count;
    }
    return {comparand.name,
            name_of(buffer.element),
            lanes,
            buffer.role != Role::input,
            buffer.role == Role::scratch,
            absolute,
            relative,
            typical};
  }

  void add_sizes() {
    const bool is_reshaped = now_.launch.global.size() != then_.launch.global.size();
    const auto if_changed = [&](std::vector<Expression> LaunchSpec::*sides) {
      std::optional<std::vector<std::string>> formulas;
      if (!is_reshaped && formulas_of(now_.spec().*sides) == formulas_of(then_.spec().*sides))
        return formulas;
      formulas.emplace();
      for (const Expression& side : now_.spec().*sides) formulas->push_back(checked(side));
      return formulas;
    };
    made_.global = if_changed(&LaunchSpec::global);
    made_.local = if_changed(&LaunchSpec::local);
    made_.global_offset = if_changed(&LaunchSpec::global_offset);

    const std::vector<std::string> global = formulas_of(now_.spec().global);
    const bool is_renamed = now_.launch.kernel != then_.launch.kernel;
    made_.needs_captured_local =
        is_renamed &&
        std::ranges::count(made_.values, ReplacementValue::Source::local, &ReplacementValue::source) == 0;
    // Surplus work-items are safe only in a kernel that expects them. These are the signs that it does.
    const auto rounds = [](const std::string& side) { return side.find("ceil") != std::string::npos; };
    made_.rounds_up = now_.launch.rounds_up && (now_.launch.args.size() > then_.launch.args.size() ||
                                                std::ranges::any_of(global, rounds) ||
                                                now_.launch.rounded_global() != now_.launch.global);
    // A launch of plain numbers says nothing of other sizes.
    if (std::ranges::any_of(global, [&](const std::string& side) { return follows_program(side); })) return;
    for (std::size_t side = 0; side < then_.launch.global.size(); ++side)
      made_.values.push_back({.name = fmt::format("GLOBAL_{}", side),
                              .source = ReplacementValue::Source::global,
                              .index = side,
                              .built_in = static_cast<double>(then_.launch.global[side])});
  }

  const Version& now_;
  const Version& then_;
  const std::vector<Inspected>& parameters_;
  const std::vector<std::string>& captured_parameters_;
  Bindings scope_;
  capture::FormulaNames names_{{kDriversChoice, capture::kGroupLeftOpen}};
  std::set<std::string> following_;  // the names whose values depend on the program's launch
  capture::Replacement made_;
};

}  // namespace

std::vector<std::string> formulas_of(const std::vector<Expression>& expressions) {
  std::vector<std::string> formulas(expressions.size());
  std::ranges::transform(expressions, formulas.begin(), formula_of);
  return formulas;
}

capture::Replacement launch_formulas(const Version& now, const Version& then, const Signature& signature,
                                     const std::vector<std::string>& captured_parameters) {
  return FormulaFinder(now, then, signature, captured_parameters).run();
}

}  // namespace clwhy::trial

#include "diagnose/why/transforms/relaunch.hpp"

#include <fmt/args.h>

#include <algorithm>
#include <regex>

#include "diagnose/why/source/text.hpp"
#include "experiment/expression.hpp"
#include "support/spelling.hpp"

namespace clwhy::why {
namespace {

using Texts = std::vector<std::string>;

bool is_number(const std::string& text) {
  return std::ranges::all_of(text, [](unsigned char letter) { return std::isdigit(letter) != 0; });
}

std::string enclosed(const std::string& text) {
  return std::ranges::all_of(text, is_word_letter) ? text : "(" + text + ")";
}

std::string folded(const std::string& text) {
  for (const Span name : identifiers_in(text, {0, text.size()})) {
    if (!std::set<std::string>{"ceil", "floor", "max", "min"}.contains(name.of(text))) return text;
  }
  return number_text(Bindings().number({.text = text}));
}

// Rounding a side up to whole groups changes nothing ahead of a division by a multiple of the group.
Formula simplified(Formula formula, const LaunchTerms& old) {
  for (std::size_t side = 0; side < old.local.size(); ++side) {
    const std::string start = "ceil(" + old_side("size", side) + " / ";
    if (formula.starts_with(start) && is_number(old.local[side]) &&
        std::isdigit(formula[start.size()]) != 0 &&
        std::stoul(formula.substr(start.size())) % std::stoul(old.local[side]) == 0)
      formula.replace(0, start.size(), "ceil(" + old_side("global", side) + " / ");
  }
  return formula;
}

std::string filled(const Formula& formula, const LaunchTerms& old, bool are_whole_groups = false) {
  const bool is_one_term = formula.starts_with('{') && formula.find('}') + 1 == formula.size();
  static const std::regex drivers_choice(fmt::format(R"(\b{}\b)", kDriversChoice));
  fmt::dynamic_format_arg_store<fmt::format_context> terms;
  const auto add = [&](const char* name, std::size_t index, const std::string& text) {
    terms.push_back(fmt::arg(fmt::format("{}{}", name, index).c_str(), is_one_term ? text : enclosed(text)));
  };
  for (std::size_t side = 0; side < old.global.size(); ++side) {
    const std::string local = old.local.empty() ? kDriversChoice : old.local[side];
    const std::string multiple = std::regex_replace(local, drivers_choice, "1");
    const bool is_whole = are_whole_groups || old.local.empty() || local == "1";
    add("global", side, old.global[side]);
    add("local", side, local);
    add("size", side,
        is_whole
            ? old.global[side]
            : folded(fmt::format("ceil({0} / {1}) * {1}", enclosed(old.global[side]), enclosed(multiple))));
  }
  for (std::size_t index = 0; index < old.args.size(); ++index) add("arg", index, old.args[index]);
  return folded(fmt::vformat(simplified(formula, old), terms));
}

// The launch must be whole groups of both shapes, so that the same work-items run.
Texts where_it_divides(const Sides& group, const Texts& global, const Texts& otherwise) {
  Texts tests;
  bool can_pass = true;
  for (std::size_t side = 0; side < group.size(); ++side) {
    const std::string& old = otherwise[side];
    const bool is_implied = old == kDriversChoice || (is_number(old) && group[side] % std::stoul(old) == 0);
    for (const std::string& divisor : {std::to_string(group[side]), is_implied ? "1" : old}) {
      const std::string test = folded(fmt::format("{} % {} == 0", enclosed(global[side]), enclosed(divisor)));
      can_pass &= test != "0";
      if (divisor != "1" && test != "1") tests.push_back(test);
    }
  }
  if (!can_pass) return otherwise;
  Texts sides;
  for (std::size_t side = 0; side < group.size(); ++side) {
    const std::string wanted = std::to_string(group[side]);
    sides.push_back(
        tests.empty() || wanted == otherwise[side]
            ? wanted
            : fmt::format("{} ? {} : {}", fmt::join(tests, " && "), wanted, enclosed(otherwise[side])));
  }
  return sides;
}

Texts as_texts(const Sides& sides) {
  Texts texts;
  for (const std::size_t side : sides) texts.push_back(std::to_string(side));
  return texts;
}

}  // namespace

Formula old_side(const char* name, std::size_t dimension) { return fmt::format("{{{}{}}}", name, dimension); }

Relaunch unchanged_launch(std::size_t dimensions) {
  Relaunch relaunch;
  for (std::size_t side = 0; side < dimensions; ++side) {
    relaunch.global.push_back(old_side("global", side));
    relaunch.local.push_back(old_side("local", side));
  }
  return relaunch;
}

LaunchTerms spelled(const Relaunch& relaunch, const LaunchTerms& old) {
  LaunchTerms made;
  for (const Formula& side : relaunch.global) made.global.push_back(filled(side, old));
  for (const Formula& side : relaunch.local) made.local.push_back(filled(side, old));
  for (const AddedArgument& argument : relaunch.arguments) made.args.push_back(filled(argument.value, old));
  if (!relaunch.group.empty())
    made.local = relaunch.is_open ? as_texts(relaunch.group)
                                  : where_it_divides(relaunch.group, made.global, made.local);
  if (std::ranges::count(made.local, kDriversChoice) > 0) made.local.clear();
  return made;
}

Launch relaunched(Launch launch, const Relaunch& relaunch) {
  LaunchTerms old{as_texts(launch.global), as_texts(launch.local)};
  for (const Argument& argument : launch.args)
    old.args.push_back(number_text(number_in(argument).value_or(0)));
  const LaunchTerms made = spelled(relaunch, old);
  launch.global.clear();
  launch.local.clear();
  for (const std::string& side : made.global) launch.global.push_back(std::stoull(side));
  for (const std::string& side : made.local) launch.local.push_back(std::stoull(side));
  for (std::size_t index = 0; index < made.args.size(); ++index) {
    const std::uint64_t value = std::stoull(made.args[index]);
    launch.args.push_back(relaunch.arguments[index].is_local() ? Argument(LocalBytes{value})
                          : launch.user                        ? Argument(Number{static_cast<double>(value)})
                          : relaunch.arguments[index].type == "int" ? Argument(as_int(value))
                                                                    : Argument(value));
  }
  if (!relaunch.kernel.empty()) launch.kernel = relaunch.kernel;
  return launch;
}

fact::HostChange host_change(const Relaunch& relaunch, const Launch& old, const Texts& parameters) {
  LaunchTerms names{.args = parameters};
  for (std::size_t side = 0; side < old.global.size(); ++side) {
    names.global.push_back(fmt::format("G{}", side));
    names.local.push_back(fmt::format("L{}", side));
  }
  fact::HostChange change{.kernel = old.kernel,
                          .new_kernel = relaunch.kernel,
                          .old_global = names.global,
                          .group = relaunch.group,
                          .rounds_up = relaunch.is_open};
  for (const Formula& side : relaunch.global) change.global.push_back(filled(side, names, true));
  for (const Formula& side : relaunch.local) change.local.push_back(filled(side, names, true));
  for (const auto& [side, constant] : relaunch.assumptions)
    change.conditions.push_back(filled(side, names) + " equals " + constant);
  if (old.local.empty() || change.local == names.local) change.local.clear();
  for (const AddedArgument& argument : relaunch.arguments)
    change.arguments.push_back(
        {argument.name, argument.is_local() ? "" : argument.type, filled(argument.value, names, true)});
  return change;
}

std::optional<double> number_in(const Argument& argument) {
  return std::visit(
      []<class T>(const T& value) -> std::optional<double> {
        if constexpr (std::is_same_v<T, Number>) return value.value;
        if constexpr (std::is_same_v<T, LocalBytes>) return static_cast<double>(value.bytes);
        if constexpr (std::is_integral_v<T>) return static_cast<double>(value);
        return std::nullopt;
      },
      argument);
}

}  // namespace clwhy::why

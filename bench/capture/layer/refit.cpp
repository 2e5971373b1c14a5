// Works out a replacement's launch from the program's own.
#include <array>
#include <charconv>
#include <cmath>

#include "capture/formula.hpp"
#include "capture/layer/substitute.hpp"
#include "describe/element.hpp"

namespace clwhy::capture {
namespace {

constexpr double kLargestSide = 0x1p40;

std::string number_text(double value) {
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, 16).ptr};
}

std::string sides_text(const std::vector<std::size_t>& sides) {
  std::string text;
  for (const std::size_t side : sides) text += (text.empty() ? "" : "x") + std::to_string(side);
  return text.empty() ? "the driver's choice" : text;
}

double value_of(const ReplacementValue& value, const FormulaNames& names, const Range& range,
                const std::vector<GivenArgument>& given) {
  using Source = ReplacementValue::Source;
  if (value.source == Source::formula) return evaluated(value.formula, names);
  if (value.source == Source::global) return static_cast<double>(range.global.at(value.index));
  if (value.source == Source::local) {
    if (range.local.empty())
      throw std::runtime_error("the driver chooses its groups, so " + value.name + " has no value");
    return static_cast<double>(range.local.at(value.index));
  }
  const ArgumentRecord& argument = given.at(value.index).record;
  if (value.source == Source::local_bytes) return static_cast<double>(argument.size);
  const Element type = element_named(value.type).value();
  if (argument.bytes.size() != size_of(type)) throw std::runtime_error(value.name + " has another size");
  return std::visit([](auto held) { return static_cast<double>(held); },
                    element_at(std::as_bytes(std::span(argument.bytes)), 0, type));
}

std::size_t whole_number(const std::string& formula, const FormulaNames& names, double least) {
  const double value = evaluated(formula, names);
  if (!(value >= least && value <= kLargestSide) || value != std::floor(value))
    throw std::runtime_error("\"" + formula + "\" gives " + number_text(value) + ", which is no size");
  return static_cast<std::size_t>(value);
}

std::vector<std::size_t> whole_numbers(const std::vector<std::string>& formulas, const FormulaNames& names,
                                       double least) {
  std::vector<std::size_t> sides;
  sides.reserve(formulas.size());
  for (const std::string& formula : formulas) sides.push_back(whole_number(formula, names, least));
  return sides;
}

std::optional<ArgumentRecord> argument_for(const ReplacementArgument& argument, const FormulaNames& names) {
  using Source = ReplacementArgument::Source;
  if (argument.source == Source::program) return std::nullopt;
  if (argument.source == Source::fixed) return ArgumentRecord{argument.bytes.size(), argument.bytes};
  if (argument.source == Source::local_bytes) return ArgumentRecord{whole_number(argument.formula, names, 1)};
  const std::optional<Element> value =
      converted(evaluated(argument.formula, names), element_named(argument.type).value());
  if (!value) throw std::runtime_error("\"" + argument.formula + "\" does not fit the type " + argument.type);
  return std::visit(
      [](auto held) {
        const auto* first = reinterpret_cast<const std::uint8_t*>(&held);
        return ArgumentRecord{sizeof(held), {first, first + sizeof(held)}};
      },
      *value);
}

std::vector<std::size_t> offset_in_three(std::vector<std::size_t> offset) {
  offset.resize(3);
  return offset;
}

void require_like_the_captured(const Replacement& replacement, const Range& range) {
  const bool is_renamed = replacement.new_kernel != replacement.kernel;
  const auto is_computed = [](const ReplacementArgument& one) { return !one.formula.empty(); };
  if ((replacement.global || replacement.local || is_renamed ||
       std::ranges::any_of(replacement.arguments, is_computed)) &&
      range.global.size() != replacement.captured_dimensions)
    throw std::runtime_error("it has " + std::to_string(range.global.size()) +
                             " dimensions, unlike the captured launch");
  if ((replacement.global || replacement.global_offset || is_renamed) &&
      offset_in_three(range.offset) != offset_in_three(replacement.captured_offset))
    throw std::runtime_error("it has another global offset than the captured launch");
  if (replacement.needs_captured_local && range.local != replacement.captured_local)
    throw std::runtime_error("its groups are " + sides_text(range.local) +
                             ", and the replacement is written for " +
                             sides_text(replacement.captured_local));
}

Range range_for(const Replacement& replacement, Range range, const FormulaNames& names) {
  if (replacement.global) range.global = whole_numbers(*replacement.global, names, 1);
  if (replacement.global_offset) range.offset = whole_numbers(*replacement.global_offset, names, 0);
  if (std::ranges::count(range.offset, 0) == std::ssize(range.offset)) range.offset.clear();
  if (replacement.local) {
    const auto is_open = [&](const std::string& side) { return evaluated(side, names) == kGroupLeftOpen; };
    range.local = std::ranges::any_of(*replacement.local, is_open)
                      ? std::vector<std::size_t>{}
                      : whole_numbers(*replacement.local, names, 1);
  }
  const std::vector<std::size_t> exact = range.global;
  for (std::size_t side = 0; side < range.local.size() && (replacement.global || replacement.local); ++side) {
    const std::size_t group = std::max<std::size_t>(range.local[side], 1);
    range.global.at(side) = (exact.at(side) + group - 1) / group * group;
  }
  if (range.global != exact && !replacement.rounds_up)
    throw std::runtime_error("a launch of " + sides_text(exact) + " is not whole groups of " +
                             sides_text(range.local));
  return range;
}

}  // namespace

Refit refit(const Replacement& replacement, const Range& range, const std::vector<GivenArgument>& given) {
  if (std::ranges::any_of(given, [](const auto& one) { return one.kind != GivenArgument::Kind::value; }))
    throw std::runtime_error("it takes shared virtual or unified memory, which cannot be verified");
  require_like_the_captured(replacement, range);
  FormulaNames names{{"auto", kGroupLeftOpen}};
  for (const ReplacementValue& value : replacement.values) {
    const bool is_side =
        value.source == ReplacementValue::Source::global || value.source == ReplacementValue::Source::local;
    if (is_side && value.index >= range.global.size()) continue;  // then no formula is used
    const double number = names[value.name] = value_of(value, names, range, given);
    if (value.built_in && number != *value.built_in)
      throw std::runtime_error(value.name + " is " + number_text(number) +
                               ", and the replacement is written for " + number_text(*value.built_in));
  }
  Refit made{range_for(replacement, range, names)};
  for (const ReplacementArgument& argument : replacement.arguments)
    made.arguments.push_back(argument_for(argument, names));
  return made;
}

}  // namespace clwhy::capture

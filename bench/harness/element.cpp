#include "harness/element.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace clwhy {
namespace {

constexpr std::uint16_t kHalfSign = 0x8000;
constexpr std::uint16_t kHalfInfinity = 0x7c00;
constexpr std::uint16_t kHalfNan = 0x7e00;
constexpr double kHalfOverflow = 65520;
constexpr int kHalfFractionBits = 10;
constexpr int kHalfLeastExponent = -14;

const std::vector<std::pair<std::string, Element>>& named_elements() {
  static const std::vector<std::pair<std::string, Element>> all{
      {"char", std::int8_t{}},     {"uchar", std::uint8_t{}},  {"short", std::int16_t{}},
      {"ushort", std::uint16_t{}}, {"int", std::int32_t{}},    {"uint", std::uint32_t{}},
      {"long", std::int64_t{}},    {"ulong", std::uint64_t{}}, {"half", Half{}},
      {"float", float{}},          {"double", double{}}};
  return all;
}

}  // namespace

Half::Half(double value) {
  const double size = std::abs(value);
  if (size < kHalfOverflow) {
    // The fraction's leading one carries into the exponent, which makes subnormals and rounding up right.
    const int exponent = std::max(std::ilogb(size), kHalfLeastExponent);
    bits = ((exponent - kHalfLeastExponent) << kHalfFractionBits) +
           std::lrint(std::ldexp(size, kHalfFractionBits - exponent));
  } else {
    bits = std::isnan(value) ? kHalfNan : kHalfInfinity;
  }
  if (std::signbit(value)) bits |= kHalfSign;
}

Half::operator double() const {
  const int size = bits & ~kHalfSign;
  if (size > kHalfInfinity) return std::numeric_limits<double>::quiet_NaN();
  const int steps = std::max(size >> kHalfFractionBits, 1) - 1;
  const double value = size == kHalfInfinity ? std::numeric_limits<double>::infinity()
                                             : std::ldexp(size - (steps << kHalfFractionBits),
                                                          steps + kHalfLeastExponent - kHalfFractionBits);
  return (bits & kHalfSign) != 0 ? -value : value;
}

std::vector<std::string> element_names() {
  std::vector<std::string> names;
  for (const auto& named : named_elements()) names.push_back(named.first);
  return names;
}

std::string name_of(const Element& element) {
  const auto has_its_type = [&](const auto& named) { return named.second.index() == element.index(); };
  return std::ranges::find_if(named_elements(), has_its_type)->first;
}

std::optional<Element> element_named(const std::string& name) {
  for (const auto& named : named_elements()) {
    if (named.first == name) return named.second;
  }
  return std::nullopt;
}

std::size_t size_of(const Element& element) {
  return std::visit([](auto value) { return sizeof(value); }, element);
}

bool is_integer(const Element& element) {
  return std::visit([](auto value) { return std::is_integral_v<decltype(value)>; }, element);
}

std::optional<Element> converted(double value, const Element& like) {
  const auto convert = [value]<class T>(T) -> std::optional<Element> {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      const bool fits = value >= static_cast<double>(Limits::min()) && value < std::ldexp(1, Limits::digits);
      if (!fits || value != std::floor(value)) return std::nullopt;
    } else if (std::isfinite(value) && std::isinf(static_cast<double>(static_cast<T>(value)))) {
      return std::nullopt;
    }
    return static_cast<T>(value);
  };
  return std::visit(convert, like);
}

}  // namespace clwhy

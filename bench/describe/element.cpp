#include "describe/element.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace clwhy {
namespace {

const std::vector<std::pair<std::string, Element>>& named_elements() {
  static const std::vector<std::pair<std::string, Element>> all{
      {"char", std::int8_t{}},     {"uchar", std::uint8_t{}},  {"short", std::int16_t{}},
      {"ushort", std::uint16_t{}}, {"int", std::int32_t{}},    {"uint", std::uint32_t{}},
      {"long", std::int64_t{}},    {"ulong", std::uint64_t{}}, {"half", Half{}},
      {"float", float{}},          {"double", double{}}};
  return all;
}

}  // namespace

Half::Half(double value) : bits(cl_half_from_double(value, CL_HALF_RTE)) {}

Half::operator double() const { return cl_half_to_float(bits); }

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

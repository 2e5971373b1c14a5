#include "describe/element.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <cmath>
#include <cstring>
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
      using TypeRange = std::numeric_limits<T>;
      const bool fits =
          value >= static_cast<double>(TypeRange::min()) && value < std::ldexp(1, TypeRange::digits);
      if (!fits || value != std::floor(value)) return std::nullopt;
    } else if (std::isfinite(value) && std::isinf(static_cast<double>(static_cast<T>(value)))) {
      return std::nullopt;
    }
    return static_cast<T>(value);
  };
  return std::visit(convert, like);
}

Element element_at(std::span<const std::byte> values, std::size_t index, Element type) {
  std::visit(
      [&](auto& value) {
        std::memcpy(static_cast<void*>(&value), &values[index * sizeof(value)], sizeof(value));
      },
      type);
  return type;
}

std::optional<double> convert_all(std::span<const std::byte> from, const Element& from_type,
                                  std::span<std::byte> to, const Element& to_type) {
  if (from_type.index() == to_type.index()) {
    std::memcpy(to.data(), from.data(), to.size());
    return std::nullopt;
  }
  const std::size_t count = to.size() / size_of(to_type);
  for (std::size_t index = 0; index < count; ++index) {
    const double value =
        std::visit([](auto one) { return static_cast<double>(one); }, element_at(from, index, from_type));
    const std::optional<Element> made = converted(value, to_type);
    const bool lost_digits = is_integer(from_type) && is_integer(to_type) && std::abs(value) >= 0x1p53;
    if (!made || lost_digits) return value;
    std::visit([&](auto one) { std::memcpy(&to[index * sizeof(one)], &one, sizeof(one)); }, *made);
  }
  return std::nullopt;
}

}  // namespace clwhy

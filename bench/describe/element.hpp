// OpenCL's scalar types, as the host holds them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace clwhy {

struct Half {
  Half() = default;
  explicit Half(double value);
  explicit operator double() const;

  std::uint16_t bits = 0;
};

// For a buffer, only the type of the held value matters.
using Element = std::variant<std::uint8_t, std::uint32_t, std::uint64_t, float, double, std::int8_t,
                             std::int16_t, std::uint16_t, std::int32_t, std::int64_t, Half>;

// OpenCL's names: "uchar", "float".
std::vector<std::string> element_names();
std::string name_of(const Element& element);
std::optional<Element> element_named(const std::string& name);

std::size_t size_of(const Element& element);
bool is_integer(const Element& element);

// `value` in the type of `like`. Nothing if it is out of range, or a fraction for an integer type.
std::optional<Element> converted(double value, const Element& like);

// The same for arrays of equal counts. Returns the first value that does not fit, and then stops.
std::optional<double> convert_all(std::span<const std::byte> from, const Element& from_type,
                                  std::span<std::byte> to, const Element& to_type);

// Of an array.
Element element_at(std::span<const std::byte> values, std::size_t index, Element type);

}  // namespace clwhy

// The variables that tell a fixture's cases apart.
#pragma once

#include <concepts>
#include <optional>
#include <vector>

#include "describe/size.hpp"

namespace clwhy {

enum class AxisKind {
  plain,
  scale,  // the problem's size, whose default depends on the device
  group,  // a work-group's shape
};

// One value of an axis.
struct Param {
  std::string key;
  std::string text;
  std::optional<double> number;  // nothing for a word or a shape
  std::string unit;
  AxisKind kind = AxisKind::plain;
};

struct Axis {
  std::string name;
  std::string unit;
  std::vector<std::size_t> values;  // what Suite::sweep goes through
  AxisKind kind = AxisKind::plain;

  Param operator()(std::integral auto value) const {
    return {name, std::to_string(value), static_cast<double>(value), unit, kind};
  }
  Param operator()(std::string word) const { return {name, std::move(word), {}, unit, kind}; }
  Param operator()(Size shape) const { return (*this)(shape.text()); }
};

// The axes of --size and --group.
inline const Axis kSizeAxis{.name = "size", .unit = "elements", .kind = AxisKind::scale};
inline const Axis kGroupAxis{.name = "group", .unit = "work-items", .kind = AxisKind::group};

}  // namespace clwhy

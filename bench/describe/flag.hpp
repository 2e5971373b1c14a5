#pragma once

#include <functional>

#include "describe/setup.hpp"

namespace clwhy {

// Kernels index a side with an int, with room to round it up to whole groups.
constexpr std::size_t kLongestSide = std::size_t{1} << 30U;

// A command-line flag that takes whole numbers. A fixture lists those that size its problems.
struct Flag {
  std::string name;   // without the dashes
  std::string shape;  // such as "NxM"
  std::string rule;   // both the help text and what a refusal says was expected
  char separator = 'x';
  std::size_t least = 1;  // of each number
  std::size_t most = kLongestSide;
  std::function<bool(const FlagValue&)> accepts = [](const FlagValue& value) { return value.size() == 1; };
  FlagValue under_check;  // small enough for the simulator
  bool is_scale = false;  // it sets how large the problem is, not what it is
};

}  // namespace clwhy

#pragma once

#include <algorithm>

#include "describe/case.hpp"
#include "describe/setup.hpp"

namespace clwhy {

// A parameter whose default is `first`.
inline Parameter starting_at(std::string name, std::size_t first, std::vector<std::size_t> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  std::erase(values, first);
  values.insert(values.begin(), first);
  return {std::move(name), std::move(values)};
}

// The same for the work-items of a group, without those that the device does not allow.
inline Parameter group_parameter(std::string name, std::size_t first, std::vector<std::size_t> values,
                                 const Setup& setup) {
  for (std::size_t& items : values) items = setup.fit(items);
  return starting_at(std::move(name), setup.fit(first), std::move(values));
}

}  // namespace clwhy

#pragma once

#include <algorithm>

#include "describe/case.hpp"

namespace clwhy {

// A parameter whose default is `first`.
inline Parameter starting_at(std::string name, std::size_t first, std::vector<std::size_t> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  std::erase(values, first);
  values.insert(values.begin(), first);
  return {std::move(name), std::move(values)};
}

}  // namespace clwhy

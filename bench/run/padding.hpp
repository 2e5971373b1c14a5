#pragma once

#include <cstddef>
#include <vector>

namespace clwhy {

// The bytes of an array's elements that have no defined value, such as the fourth lane of a float3.
struct Padding {
  std::vector<bool> bytes;  // of one element

  [[nodiscard]] bool empty() const { return bytes.empty(); }
  [[nodiscard]] bool covers(std::size_t offset) const { return !empty() && bytes[offset % bytes.size()]; }
};

}  // namespace clwhy

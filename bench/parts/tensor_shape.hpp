#pragma once

#include <cstddef>

namespace clwhy {

// A scheme that multiplies two n x n matrices in m multiplications.
struct TensorShape {
  std::size_t n = 2;
  std::size_t m = 7;

  bool operator==(const TensorShape&) const = default;
};

}  // namespace clwhy

// What a fixture written for the first release finds in Suite::settings().
#pragma once

#include "describe/suite.hpp"
#include "parts/image.hpp"
#include "parts/tensor_shape.hpp"

namespace clwhy {

struct Settings : Setup {
  std::optional<std::size_t> filter_size;
  std::optional<Extents> radius;
  std::optional<TensorShape> tensor;
  std::optional<std::size_t> batch;
};

}  // namespace clwhy

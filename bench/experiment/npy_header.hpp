// The header of a NumPy .npy file, in formats 1 to 3. numpy.lib.format describes them.
#pragma once

#include <istream>

#include "describe/element.hpp"

namespace clwhy {

// How the file holds its values.
struct NpyHeader {
  Element type;
  std::size_t start = 0;
  std::size_t lanes = 1;  // 2 for complex numbers
  bool is_byte_swapped = false;
  std::vector<std::size_t> shape;
  bool is_column_major = false;

  // A double, since a damaged header can hold any shape.
  [[nodiscard]] double count() const;
};

// Throws std::ios::failure if the file ends early, and std::invalid_argument with the cause if it holds no
// plain numbers.
NpyHeader read_npy_header(std::istream& file);

}  // namespace clwhy

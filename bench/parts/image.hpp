#pragma once

#include "describe/setup.hpp"

namespace clwhy {

// How far a mask reaches from its centre.
struct Extents {
  std::size_t left = 0;
  std::size_t right = 0;
  std::size_t up = 0;
  std::size_t down = 0;

  static Extents all(std::size_t radius) { return {radius, radius, radius, radius}; }
  // From one radius, or the reach on each of the four sides.
  static Extents of(const FlagValue& reach) {
    return reach.size() == 1 ? all(reach[0]) : Extents{reach.at(0), reach.at(1), reach.at(2), reach.at(3)};
  }
  [[nodiscard]] Size mask() const { return {left + right + 1, up + down + 1}; }
  [[nodiscard]] bool is_even() const { return *this == all(left); }
  bool operator==(const Extents&) const = default;
};

// The layout of a filter's input. It carries its halo: each row starts at the halo's first element and
// is padded to a multiple of kRowAlignment. The output has `size` and is dense.
struct Image {
  static constexpr std::size_t kRowAlignment = 128;  // bytes: a GPU's cache line

  Size size;
  Extents halo;
  std::size_t pixel_bytes = sizeof(float);

  [[nodiscard]] Size mask() const { return halo.mask(); }
  [[nodiscard]] Size with_halo() const {
    return {size.width + mask().width - 1, size.height + mask().height - 1};
  }
  [[nodiscard]] std::size_t pitch() const { return round_up(with_halo().width, kRowAlignment / pixel_bytes); }
  [[nodiscard]] std::size_t input_count() const { return pitch() * with_halo().height; }
  [[nodiscard]] double useful_bytes() const {
    return static_cast<double>(with_halo().count() + size.count()) * static_cast<double>(pixel_bytes);
  }
};

}  // namespace clwhy

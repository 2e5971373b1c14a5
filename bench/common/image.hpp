#pragma once

#include "harness/settings.hpp"

namespace clwhy {

// The layout of a filter's input. It carries its halo: each row starts at the halo's first element and
// is padded to a multiple of 128 bytes. The output has `size` and is dense.
struct Image {
  Size size;
  Extents halo;
  std::size_t pixel_bytes = sizeof(float);

  [[nodiscard]] Size mask() const { return halo.mask(); }
  [[nodiscard]] Size with_halo() const {
    return {size.width + mask().width - 1, size.height + mask().height - 1};
  }
  [[nodiscard]] std::size_t pitch() const { return round_up(with_halo().width, 128 / pixel_bytes); }
  [[nodiscard]] std::size_t input_count() const { return pitch() * with_halo().height; }
  [[nodiscard]] double useful_bytes() const {
    return static_cast<double>(with_halo().count() + size.count()) * static_cast<double>(pixel_bytes);
  }
};

}  // namespace clwhy

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace clwhy::reference {

// out[y][x] comes from the mask whose top left corner is at in[y][x]. The output is dense.
struct Stencil {
  std::ptrdiff_t width;
  std::ptrdiff_t height;
  std::ptrdiff_t pitch;
  std::ptrdiff_t mask_width;
  std::ptrdiff_t mask_height;
};

// Sums in `Sum`: double for the reference, float for the baseline. On all cores.
template <class Sum>
void convolve(const Stencil& shape, std::span<const float> in, std::span<const float> weights,
              std::span<float> out);

// The loop that one writes first, on one core, for a square mask.
void convolve_plainly(const Stencil& shape, std::span<const float> in, std::span<const float> weights,
                      std::span<float> out);

void box_blur(const Stencil& shape, std::span<const float> in, std::span<float> out);

// Rounds to nearest.
void box_blur(const Stencil& shape, std::span<const std::uint8_t> in, std::span<std::uint8_t> out);

}  // namespace clwhy::reference

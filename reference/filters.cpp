#include "reference/filters.hpp"

#include <Eigen/Core>

#include "reference/parallel.hpp"

namespace clwhy::reference {
namespace {

using Eigen::Index;

template <class T, int kLength = Eigen::Dynamic>
using Row = Eigen::Array<T, kLength, 1>;

// A piece of a row whose sums stay in registers while every tap is added.
template <class Sum, int kLength>
void convolve_piece(const Stencil& shape, const float* in, const float* weight, float* out) {
  Row<Sum, kLength> sums = Row<Sum, kLength>::Zero();
  for (Index down = 0; down < shape.mask_height; ++down, in += shape.pitch) {
    for (Index across = 0; across < shape.mask_width; ++across) {
      sums += static_cast<Sum>(*weight++) * Row<float, kLength>::Map(in + across).template cast<Sum>();
    }
  }
  Row<float, kLength>::Map(out) = sums.template cast<float>();
}

// Doubles hold a sum of floats to 29 more bits, so the running sums lose nothing that a float could show.
template <class Pixel>
void box_means(const Stencil& shape, const Pixel* in, Pixel* out, double rounding) {
  const Index columns = shape.width + shape.mask_width - 1;
  const double share = 1 / static_cast<double>(shape.mask_width * shape.mask_height);
  const auto row = [&](Index y) {
    return Row<Pixel>::Map(in + y * shape.pitch, columns).template cast<double>();
  };
  in_parallel(shape.height, 256, [&](Index top, Index rows) {
    Row<double> sums = Row<double>::Zero(columns);
    for (Index y = top; y < top + shape.mask_height - 1; ++y) sums += row(y);
    for (Index y = top; y < top + rows; ++y) {
      sums += row(y + shape.mask_height - 1);
      double sum = sums.head(shape.mask_width - 1).sum();
      for (Index x = 0; x < shape.width; ++x) {
        out[y * shape.width + x] =
            static_cast<Pixel>((sum + sums[x + shape.mask_width - 1]) * share + rounding);
        sum += sums[x + shape.mask_width - 1] - sums[x];
      }
      sums -= row(y);
    }
  });
}

}  // namespace

template <class Sum>
void convolve(const Stencil& shape, std::span<const float> in, std::span<const float> weights,
              std::span<float> out) {
  constexpr int kPiece = 256 / sizeof(Sum);
  // Enough rows to be worth waking a thread.
  in_parallel(shape.height, 1 + (1 << 17) / shape.width, [&](Index top, Index rows) {
    for (Index y = top; y < top + rows; ++y) {
      const float* from = &in[y * shape.pitch];
      float* to = &out[y * shape.width];
      Index x = 0;
      for (; x + kPiece <= shape.width; x += kPiece)
        convolve_piece<Sum, kPiece>(shape, from + x, weights.data(), to + x);
      for (; x < shape.width; ++x) convolve_piece<Sum, 1>(shape, from + x, weights.data(), to + x);
    }
  });
}

template void convolve<float>(const Stencil&, std::span<const float>, std::span<const float>,
                              std::span<float>);
template void convolve<double>(const Stencil&, std::span<const float>, std::span<const float>,
                               std::span<float>);

void convolve_plainly(const Stencil& shape, std::span<const float> in, std::span<const float> weights,
                      std::span<float> out) {
  const auto loops = [&](auto side) {
    for (Index y = 0; y < shape.height; ++y) {
      for (Index x = 0; x < shape.width; ++x) {
        float sum = 0;
        for (Index j = 0; j < side; ++j) {
          for (Index i = 0; i < side; ++i) sum += weights[j * side + i] * in[(y + j) * shape.pitch + x + i];
        }
        out[y * shape.width + x] = sum;
      }
    }
  };
  // Whoever writes a 3x3 blur writes the 3 into it.
  if (shape.mask_width == 3) return loops(std::integral_constant<Index, 3>{});
  loops(shape.mask_width);
}

void box_blur(const Stencil& shape, std::span<const float> in, std::span<float> out) {
  box_means(shape, in.data(), out.data(), 0);
}

void box_blur(const Stencil& shape, std::span<const std::uint8_t> in, std::span<std::uint8_t> out) {
  box_means(shape, in.data(), out.data(), 0.5);
}

}  // namespace clwhy::reference

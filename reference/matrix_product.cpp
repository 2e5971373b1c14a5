#include "reference/matrix_product.hpp"

#include <Eigen/Core>

#include "reference/parallel.hpp"

namespace clwhy::reference {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Sum>
void multiply(std::ptrdiff_t side, std::span<const float> a, std::span<const float> b, std::span<float> out) {
  const Matrix<Sum> right = Matrix<float>::Map(b.data(), side, side).cast<Sum>();
  in_parallel(side, 64, [&](Eigen::Index top, Eigen::Index rows) {
    const Matrix<Sum> product = Matrix<float>::Map(&a[top * side], rows, side).cast<Sum>() * right;
    Matrix<float>::Map(&out[top * side], rows, side) = product.template cast<float>();
  });
}

template void multiply<float>(std::ptrdiff_t, std::span<const float>, std::span<const float>,
                              std::span<float>);
template void multiply<double>(std::ptrdiff_t, std::span<const float>, std::span<const float>,
                               std::span<float>);

void multiply_plainly(std::ptrdiff_t side, std::span<const float> a, std::span<const float> b,
                      std::span<float> out) {
  for (std::ptrdiff_t y = 0; y < side; ++y) {
    for (std::ptrdiff_t x = 0; x < side; ++x) {
      float sum = 0;
      for (std::ptrdiff_t k = 0; k < side; ++k) sum += a[y * side + k] * b[k * side + x];
      out[y * side + x] = sum;
    }
  }
}

}  // namespace clwhy::reference

#include "reference/transpose.hpp"

#include <Eigen/Core>

#include "reference/parallel.hpp"

namespace clwhy::reference {

void transpose(std::span<const float> in, std::span<float> out, std::size_t width) {
  using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  constexpr Eigen::Index kBlock = 64;
  const auto columns = static_cast<Eigen::Index>(width);
  const Eigen::Index rows = std::ssize(in) / columns;
  const Eigen::Map<const Matrix> from(in.data(), rows, columns);
  Eigen::Map<Matrix> to(out.data(), columns, rows);
  in_parallel(columns, kBlock, [&](Eigen::Index x, Eigen::Index across) {
    for (Eigen::Index y = 0; y < rows; y += kBlock) {
      const Eigen::Index down = std::min(kBlock, rows - y);
      to.block(x, y, across, down) = from.block(y, x, down, across).transpose();
    }
  });
}

}  // namespace clwhy::reference

#include "reference/tensor_error.hpp"

#include <Eigen/Core>
#include <array>

#include "reference/parallel.hpp"

namespace clwhy::reference {
namespace {

using Eigen::Index;

// Rows are a matrix's entries, and columns the m products.
template <int kEntries>
auto factors(std::span<const float> all, Index m, Index candidate, Index entries = kEntries) {
  return Eigen::Matrix<float, kEntries, Eigen::Dynamic>::Map(&all[candidate * m * entries], entries, m);
}

// The tensor is one matrix product: every A B, hoisted, times C.
template <class Sum, int kN>
void errors_of(const Candidates& candidates, Index first, std::span<float> errors) {
  constexpr int kEntries = kN * kN;
  using Matrix = Eigen::Matrix<Sum, Eigen::Dynamic, Eigen::Dynamic>;
  const Index m = candidates.m;
  Matrix ab(kEntries * kEntries, m);
  Matrix c(kEntries, m);
  Matrix tensor(kEntries * kEntries, kEntries);
  for (Index index = 0; index < std::ssize(errors); ++index) {
    const auto a = factors<kEntries>(candidates.a, m, first + index);
    const auto b = factors<kEntries>(candidates.b, m, first + index);
    c = factors<kEntries>(candidates.c, m, first + index).template cast<Sum>();
    for (Index r = 0; r < m; ++r) {
      for (Index ij = 0; ij < kEntries; ++ij) {
        ab.col(r).template segment<kEntries>(ij * kEntries) =
            static_cast<Sum>(a(ij, r)) * b.col(r).template cast<Sum>();
      }
    }
    tensor.noalias() = ab * c.transpose();
    for (int ijl = 0; ijl < kN * kEntries; ++ijl) {
      const int i = ijl / kEntries;
      const int j = ijl / kN % kN;
      const int l = ijl % kN;
      tensor((i * kN + j) * kEntries + j * kN + l, l * kN + i) -= 1;
    }
    errors[index] = static_cast<float>(tensor.squaredNorm());
  }
}

}  // namespace

template <class Sum>
void tensor_errors(const Candidates& candidates, std::span<float> errors) {
  const std::array by_n{errors_of<Sum, 2>, errors_of<Sum, 3>, errors_of<Sum, 4>, errors_of<Sum, 5>};
  const Index entries = candidates.n * candidates.n;
  const Index worth_a_thread = 1 + (1 << 20) / (entries * entries * entries * candidates.m);
  in_parallel(std::ssize(errors), worth_a_thread, [&](Index first, Index count) {
    by_n.at(candidates.n - 2)(candidates, first, errors.subspan(first, count));
  });
}

template void tensor_errors<float>(const Candidates&, std::span<float>);
template void tensor_errors<double>(const Candidates&, std::span<float>);

void tensor_sums(const Candidates& candidates, std::span<float> sums) {
  for (Index index = 0; index < std::ssize(sums); ++index) {
    const auto totals = [&](std::span<const float> all) -> Eigen::ArrayXd {
      return factors<Eigen::Dynamic>(all, candidates.m, index, candidates.n * candidates.n)
          .cast<double>()
          .colwise()
          .sum();
    };
    sums[index] =
        static_cast<float>((totals(candidates.a) * totals(candidates.b) * totals(candidates.c)).sum());
  }
}

Scheme strassen() {
  // C is transposed: C[r][m][n] is product r's share of the result's entry (n, m).
  return {{1, 0, 0, 1, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, -1, 0, 1, 0, 0, 1, 0, -1},
          {1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, -1, -1, 0, 1, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1},
          {1, 0, 0, 1, 0, 1, 0, -1, 0, 0, 1, 1, 1, 1, 0, 0, -1, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0}};
}

Scheme schoolbook(std::size_t n) {
  const std::vector<float> zeros(n * n * n * n * n);
  Scheme scheme{zeros, zeros, zeros};
  for (std::size_t r = 0; r < n * n * n; ++r) {
    const std::size_t i = r / (n * n);
    const std::size_t j = r / n % n;
    const std::size_t l = r % n;
    scheme.a[(r * n + i) * n + j] = scheme.b[(r * n + j) * n + l] = scheme.c[(r * n + l) * n + i] = 1;
  }
  return scheme;
}

}  // namespace clwhy::reference

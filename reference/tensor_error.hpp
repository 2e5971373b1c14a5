// How far candidates are from being schemes for the product of two n x n matrices in m multiplications:
//
//   sum over i,j,k,l,m,n of ( sum over r of A[r][i][j] B[r][k][l] C[r][m][n] - [j = k, l = m, n = i] )^2
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace clwhy::reference {

// Each of a, b and c holds one [m][n][n] array for each candidate.
struct Candidates {
  std::ptrdiff_t n;
  std::ptrdiff_t m;
  std::span<const float> a;
  std::span<const float> b;
  std::span<const float> c;
};

// Sums in `Sum`: double for the reference, float for the baseline. On all cores. n is from 2 to 5.
template <class Sum>
void tensor_errors(const Candidates& candidates, std::span<float> errors);

// The sum of the candidate's tensor: the error with neither the target nor the square.
void tensor_sums(const Candidates& candidates, std::span<float> sums);

// One candidate.
struct Scheme {
  std::vector<float> a;
  std::vector<float> b;
  std::vector<float> c;
};

Scheme strassen();
Scheme schoolbook(std::size_t n);

}  // namespace clwhy::reference

// out = a * b, all square and stored by rows.
#pragma once

#include <cstddef>
#include <span>

namespace clwhy::reference {

// Sums in `Sum`: double for the reference, float for the baseline. On all cores.
template <class Sum>
void multiply(std::ptrdiff_t side, std::span<const float> a, std::span<const float> b, std::span<float> out);

// The three loops that one writes first, on one core.
void multiply_plainly(std::ptrdiff_t side, std::span<const float> a, std::span<const float> b,
                      std::span<float> out);

}  // namespace clwhy::reference

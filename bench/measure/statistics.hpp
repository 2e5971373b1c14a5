#pragma once

#include <cstddef>
#include <vector>

#include "describe/case.hpp"

namespace clwhy {

constexpr std::size_t kFewestPairs = 10;

// Treatment time over control time, with its 95% interval.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;

  [[nodiscard]] Verdict verdict() const;
};

double median(std::vector<double> values);

// Takes the times of at least `fewest` pairs. Under six give no interval.
Ratio paired_ratio(const std::vector<double>& control, const std::vector<double>& treatment,
                   std::size_t fewest = kFewestPairs);

}  // namespace clwhy

#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace clwhy {

enum class Verdict { slower, faster, same, inconclusive };

std::string_view to_string(Verdict verdict);

constexpr std::size_t kFewestPairs = 10;

// Treatment time over control time, with its 95% interval.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;

  [[nodiscard]] Verdict verdict() const;
};

double median(std::vector<double> values);

// Takes the times of at least kFewestPairs pairs.
Ratio paired_ratio(const std::vector<double>& control, const std::vector<double>& treatment);

}  // namespace clwhy

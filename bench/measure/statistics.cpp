#include "measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace clwhy {
namespace {

constexpr double kPracticalDifference = 0.03;

// How many of `count` sorted values can be dropped from each end while the rest still bracket the true
// median 95% of the time. This is the sign test's interval: it assumes no distribution, so a launch that
// the operating system interrupted cannot widen it or pull it aside.
std::size_t trimmed_count(std::size_t count) {
  const auto n = static_cast<double>(count);
  double tail = 0;
  for (std::size_t dropped = 0;; ++dropped) {
    const auto k = static_cast<double>(dropped);
    tail +=
        std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) - n * std::numbers::ln2);
    if (tail > 0.025) return dropped - 1;
  }
}

}  // namespace

Verdict Ratio::verdict() const {
  if (low > 1 + kPracticalDifference) return Verdict::slower;
  if (high < 1 - kPracticalDifference) return Verdict::faster;
  if (low >= 1 - kPracticalDifference && high <= 1 + kPracticalDifference) return Verdict::same;
  return Verdict::inconclusive;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values.at(values.size() / 2) + values.at((values.size() - 1) / 2)) / 2;
}

Ratio paired_ratio(const std::vector<double>& control, const std::vector<double>& treatment,
                   std::size_t fewest) {
  if (control.size() < fewest || control.size() != treatment.size()) {
    throw std::invalid_argument("a ratio needs at least " + std::to_string(fewest) + " whole pairs");
  }
  std::vector<double> logs(control.size());
  for (std::size_t i = 0; i < logs.size(); ++i) logs[i] = std::log(treatment[i] / control[i]);
  std::sort(logs.begin(), logs.end());
  const std::size_t dropped = trimmed_count(logs.size());
  return {std::exp(median(logs)), std::exp(logs[dropped]), std::exp(logs[logs.size() - 1 - dropped])};
}

}  // namespace clwhy

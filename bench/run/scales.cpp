#include "run/scales.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "describe/problem.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kSamples = 4099;  // primes, so that they do not all fall in one column
constexpr std::size_t kSamplesOfALane = 509;
constexpr std::size_t kMostLanes = 1024;
constexpr std::size_t kLongestInferredPeriod = 16;
constexpr std::size_t kFewestRecordsToInfer = 16;
constexpr double kAlike = 8;  // scales within this factor count as one

double epsilon_of(const Element& element) {
  return size_of(element) == 2 ? 0x1p-10 : size_of(element) == 4 ? 0x1p-23 : 0x1p-52;
}

std::size_t count_of(const TypedValues& values) { return values.bytes.size() / size_of(values.element); }

// Infinities and NaNs have no size, and count as zeros.
std::vector<double> sample_of(const TypedValues& values, std::size_t lane, std::size_t period) {
  const std::size_t records = count_of(values) / period;
  std::vector<double> sample(std::min(records, period == 1 ? kSamples : kSamplesOfALane));
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const Element one = element_at(values.bytes, i * records / sample.size() * period + lane, values.element);
    const double value = std::visit([](auto held) { return static_cast<double>(held); }, one);
    sample[i] = std::isfinite(value) ? value : 0;
  }
  return sample;
}

// Of the values other than zero. A few huge ones cannot sway a median.
double median_size(std::vector<double> sample) {
  std::erase(sample, 0.0);
  if (sample.empty()) return 0;
  for (double& value : sample) value = std::abs(value);
  const auto middle = sample.begin() + (std::ssize(sample) - 1) / 2;
  std::ranges::nth_element(sample, middle);
  return *middle;
}

// A few values among zeros say nothing of how far those zeros may be off.
bool is_sparse(const std::vector<double>& sample) {
  return 4 * std::ranges::count(sample, 0.0) > 3 * std::ssize(sample);
}

// As in an output that a small launch fills only in part. A low quantile stands for the smallest lane.
double size_among_zeros(const TypedValues& values) {
  constexpr std::size_t kFewest = 64;
  constexpr std::size_t kQuantile = 10;
  std::vector<double> sizes;
  const auto gather = [&]<class T>(T) {
    for (const T& held : view_as<T>(values.bytes)) {
      const double size = std::abs(static_cast<double>(held));
      if (size != 0 && std::isfinite(size)) sizes.push_back(size);
    }
  };
  std::visit(gather, values.element);
  if (sizes.size() < kFewest) return 0;
  const auto low = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() / kQuantile);
  std::ranges::nth_element(sizes, low);
  return *low;
}

double lowest_set_bit(double value) {
  int exponent = 0;
  constexpr int kDigits = std::numeric_limits<double>::digits;
  const auto digits = static_cast<std::int64_t>(std::ldexp(std::frexp(value, &exponent), kDigits));
  return std::ldexp(static_cast<double>(digits & -digits), exponent - kDigits);
}

// What a subtraction of nearly equal values leaves has either sign, and is a multiple of their last bit.
// Returns the size of values that have that bit last.
double size_before_cancelling(std::vector<double> sample, const Element& element) {
  std::erase(sample, 0.0);
  const auto negative = std::ranges::count_if(sample, [](double value) { return value < 0; });
  if (10 * std::min(negative, std::ssize(sample) - negative) < std::ssize(sample)) return 0;
  std::ranges::transform(sample, sample.begin(), lowest_set_bit);
  return median_size(sample) / epsilon_of(element);
}

double largest_of(const LaneScales& scales) { return std::ranges::max(scales, {}, &LaneScale::size).size; }

// The largest scale over the smallest that is not zero.
double spread_of(const LaneScales& scales) {
  const double largest = largest_of(scales);
  double spread = 1;
  for (const LaneScale& lane : scales) {
    if (lane.size > 0) spread = std::max(spread, largest / lane.size);
  }
  return spread;
}

LaneScales medians_of(const TypedValues& values, std::size_t period, const Padding& padding, double common) {
  LaneScales scales(period);
  for (std::size_t lane = 0; lane < period; ++lane) {
    if (padding.covers(lane * size_of(values.element))) continue;
    const std::vector<double> sample = sample_of(values, lane, period);
    scales[lane] = {.size = is_sparse(sample) ? std::min(median_size(sample), common) : median_size(sample),
                    .may_hold_integers = period > 1 && std::ranges::all_of(sample, [&](double value) {
                                           return is_zero_or_denormal(value, values.element);
                                         })};
  }
  return scales;
}

}  // namespace

LaneScales common_scale(const TypedValues& values) {
  const std::vector<double> sample = sample_of(values, 0, 1);
  return {{.size = is_sparse(sample) ? 0 : median_size(sample)}};
}

LaneScales lane_scales(const TypedValues& values, std::size_t declared_lanes, const Padding& padding) {
  const double common = common_scale(values).front().size;
  const std::size_t count = count_of(values);
  const std::size_t step = declared_lanes <= std::min(kMostLanes, count) ? declared_lanes : 1;
  LaneScales scales = medians_of(values, step, padding, common);
  for (std::size_t period = 2 * step;
       period <= kLongestInferredPeriod && period * kFewestRecordsToInfer <= count; period += step) {
    LaneScales finer = medians_of(values, period, padding, common);
    if (spread_of(finer) > kAlike * spread_of(scales)) scales = std::move(finer);
  }
  const double largest = largest_of(scales);
  for (std::size_t lane = 0; lane < scales.size(); ++lane) {
    double& size = scales[lane].size;
    if (size == 0 || (size <= kAlike * common && common <= kAlike * size)) size = common;
    if (kAlike * size >= largest) continue;
    const double before = size_before_cancelling(sample_of(values, lane, scales.size()), values.element);
    size = std::clamp(before, size, largest);
  }
  const double among_zeros = common == 0 ? size_among_zeros(values) : 0;
  for (LaneScale& lane : scales) lane.size_among_zeros = among_zeros;
  return scales;
}

bool has_small_lane(const LaneScales& scales) {
  return kAlike * std::ranges::min(scales, {}, &LaneScale::size).size < largest_of(scales);
}

void allow_for_cancellation(LaneScales& scales, NudgedRuns runs, const Element& element) {
  const double largest = largest_of(scales);
  for (std::size_t lane = 0; lane < scales.size(); ++lane) {
    const auto sample = [&](std::size_t run) {
      return sample_of({runs.at(run), element}, lane, scales.size());
    };
    std::vector<double> jumps = sample(0);
    const std::vector<double> middle = sample(1);
    const std::vector<double> last = sample(2);
    for (std::size_t i = 0; i < jumps.size(); ++i) jumps[i] = (jumps[i] + last[i]) / 2 - middle[i];
    if (is_sparse(jumps)) continue;
    double& size = scales[lane].size;
    size = std::clamp(median_size(jumps) / epsilon_of(element), size, largest);
  }
}

void nudge(const TypedValues& values, std::size_t steps) {
  const double factor = 1 - static_cast<double>(steps) * std::sqrt(epsilon_of(values.element)) / 2;
  const auto nudge_all = [&]<class T>(T) {
    for (T& held : view_as<T>(values.bytes)) {
      const auto value = static_cast<double>(held);
      if (!std::isnan(value) && value != std::trunc(value) && !is_zero_or_denormal(value, values.element))
        held = static_cast<T>(value * factor);
    }
  };
  std::visit(nudge_all, values.element);
}

bool is_zero_or_denormal(double value, const Element& element) {
  // A half's denormals are ordinary results, and no struct is described as halves.
  if (size_of(element) == 2) return value == 0;
  return std::abs(value) <
         (size_of(element) == 4 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min());
}

}  // namespace clwhy

#include "run/value_differences.hpp"

#include <algorithm>
#include <cmath>

namespace clwhy {
namespace {

template <class T>
double distance(T one, T other) {
  if constexpr (std::is_integral_v<T>) {
    // Exact even where the difference overflows T, or the values have more digits than a double.
    return static_cast<double>(static_cast<std::uint64_t>(std::max(one, other)) -
                               static_cast<std::uint64_t>(std::min(one, other)));
  } else {
    return std::abs(static_cast<double>(one) - static_cast<double>(other));
  }
}

template <class T>
void compare(std::span<T> got, std::span<T> right, std::size_t base, Tolerance tolerance,
             const LaneScales& scales, const std::vector<Padding>& paddings, Differences& found) {
  const auto is_padding = [&](std::size_t i) {
    return std::ranges::any_of(paddings,
                               [&](const Padding& one) { return one.covers((base + i) * sizeof(T)); });
  };
  double largest = found.largest;
  std::size_t next_lane = base % scales.size();
  for (std::size_t i = 0; i < got.size(); ++i) {
    const LaneScale& lane = scales[next_lane];
    if (++next_lane == scales.size()) next_lane = 0;
    const auto value = static_cast<double>(got[i]);
    const auto wanted = static_cast<double>(right[i]);
    const double error = distance(got[i], right[i]);
    const bool is_integer_member =
        lane.may_hold_integers && is_zero_or_denormal(value, T{}) && is_zero_or_denormal(wanted, T{});
    const double size = lane.size == 0 && wanted != 0 ? lane.size_among_zeros : lane.size;
    const double rounding =
        is_integer_member ? 0 : tolerance.relative * std::abs(wanted) + tolerance.typical * size;
    const double allowed = tolerance.absolute + rounding;
    if (error <= allowed && std::isfinite(error)) {
      if (error > largest && !is_padding(i)) largest = error;
      continue;
    }
    const bool is_same_special =
        std::isnan(wanted) ? std::isnan(value) : std::isinf(wanted) && value == wanted;
    if (is_same_special || is_padding(i)) continue;
    if (found.wrong++ == 0) found.first = {base + i, got[i], right[i], allowed};
    const bool is_finite = std::isfinite(error);
    found.worst = std::max(found.worst, is_finite ? error : HUGE_VAL);
    found.worst_share = std::max(found.worst_share, is_finite ? error / (std::abs(wanted) + size) : HUGE_VAL);
    found.typical = std::max(found.typical, size);
  }
  found.largest = largest;
}

}  // namespace

Differences differences(const TypedValues& got, std::span<std::byte> right, std::size_t base,
                        Tolerance tolerance, const LaneScales& scales, const std::vector<Padding>& paddings) {
  Differences found;
  std::visit(
      [&]<class T>(T) {
        compare(view_as<T>(got.bytes), view_as<T>(right), base, tolerance, scales, paddings, found);
      },
      got.element);
  return found;
}

}  // namespace clwhy

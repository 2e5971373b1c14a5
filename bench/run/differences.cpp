#include "run/differences.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "reference/parallel.hpp"
#include "run/pieces.hpp"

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
std::string text_of(T value) {
  if constexpr (std::is_same_v<T, Half>) {
    return fmt::to_string(static_cast<double>(value));
  } else {
    return fmt::format("{}", +value);
  }
}

// The median of a sample, which a few huge values cannot sway.
template <class T>
double typical_size(std::span<T> values) {
  constexpr std::size_t kSamples = 4099;  // a prime, so that they do not all fall in one column
  std::vector<double> sizes;
  for (std::size_t i = 0; i < kSamples; ++i) {
    const double size = std::abs(static_cast<double>(values[i * values.size() / kSamples]));
    sizes.push_back(std::isfinite(size) ? size : 0);
  }
  std::ranges::nth_element(sizes, sizes.begin() + kSamples / 2);
  return sizes[kSamples / 2];
}

template <class T>
void compare(std::span<T> got, std::span<T> right, std::size_t base, Tolerance tolerance,
             const std::vector<Padding>& paddings, Differences& found) {
  const auto is_padding = [&](std::size_t i) {
    return std::ranges::any_of(paddings,
                               [&](const Padding& one) { return one.covers((base + i) * sizeof(T)); });
  };
  double largest = found.largest;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const auto value = static_cast<double>(got[i]);
    const auto wanted = static_cast<double>(right[i]);
    const double error = distance(got[i], right[i]);
    const double allowed = tolerance.absolute + tolerance.relative * std::abs(wanted);
    if (error <= allowed && std::isfinite(error)) {
      if (error > largest && !is_padding(i)) largest = error;
      continue;
    }
    const bool is_same_special =
        std::isnan(wanted) ? std::isnan(value) : std::isinf(wanted) && value == wanted;
    if (is_same_special || is_padding(i)) continue;
    if (found.wrong++ == 0) found.first = {base + i, text_of(got[i]), text_of(right[i]), allowed};
    const bool is_finite = std::isfinite(error);
    found.worst = std::max(found.worst, is_finite ? error : HUGE_VAL);
    found.worst_share =
        std::max(found.worst_share, is_finite ? error / (std::abs(wanted) + found.typical) : HUGE_VAL);
  }
  found.largest = largest;
}

}  // namespace

Differences differences(Storage& storage, const Buffer& buffer, Workspace& workspace, Tolerance tolerance,
                        const std::vector<Padding>& paddings) {
  const std::span<std::byte> expected = workspace.expected(buffer);
  Differences found;
  found.typical = std::visit([&]<class T>(T) { return typical_size(view_as<T>(expected)); }, buffer.element);
  tolerance.absolute += tolerance.typical * found.typical;
  for_each_piece(workspace, storage.bytes(), [&](std::ptrdiff_t offset, std::span<std::byte> piece) {
    storage.read(offset, piece);
    std::vector shares(ceil_div(piece.size(), kShareBytes), Differences{.typical = found.typical});
    reference::in_parallel(std::ssize(piece), kShareBytes, [&](std::size_t first, std::size_t bytes) {
      const std::span<std::byte> got = piece.subspan(first, bytes);
      const std::span<std::byte> right = expected.subspan(offset + first, bytes);
      if (std::memcmp(got.data(), right.data(), bytes) == 0) return;
      Differences& share = shares[first / kShareBytes];
      std::visit(
          [&]<class T>(T) {
            compare(view_as<T>(got), view_as<T>(right), (offset + first) / sizeof(T), tolerance, paddings,
                    share);
          },
          buffer.element);
    });
    for (const Differences& share : shares) {
      if (found.wrong == 0) found.first = share.first;
      found.wrong += share.wrong;
      found.largest = std::max(found.largest, share.largest);
      found.worst = std::max(found.worst, share.worst);
      found.worst_share = std::max(found.worst_share, share.worst_share);
    }
  });
  return found;
}

}  // namespace clwhy

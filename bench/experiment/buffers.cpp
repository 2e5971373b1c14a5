#include "experiment/buffers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "experiment/data_files.hpp"

namespace clwhy {
namespace {

constexpr int kCountBits = 40;
constexpr int kSideBits = 18;

// Room for sums taken in another order: about a hundred roundings of a float, and two of a half.
Tolerance default_tolerance(const Element& element) {
  if (is_integer(element)) return {};
  const double share = size_of(element) == 2 ? 1e-3 : size_of(element) == 4 ? 1e-5 : 1e-12;
  return {.relative = share, .typical = share};
}

// Integers wrap round.
template <class T>
void count_up(std::span<T> values, double start, double step) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if constexpr (std::is_integral_v<T>) {
      values[i] = static_cast<T>(static_cast<T>(start) + static_cast<std::int64_t>(step) * i);
    } else {
      values[i] = static_cast<T>(step == 0 ? start : start + step * static_cast<double>(i));
    }
  }
}

template <class T>
void draw(std::span<T> values, const std::string& seed, const std::vector<double>& range) {
  std::seed_seq letters(seed.begin(), seed.end());
  std::mt19937_64 random(letters);
  if constexpr (std::is_integral_v<T>) {
    using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    std::uniform_int_distribution<Wide> pick(
        range.empty() ? std::numeric_limits<T>::min() : static_cast<T>(range[0]),
        range.empty() ? std::numeric_limits<T>::max() : static_cast<T>(range[1]));
    for (T& value : values) value = static_cast<T>(pick(random));
  } else {
    const double low = range.empty() ? 0 : range[0];
    const double high = range.empty() ? 1 : range[1];
    for (T& value : values) {
      // Rounding can reach `high`, which a kernel that bins its input does not expect.
      value = static_cast<T>(low + (high - low) * 0x1p-53 * static_cast<double>(random() >> 11U));
      if (static_cast<double>(value) >= high) value = static_cast<T>(low);
    }
  }
}

template <class T>
void permute(std::span<T> values, const std::string& seed) {
  count_up(values, 0, 1);
  std::seed_seq letters(seed.begin(), seed.end());
  std::shuffle(values.begin(), values.end(), std::mt19937_64(letters));
}

// It starts and ends at the ends of the range, as the row offsets of a sparse matrix do.
template <class T>
void draw_sorted(std::span<T> values, const std::string& seed, const std::vector<double>& range) {
  draw(values, seed, range);
  std::ranges::sort(values, {}, [](T value) { return static_cast<double>(value); });
  values.back() = static_cast<T>(range[1]);
  values.front() = static_cast<T>(range[0]);
}

Fill drawn(FillSpec::Kind kind, const Element& element, const std::string& seed,
           const std::vector<double>& range) {
  return [=](std::span<std::byte> bytes) {
    const auto fill = [&]<class T>(T) {
      if (kind == FillSpec::Kind::permutation) return permute(view_as<T>(bytes), seed);
      if (kind == FillSpec::Kind::sorted) return draw_sorted(view_as<T>(bytes), seed, range);
      draw(view_as<T>(bytes), seed, range);
    };
    std::visit(fill, element);
  };
}

Fill make_fill(const BufferSpec& owner, const Buffer& buffer, const Bindings& scope, bool is_reduced) {
  using Kind = FillSpec::Kind;
  const FillSpec& spec = *owner.fill;
  if (spec.kind == Kind::file) return from_file(spec.file, buffer, is_reduced);
  const std::string seed = owner.stands_for.empty() ? buffer.name : owner.stands_for;
  if (spec.kind == Kind::permutation) {
    if (!is_integer(buffer.element) || !converted(static_cast<double>(buffer.count - 1), buffer.element)) {
      owner.count.place.refuse(
          fmt::format("a permutation needs an integer type that holds {}, and {} has type {}",
                      buffer.count - 1, buffer.name, name_of(buffer.element)));
    }
    return drawn(spec.kind, buffer.element, seed, {});
  }
  std::vector<double> numbers;
  for (const Expression& expression : spec.numbers) {
    const bool is_step = spec.kind == Kind::counting && !numbers.empty() && is_integer(buffer.element);
    numbers.push_back(scope.number(expression, {"random", "counting", "permutation"}));
    if (converted(numbers.back(), is_step ? std::int64_t{} : buffer.element)) continue;
    expression.place.refuse(fmt::format("{} has type {}, which cannot hold {}", buffer.name,
                                        name_of(buffer.element), number_text(numbers.back())));
  }
  if (spec.kind == Kind::random || spec.kind == Kind::sorted) {
    if (!numbers.empty() && !(numbers[0] <= numbers[1] && std::isfinite(numbers[1] - numbers[0]))) {
      spec.numbers[0].place.refuse("a random range is [low, high], finite and in that order");
    }
    return drawn(spec.kind, buffer.element, seed, numbers);
  }
  if (spec.kind == Kind::constant) numbers.push_back(0);
  if (numbers.empty()) numbers = {0, 1};
  return [numbers, element = buffer.element](std::span<std::byte> bytes) {
    std::visit([&]<class T>(T) { count_up(view_as<T>(bytes), numbers[0], numbers[1]); }, element);
  };
}

Buffer sized(const BufferSpec& spec, const Bindings& scope) {
  Buffer buffer{.name = spec.name, .element = spec.element, .role = spec.role};
  if (!spec.image) {
    buffer.count = scope.size(spec.count, "the count of " + spec.name, kCountBits);
    return buffer;
  }
  ImageFormat format = spec.image->format;
  for (const Expression& side : spec.image->sides)
    format.sides.push_back(scope.size(side, "a side of " + spec.name, kSideBits));
  return as_image(buffer, format);
}

}  // namespace

Buffer make_buffer(const BufferSpec& spec, const Bindings& scope, bool is_reduced) {
  Buffer buffer = sized(spec, scope);
  const bool has_counterpart = spec.role == Role::output && !spec.stands_for.empty();
  if (has_counterpart) buffer.stands_for = spec.stands_for;
  const bool is_finer = has_counterpart && size_of(spec.its_element) < size_of(spec.element);
  if (spec.fill) buffer.fill = make_fill(spec, buffer, scope, is_reduced);
  if (spec.expect && !is_reduced) buffer.expect = from_file(*spec.expect, buffer, false);
  buffer.tolerance = spec.tolerance ? Tolerance{scope.amount(spec.tolerance->absolute, "the tolerance"),
                                                scope.amount(spec.tolerance->relative, "the tolerance")}
                                    : default_tolerance(is_finer ? spec.its_element : spec.element);
  return buffer;
}

}  // namespace clwhy

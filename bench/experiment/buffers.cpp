#include "experiment/buffers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <random>

#include "support/error.hpp"

namespace clwhy {
namespace {

using Fill = std::function<void(std::span<std::byte>)>;

constexpr int kCountBits = 40;

// Room for sums taken in another order: about a hundred roundings of a float, and two of a half.
Tolerance default_tolerance(const Element& element) {
  if (is_integer(element)) return {};
  const double share = size_of(element) == 2 ? 1e-3 : size_of(element) == 4 ? 1e-5 : 1e-12;
  return {.relative = share, .typical = share};
}

Fill from_file(const DataFile& file, const Buffer& buffer, bool may_be_longer) {
  const std::size_t bytes = std::filesystem::file_size(file.path);
  const std::string name = file.path.filename().string();
  if (bytes < buffer.bytes() || (bytes > buffer.bytes() && !may_be_longer)) {
    file.place.refuse(fmt::format("{} has {} bytes, and {} needs {}: {} raw values of type {}", name, bytes,
                                  buffer.name, buffer.bytes(), buffer.count, name_of(buffer.element)));
  }
  return [path = file.path, name](std::span<std::byte> to) {
    if (!std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(to.data()), std::ssize(to))) {
      throw Failure("cannot read " + name);
    }
  };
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

Fill make_fill(const FillSpec& spec, const Buffer& buffer, const Scope& scope, bool is_reduced) {
  using Kind = FillSpec::Kind;
  if (spec.kind == Kind::file) return from_file(spec.file, buffer, is_reduced);
  std::vector<double> numbers;
  for (const Expression& expression : spec.numbers) {
    const bool is_step = spec.kind == Kind::counting && !numbers.empty() && is_integer(buffer.element);
    numbers.push_back(scope.number(expression, {"random", "counting"}));
    if (converted(numbers.back(), is_step ? std::int64_t{} : buffer.element)) continue;
    expression.place.refuse(fmt::format("{} has type {}, which cannot hold {}", buffer.name,
                                        name_of(buffer.element), number_text(numbers.back())));
  }
  if (spec.kind == Kind::random) {
    if (!numbers.empty() && !(numbers[0] <= numbers[1] && std::isfinite(numbers[1] - numbers[0]))) {
      spec.numbers[0].place.refuse("a random range is [low, high], finite and in that order");
    }
    return [numbers, element = buffer.element, seed = buffer.name](std::span<std::byte> bytes) {
      std::visit([&]<class T>(T) { draw(view_as<T>(bytes), seed, numbers); }, element);
    };
  }
  if (spec.kind == Kind::constant) numbers.push_back(0);
  if (numbers.empty()) numbers = {0, 1};
  return [numbers, element = buffer.element](std::span<std::byte> bytes) {
    std::visit([&]<class T>(T) { count_up(view_as<T>(bytes), numbers[0], numbers[1]); }, element);
  };
}

}  // namespace

Buffer make_buffer(const BufferSpec& spec, const Scope& scope, bool is_reduced) {
  Buffer buffer{spec.name, spec.element, scope.size(spec.count, "the count of " + spec.name, kCountBits),
                spec.role};
  if (spec.fill) buffer.fill = make_fill(*spec.fill, buffer, scope, is_reduced);
  if (spec.expect && !is_reduced) buffer.expect = from_file(*spec.expect, buffer, false);
  buffer.tolerance = spec.tolerance ? Tolerance{scope.amount(spec.tolerance->absolute, "the tolerance"),
                                                scope.amount(spec.tolerance->relative, "the tolerance")}
                                    : default_tolerance(spec.element);
  return buffer;
}

}  // namespace clwhy

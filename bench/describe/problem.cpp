#include "describe/problem.hpp"

#include <cstring>
#include <limits>
#include <type_traits>

#include "reference/parallel.hpp"

namespace clwhy {
namespace {

// SplitMix64. Inputs reach gigabytes, where the engines of <random> would take most of a run's time.
std::uint64_t scramble(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

template <class T>
void fill_random(std::span<T> values, std::uint64_t seed, double low, double high) {
  constexpr std::ptrdiff_t kPiece = 1 << 20;
  if constexpr (!std::is_integral_v<T>) {
    reference::in_parallel(std::ssize(values), kPiece, [=](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) {
        const auto bits = static_cast<std::int32_t>(scramble(seed, i) >> 40U);
        values[i] = static_cast<T>(low + (high - low) * 0x1p-24 * bits);
      }
    });
  } else {
    const auto words = view_as<std::uint64_t>(std::as_writable_bytes(values));
    reference::in_parallel(std::ssize(words), kPiece, [=](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) words[i] = scramble(seed, i);
    });
    for (std::size_t i = words.size_bytes() / sizeof(T); i < values.size(); ++i) {
      values[i] = static_cast<T>(scramble(seed, i));
    }
  }
}

}  // namespace

Buffer random_input(std::string name, Element element, std::size_t count, double low, double high) {
  std::uint64_t seed = 0;
  for (const char letter : name) seed = scramble(seed, static_cast<unsigned char>(letter));
  auto fill = [=](std::span<std::byte> bytes) {
    std::visit([&](auto value) { fill_random(view_as<decltype(value)>(bytes), seed, low, high); }, element);
  };
  return {std::move(name), element, count, Role::input, fill};
}

Buffer as_image(Buffer buffer, ImageFormat format) {
  buffer.count = format.order().channels;
  for (const std::size_t side : format.sides) buffer.count *= side;
  buffer.image = std::move(format);
  return buffer;
}

void copy_bytes(std::span<const std::byte> from, std::byte* to) {
  constexpr std::ptrdiff_t kPiece = 2 << 20;
  reference::in_parallel(std::ssize(from), kPiece, [=](std::size_t first, std::size_t count) {
    std::memcpy(to + first, from.data() + first, count);
  });
}

Tolerance sum_tolerance(double terms, double magnitude) {
  // Half an epsilon for each addition, one for a product, and one for storing the reference as a float.
  return {.absolute = (terms + 2) * magnitude * std::numeric_limits<float>::epsilon() / 2};
}

double total_bytes(const std::vector<Buffer>& buffers) {
  double total = 0;
  for (const Buffer& buffer : buffers) {
    total += static_cast<double>(buffer.count) * static_cast<double>(buffer.element_bytes());
  }
  return total;
}

}  // namespace clwhy

#pragma once

#include <cstddef>
#include <string>

namespace clwhy {

struct Size {
  std::size_t width = 1;
  std::size_t height = 1;

  [[nodiscard]] std::size_t count() const { return width * height; }
  [[nodiscard]] std::string text() const { return std::to_string(width) + "x" + std::to_string(height); }
  bool operator==(const Size&) const = default;
};

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kMiB = 1024 * kKiB;

constexpr std::size_t ceil_div(std::size_t value, std::size_t step) { return (value + step - 1) / step; }
constexpr std::size_t round_up(std::size_t value, std::size_t step) { return ceil_div(value, step) * step; }

}  // namespace clwhy

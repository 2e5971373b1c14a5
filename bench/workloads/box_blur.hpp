// What BoxBlur's float and 8-bit halves share.
#pragma once

#include "parts/stencil.hpp"
#include "workloads/workload.hpp"

namespace clwhy {

constexpr std::size_t kAskedRadius = 3;  // the questions' 7x7 box
constexpr std::size_t kLongestStrip =
    512;  // rows after which a tuned kernel restarts its running sums, at most
constexpr Size kQuickBoxSize{512, 512};

// One box blur problem.
struct Box {
  explicit Box(const Image& layout);

  [[nodiscard]] bool has_bytes() const { return image.pixel_bytes == 1; }
  [[nodiscard]] Name name(std::string variant) const;
  [[nodiscard]] Launch strips_on_cpu(const char* file, const Choice& choice) const;

  Image image;
  ProblemPtr problem;
};

std::vector<Define> mask_defines(Size mask);

// `widest`, or fewer work-items if those already span all the columns.
std::size_t group_for_strip(std::size_t columns, std::size_t columns_each, std::size_t widest);

// Adds the library baselines and the copy, each with its comparison against `tuned`.
void add_baselines(Suite& suite, const Box& box, const Case& tuned);

// `chosen` is the value of --radius.
void describe_float_boxes(Suite& suite, const std::optional<Extents>& chosen);
void describe_byte_boxes(Suite& suite, const std::optional<Extents>& chosen);

}  // namespace clwhy

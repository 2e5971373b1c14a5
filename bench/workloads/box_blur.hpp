// What BoxBlur's float and 8-bit halves share.
#pragma once

#include "common/stencil.hpp"

namespace clwhy {

struct Box {
  explicit Box(const Image& layout);

  [[nodiscard]] std::string name(const std::string& variant) const;
  [[nodiscard]] std::vector<Define> mask_defines() const;
  [[nodiscard]] Tunable tuned_for_cpu() const;

  Image image;
  ProblemPtr problem;
};

// Adds the peers and the copy, each with its comparison against `tuned`.
void add_rivals(Suite& suite, const Box& box, const Case& tuned);

void describe_float_boxes(Suite& suite);
void describe_byte_boxes(Suite& suite);

}  // namespace clwhy

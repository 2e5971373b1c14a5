#pragma once

#include "parts/tensor_shape.hpp"
#include "reference/tensor_error.hpp"
#include "workloads/workload.hpp"

namespace clwhy {

// One batch of random candidates, and every way to find their errors.
class TensorErrors {
 public:
  TensorErrors(const Suite& suite, TensorShape shape, std::size_t batch);

  // The same for copies of `scheme` with each element moved by up to `distance`, held to `tolerance`.
  [[nodiscard]] TensorErrors near(const reference::Scheme& scheme, float distance, Tolerance tolerance) const;

  [[nodiscard]] std::size_t batch() const { return batch_; }
  [[nodiscard]] Name name(std::string variant) const;

  [[nodiscard]] Case naive() const;
  [[nodiscard]] Case fixed_sizes() const;
  [[nodiscard]] Case dot_products() const;
  [[nodiscard]] Case repacked() const;
  [[nodiscard]] Case by_groups(const std::string& kernel) const;
  [[nodiscard]] Case tuned() const;
  [[nodiscard]] Case eigen() const;

  // These have problems of their own. The first two are given a structure of arrays.
  [[nodiscard]] std::pair<Case, Case> interleaved_and_hoisted() const;
  [[nodiscard]] Case with_plain_sum() const;
  [[nodiscard]] Case with_line_removed() const;

 private:
  [[nodiscard]] Case item_each(const std::string& kernel, ProblemPtr problem) const;
  [[nodiscard]] Case accumulating(const std::string& line, const Problem& problem) const;

  Setup setup_;
  TensorShape shape_;
  std::size_t batch_;
  ProblemPtr problem_;
};

}  // namespace clwhy

#pragma once

#include "workloads/workload.hpp"

namespace clwhy {

// One transpose problem, and every way to solve it.
class Transposes {
 public:
  static constexpr std::size_t kRowsEach = 4;  // elements per work-item of `several`

  explicit Transposes(Size size);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] double useful_bytes() const { return total_bytes(problem_->buffers); }
  [[nodiscard]] Name name(std::string variant) const { return {std::move(variant), {kSizeAxis(size_)}}; }

  [[nodiscard]] Case naive(Size group) const;
  [[nodiscard]] Case gather(Size group) const;
  [[nodiscard]] Case flat(Size group) const;
  [[nodiscard]] Case tiled(Size group) const { return through_tile("tiled", group, 0); }
  [[nodiscard]] Case padded(Size group) const { return through_tile("padded", group, 1); }
  [[nodiscard]] Case several(Size group) const;
  [[nodiscard]] Case tuned(const Setup& setup) const;
  [[nodiscard]] Case baseline(std::string variant, Peer peer) const;
  [[nodiscard]] Case eigen() const { return baseline("eigen", on_host(problem_->reference)); }

 private:
  [[nodiscard]] Case step(std::string variant, const Launch& launch, Size group) const;
  [[nodiscard]] Case through_tile(std::string variant, Size group, int padding) const;

  Size size_;
  ProblemPtr problem_;
};

}  // namespace clwhy

#pragma once

#include "parts/stencil.hpp"
#include "workloads/workload.hpp"

namespace clwhy {

enum class Weights { random, equal, gaussian };

// One convolution problem, and every way to solve it.
class Convolutions {
 public:
  static constexpr std::size_t kBlock = 4;  // the side of the outputs per work-item of `blocked`

  Convolutions(const Suite& suite, Size size, std::size_t filter, Weights weights = Weights::random);

  [[nodiscard]] const Image& image() const { return image_; }
  [[nodiscard]] std::size_t filter() const { return filter_; }
  [[nodiscard]] double flops() const { return problem_->flops; }
  [[nodiscard]] Name name(std::string variant) const;

  [[nodiscard]] Case naive() const;
  [[nodiscard]] Case reserving() const;
  [[nodiscard]] Case reserving_a_float() const;                  // the same code, and so its control
  [[nodiscard]] Case literals(const std::string& kernel) const;  // 3x3, for the weights that it names
  [[nodiscard]] Case tile_switch() const;
  [[nodiscard]] Case strips(const std::string& kernel) const;
  [[nodiscard]] Case scanline(const std::string& variant, std::size_t rows) const;
  [[nodiscard]] Case scanline_ring() const;
  [[nodiscard]] Case blocked() const;
  [[nodiscard]] Case separable() const;  // for Gaussian weights
  [[nodiscard]] Case tuned() const;
  [[nodiscard]] Case baseline(std::string variant, Peer peer) const;
  [[nodiscard]] Case eigen() const;
  [[nodiscard]] Case plain_loop() const;

  // Each pair is a control and a treatment that share a problem of their own.
  [[nodiscard]] std::pair<Case, Case> blends() const;
  [[nodiscard]] std::pair<Case, Case> with_transfers(std::size_t launches) const;

 private:
  [[nodiscard]] Launch per_output(const std::string& kernel, std::vector<Argument> buffers) const;
  [[nodiscard]] Case single(const std::string& variant, Launch launch) const;
  [[nodiscard]] Case through_local(const std::string& kernel, Size range, Size group) const;

  Setup setup_;
  Image image_;
  std::size_t filter_;
  Size square_;
  Size row_;
  ProblemPtr problem_;
};

// A square matrix product, as a yardstick with far more reuse than a convolution has.
struct MatrixProducts {
  MatrixProducts(const Setup& setup, std::size_t side);

  Case tiled;
  Case eigen;
  Case plain_loop;
};

}  // namespace clwhy

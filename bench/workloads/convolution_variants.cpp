#include "workloads/convolution_variants.hpp"

#include <cmath>
#include <numeric>

#include "reference/matrix_product.hpp"
#include "workloads/convolution_tuned.hpp"

namespace clwhy {
namespace {

const Axis kFilterAxis{.name = "filter", .unit = "taps per side"};
const Axis kLaunchesAxis{.name = "launches", .unit = "launches"};

const std::vector<Argument> kBuffers{"in", "weights", "out"};

constexpr Size kWarpRow{32, 1};  // the group of a scanline

constexpr std::size_t kSpareInputs = 16;  // after the last row, for the tuned kernels' last vector loads

// The magnitudes of the weights add up to at most this, and inputs lie within 1.
constexpr double kWeightsTotal = 2;

// Normalised, with a sigma of the radius: 1 for 3x3, as in convolution_literals.cl.
std::vector<double> gaussian(std::size_t filter) {
  const double radius = static_cast<double>(filter - 1) / 2;
  std::vector<double> taps(filter);
  for (std::size_t i = 0; i < filter; ++i)
    taps[i] = std::exp(-std::pow(static_cast<double>(i) / radius - 1, 2) / 2);
  const double total = std::reduce(taps.begin(), taps.end());
  for (double& tap : taps) tap /= total;
  return taps;
}

Routine on_arrays(const Image& image, decltype(reference::convolve_plainly)* convolve) {
  return [=](const Arrays& arrays) {
    convolve(stencil_of(image), arrays.get<float>("in"), arrays.get<float>("weights"),
             arrays.get<float>("out"));
  };
}

Problem make_problem(const Image& image, Weights weights) {
  const std::size_t filter = image.mask().width;
  const auto count = static_cast<double>(filter * filter);
  Problem problem{.buffers = {input<float>("in", image.input_count() + kSpareInputs),
                              output<float>("out", image.size.count())},
                  .reference = on_arrays(image, reference::convolve<double>),
                  .tolerance = sum_tolerance(count, kWeightsTotal),
                  .useful_bytes = image.useful_bytes(),
                  .flops = 2 * count * static_cast<double>(image.size.count())};
  if (weights == Weights::random) {
    problem.buffers.push_back(
        input<float>("weights", filter * filter, -kWeightsTotal / count, kWeightsTotal / count));
    return problem;
  }
  const std::vector<double> taps =
      weights == Weights::equal ? std::vector(filter, 1 / std::sqrt(count)) : gaussian(filter);
  problem.buffers.push_back(input<float>(
      "taps", filter, [=](std::span<float> to) { std::copy(taps.begin(), taps.end(), to.begin()); }));
  problem.buffers.push_back(input<float>("weights", filter * filter, [=](std::span<float> to) {
    for (std::size_t k = 0; k < to.size(); ++k)
      to[k] = static_cast<float>(taps[k / filter] * taps[k % filter]);
  }));
  return problem;
}

}  // namespace

Convolutions::Convolutions(const Suite& suite, Size size, std::size_t filter, Weights weights)
    : setup_(suite.setup()),
      image_{.size = size, .halo = Extents::all(filter / 2)},
      filter_(filter),
      square_(suite.group(kSquareGroup)),
      row_{suite.group(kWarpRow).count(), 1},
      problem_(share(make_problem(image_, weights))) {}

Name Convolutions::name(std::string variant) const {
  return {std::move(variant), {kSizeAxis(image_.size), kFilterAxis(filter_)}};
}

// A kernel of convolution.cl, with a work-item per output.
Launch Convolutions::per_output(const std::string& kernel, std::vector<Argument> buffers) const {
  return stencil_kernel(image_, "convolution.cl", kernel, std::move(buffers))
      .with_defines({{"FILTER", filter_}})
      .over(image_.size)
      .in_groups_of(square_);
}

Case Convolutions::single(const std::string& variant, Launch launch) const {
  Case step = launching(name(variant), problem_, std::move(launch));
  step.note = "groups " + step.params.front().text;
  return step;
}

Case Convolutions::through_local(const std::string& kernel, Size range, Size group) const {
  return single(kernel,
                stencil_kernel(image_, "convolution_local.cl", kernel, kBuffers)
                    .with_defines({{"FILTER", filter_}, {"GROUP_X", group.width}, {"GROUP_Y", group.height}})
                    .over(range)
                    .in_groups_of(group));
}

Case Convolutions::naive() const { return single("naive", per_output("naive", kBuffers)); }

Case Convolutions::reserving() const {
  const Image tile{.size = square_, .halo = image_.halo};
  const LocalBytes reserved{tile.with_halo().count() * sizeof(float)};
  return single("reserving", per_output("reserving", {"in", "weights", "out", reserved}));
}

Case Convolutions::reserving_a_float() const {
  return single("reserving_a_float",
                per_output("reserving", {"in", "weights", "out", LocalBytes{sizeof(float)}}));
}

Case Convolutions::literals(const std::string& kernel) const {
  Case variant = single(kernel, stencil_kernel(image_, "convolution_literals.cl", kernel, {"in", "out"})
                                    .over(image_.size)
                                    .in_groups_of(square_));
  if (kernel == "double_literals" && !setup_.device.has_double) variant.skip = "the device has no doubles";
  return variant;
}

Case Convolutions::tile_switch() const { return through_local("tile_switch", image_.size, square_); }

Case Convolutions::strips(const std::string& kernel) const {
  return through_local(kernel, {image_.size.width, 1}, square_);
}

Case Convolutions::scanline_ring() const {
  return through_local("scanline_ring", {image_.size.width, 1}, row_);
}

Case Convolutions::scanline(const std::string& variant, std::size_t rows) const {
  return single(variant, per_output("scanline", kBuffers)
                             .with_defines({{"ROWS", rows}})
                             .over(blocks_of(image_.size, {1, rows}))
                             .in_groups_of(row_));
}

Case Convolutions::blocked() const {
  return single("blocked", per_output("blocked", kBuffers)
                               .with_defines({{"BLOCK", kBlock}})
                               .over(blocks_of(image_.size, {kBlock, kBlock})));
}

Case Convolutions::separable() const {
  const Size rows{image_.size.width, image_.with_halo().height};
  const auto pass = [&](const char* from, const char* to, std::size_t step, Size size, std::size_t pitch) {
    return per_output("one_direction", {})
        .with_args(from, "taps", to, as_int(step), as_int(size.width), as_int(size.height), as_int(pitch))
        .over(size);
  };
  Case variant = single("separable", pass("in", "rows", 1, rows, image_.pitch()));
  variant.launches.push_back(pass("rows", "out", rows.width, image_.size, rows.width));
  variant.scratch = {scratch<float>("rows", rows.count())};
  variant.own_flops = 2 * problem_->flops / static_cast<double>(filter_);  // two of the filter's rows
  return variant;
}

Case Convolutions::tuned() const {
  return {
      .name = name("tuned"), .problem = problem_, .tunable = tuned_convolution(setup_, image_, *problem_)};
}

Case Convolutions::baseline(std::string variant, Peer peer) const {
  return {.name = name(std::move(variant)), .problem = problem_, .peer = std::move(peer)};
}

Case Convolutions::eigen() const {
  return baseline("eigen", on_host(on_arrays(image_, reference::convolve<float>)));
}

Case Convolutions::plain_loop() const {
  return baseline("plain_loop", on_host(on_arrays(image_, reference::convolve_plainly)));
}

std::pair<Case, Case> Convolutions::blends() const {
  Problem blended = *problem_;
  blended.buffers.push_back(input<float>("other", image_.size.count()));
  blended.useful_bytes = image_.useful_bytes() + total_bytes({blended.buffers.back()});
  blended.reference = [convolve = problem_->reference](const Arrays& arrays) {
    convolve(arrays);
    const auto other = arrays.get<float>("other");
    const auto out = arrays.get<float>("out");
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = (out[i] + other[i]) / 2;
  };
  Case apart = single("then_blend", per_output("naive", {"in", "weights", "blurred"}));
  apart.launches.push_back(per_output("blend", {"blurred", "other", "out"}));
  apart.scratch = {scratch<float>("blurred", image_.size.count())};
  Case fused = single("fused_blend", per_output("fused_blend", {"in", "weights", "other", "out"}));
  apart.problem = fused.problem = share(blended);
  return {apart, fused};
}

std::pair<Case, Case> Convolutions::with_transfers(std::size_t launches) const {
  Problem repeated = *problem_;
  repeated.useful_bytes = image_.useful_bytes() * static_cast<double>(launches);
  repeated.flops *= static_cast<double>(launches);
  repeated.traffic = Traffic::none;
  const ProblemPtr problem = share(repeated);
  const auto loops = [launches, once = on_arrays(image_, reference::convolve_plainly)](const Arrays& arrays) {
    for (std::size_t i = 0; i < launches; ++i) once(arrays);
  };
  const Param count = kLaunchesAxis(launches);
  return {{.name = name("repeated_loop").with(count), .problem = problem, .peer = on_host(loops)},
          {.name = name("with_transfers").with(count),
           .problem = problem,
           .launches = std::vector(launches, per_output("naive", kBuffers)),
           .uploads = {{.from = "in", .to = "in"}},
           .downloads = {{.from = "out", .to = "out"}},
           .params = {kGroupAxis(square_)}}};
}

MatrixProducts::MatrixProducts(const Setup& setup, std::size_t side) {
  const Size group = setup.fit(kSquareGroup) == kSquareGroup ? kSquareGroup : Size{8, 8};
  const auto routine = [side](decltype(reference::multiply_plainly)* multiply) -> Routine {
    return [=](const Arrays& arrays) {
      multiply(as_int(side), arrays.get<float>("a"), arrays.get<float>("b"), arrays.get<float>("out"));
    };
  };
  const Size size{side, side};
  const auto n = static_cast<double>(side);
  const ProblemPtr problem =
      share({.buffers = {input<float>("a", size.count()), input<float>("b", size.count()),
                         output<float>("out", size.count())},
             .reference = routine(reference::multiply<double>),
             .tolerance = sum_tolerance(n, n / 2),  // twice the mean magnitude of n products
             .flops = 2 * n * n * n});
  tiled = launching({"product_tiled", {kSizeAxis(size)}}, problem,
                    kernel("workloads/matrix_product.cl", "tiled")
                        .with_defines({{"TILE", group.width}})
                        .with_args("a", "b", "out", as_int(side))
                        .over(size)
                        .in_groups_of(group));
  tiled.is_baseline = true;
  eigen = {.name = tiled.name.as("product_eigen"),
           .problem = problem,
           .peer = on_host(routine(reference::multiply<float>))};
  plain_loop = {.name = tiled.name.as("product_loop"),
                .problem = problem,
                .peer = on_host(routine(reference::multiply_plainly))};
}

}  // namespace clwhy

#include "workloads/convolution_variants.hpp"

#include <cmath>
#include <numeric>

namespace clwhy {
namespace {

const std::vector<Argument> kBuffers{"in", "weights", "out"};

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
  Problem problem{
      .buffers = {input<float>("in", image.input_count()), output<float>("out", image.size.count())},
      .reference = on_arrays(image, reference::convolve<double>),
      .tolerance = sum_tolerance(count, 2),
      .useful_bytes = image.useful_bytes(),
      .flops = 2 * count * static_cast<double>(image.size.count())};
  if (weights == Weights::random) {
    problem.buffers.push_back(input<float>("weights", filter * filter, -2 / count, 2 / count));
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

Launch gpu_launch(const Image& image, const Choice& choice, Size group) {
  const Size block{choice.at("COLUMNS"), choice.at("ROWS")};
  const auto defines = as_defines(
      choice, {{"FILTER", image.mask().width}, {"RAGGED", image.size.width % block.width == 0 ? 0 : 1}});
  return stencil_launch(image, "convolution_gpu.cl", "tuned", defines, kBuffers, blocks_of(image.size, block),
                        group);
}

Tunable short_walks(const Image& image) {
  const auto launches = [=](const Choice& choice) {
    return std::vector{gpu_launch(image, choice, {choice.at("GROUP_X"), choice.at("GROUP_Y")})};
  };
  const std::size_t filter = image.mask().width;
  return {{{"COLUMNS", {4, 8}},
           starting_at("ROWS", filter == 3 ? 2 : 4, {2, 4, 8}),
           starting_at("GROUP_X", filter == 5 ? 128 : 64, {32, 64, 128}),
           starting_at("GROUP_Y", filter == 3 ? 1 : 4, {1, 4})},
          launches};
}

// Each walk wastes its first rows, so walks are as long as still gives every unit ITEMS_A_UNIT work-items.
Tunable long_walks(const Image& image, std::size_t units) {
  const auto launches = [=](Choice choice) {
    const std::size_t across = round_up(ceil_div(image.size.width, choice.at("COLUMNS")), 128);
    const std::size_t bands = std::max<std::size_t>(units * choice.at("ITEMS_A_UNIT") / across, 1);
    choice["ROWS"] = std::clamp<std::size_t>(ceil_div(image.size.height, bands), 32, 1024);
    return std::vector{gpu_launch(image, choice, {128, 1})};
  };
  const std::size_t filter = image.mask().width;
  return {{starting_at("COLUMNS", filter <= 11 ? 8 : 4, {4, 8}),
           starting_at("ITEMS_A_UNIT", filter <= 11 ? 256 : 512, {256, 512, 1024}),
           starting_at("STAGED", filter <= 11 ? 0 : 1, {1}),
           starting_at("SKIP", filter <= 11 ? filter : 6, {6, 9, filter})},
          launches};
}

Tunable tuned_for_cpu(const Image& image, std::size_t lanes) {
  const auto launches = [=](const Choice& choice) -> std::vector<Launch> {
    const auto defines =
        as_defines(choice, {{"FILTER", image.mask().width}, {"FLOATS", vector_of("float", lanes)}});
    return {stencil_launch(image, "convolution_cpu.cl", "tuned", defines, kBuffers,
                           {1, ceil_div(image.size.height, choice.at("ROWS"))}, {1, 1})};
  };
  const Parameter stream{
      "STREAM", image.size.width % lanes == 0 ? std::vector<std::size_t>{1, 0} : std::vector<std::size_t>{0}};
  return {
      {starting_at("ROWS", image.mask().width <= 7 ? 4 : 8, {2, 4, 8, 12}), {"AHEAD", {128, 512}}, stream},
      launches};
}

}  // namespace

Convolutions::Convolutions(const Suite& suite, Size size, std::size_t filter, Weights weights)
    : settings_(suite.settings()),
      image_{size, Extents::all(filter / 2)},
      filter_(filter),
      square_(suite.group({16, 16})),
      row_{suite.group({32, 1}).count(), 1},
      problem_(share(make_problem(image_, weights))) {}

std::string Convolutions::name(const std::string& variant) const {
  return fmt::format("{}/size:{}/filter:{}", variant, image_.size.text(), filter_);
}

Launch Convolutions::launch(const std::string& kernel, std::vector<Argument> buffers) const {
  return stencil_launch(image_, "convolution.cl", kernel, {{"FILTER", filter_}}, std::move(buffers),
                        image_.size, square_);
}

Case Convolutions::single(const std::string& variant, Launch launch) const {
  const std::string note = fmt::format("groups {}", fmt::join(launch.local, "x"));
  return {.name = name(variant), .problem = problem_, .launches = {std::move(launch)}, .note = note};
}

Case Convolutions::through_local(const std::string& kernel, Size range, Size group) const {
  const std::vector<Define> defines{{"FILTER", filter_}, {"GROUP_X", group.width}, {"GROUP_Y", group.height}};
  return single(kernel,
                stencil_launch(image_, "convolution_local.cl", kernel, defines, kBuffers, range, group));
}

Case Convolutions::naive() const { return single("naive", launch("naive", kBuffers)); }

Case Convolutions::reserving() const {
  const LocalBytes tile{Image{square_, image_.halo}.with_halo().count() * sizeof(float)};
  return single("reserving", launch("reserving", {"in", "weights", "out", tile}));
}

Case Convolutions::literals(const std::string& kernel) const {
  Case variant = single(kernel, stencil_launch(image_, "convolution_literals.cl", kernel, {}, {"in", "out"},
                                               image_.size, square_));
  if (kernel == "double_literals" && !settings_.device.has_double) variant.skip = "the device has no doubles";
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
  return single(variant,
                stencil_launch(image_, "convolution.cl", "scanline", {{"FILTER", filter_}, {"ROWS", rows}},
                               kBuffers, blocks_of(image_.size, {1, rows}), row_));
}

Case Convolutions::blocked() const {
  return single("blocked", stencil_launch(image_, "convolution.cl", "blocked", {{"FILTER", filter_}},
                                          kBuffers, blocks_of(image_.size, {4, 4}), square_));
}

Case Convolutions::separable() const {
  const Size rows{image_.size.width, image_.with_halo().height};
  const auto pass = [&](const char* from, const char* to, std::size_t step, Size size, std::size_t pitch) {
    Launch one = launch("one_direction", {});
    one.args = {from, "taps", to, as_int(step), as_int(size.width), as_int(size.height), as_int(pitch)};
    one.global = {size.width, size.height};
    return one;
  };
  Case variant = single("separable", pass("in", "rows", 1, rows, image_.pitch()));
  variant.launches.push_back(pass("rows", "out", rows.width, image_.size, rows.width));
  variant.scratch = {scratch<float>("rows", rows.count())};
  variant.own_flops = 2 * problem_->flops / static_cast<double>(filter_);
  return variant;
}

Case Convolutions::tuned() const {
  return {.name = name("tuned"),
          .problem = problem_,
          .tunable = !settings_.gpu_kernels ? tuned_for_cpu(image_, settings_.lanes())
                     : filter_ <= 7         ? short_walks(image_)
                                            : long_walks(image_, settings_.device.compute_units)};
}

Case Convolutions::peer(const std::string& variant, Peer peer) const {
  return {.name = name(variant), .problem = problem_, .peer = std::move(peer)};
}

Case Convolutions::eigen() const {
  return peer("eigen", on_host(on_arrays(image_, reference::convolve<float>)));
}

Case Convolutions::plain_loop() const {
  return peer("plain_loop", on_host(on_arrays(image_, reference::convolve_plainly)));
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
  Case apart = single("then_blend", launch("naive", {"in", "weights", "blurred"}));
  apart.launches.push_back(launch("blend", {"blurred", "other", "out"}));
  apart.scratch = {scratch<float>("blurred", image_.size.count())};
  Case fused = single("fused_blend", launch("fused_blend", {"in", "weights", "other", "out"}));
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
  const std::string keys = fmt::format("/launches:{}", launches);
  return {{.name = name("repeated_loop") + keys, .problem = problem, .peer = on_host(loops)},
          {.name = name("with_transfers") + keys,
           .problem = problem,
           .launches = std::vector(launches, launch("naive", kBuffers)),
           .uploads = {{"in", "in"}},
           .downloads = {{"out", "out"}}}};
}

}  // namespace clwhy

#include "workloads/box_blur.hpp"

#include "baselines/baselines.hpp"
#include "parts/comparisons.hpp"

namespace clwhy {
namespace {

const Axis kTypeAxis{.name = "type"};
const Axis kRadiusAxis{.name = "radius", .unit = "pixels"};

constexpr const char* kNppTruncating = "NPP in two truncating passes";

const Flag kRadiusFlag{
    .name = "radius",
    .shape = "R or L,R,U,D",
    .rule = "a box's radius from 1 to 64, or its reach on each side from 0 to 64",
    .separator = ',',
    .least = 0,
    .most = 64,
    .accepts =
        [](const FlagValue& reach) { return reach.size() == 4 || (reach.size() == 1 && reach[0] > 0); },
    .under_check = {kAskedRadius}};

template <class Pixel>
ProblemPtr make_problem(const Image& image, Tolerance tolerance) {
  const auto reference = [image](const Arrays& arrays) {
    reference::box_blur(stencil_of(image), arrays.get<Pixel>("in"), arrays.get<Pixel>("out"));
  };
  // Floats are positive, like pixels, so that a running sum's error has nothing to cancel against.
  return share(
      {.buffers = {input<Pixel>("in", image.input_count(), 0, 1), output<Pixel>("out", image.size.count())},
       .reference = reference,
       .tolerance = tolerance,
       .useful_bytes = image.useful_bytes()});
}

void describe(Suite& suite) {
  std::optional<Extents> chosen;
  if (const auto reach = suite.given(kRadiusFlag)) chosen = Extents::of(*reach);
  describe_float_boxes(suite, chosen);
  describe_byte_boxes(suite, chosen);
}

const std::vector<VariantInfo> kVariants = with_common_variants(
    {{.name = "naive", .description = "every tap from global memory", .step = Step::first},
     {.name = "running_sums", .description = "running sums, in two passes"},
     {.name = "scanline", .description = "running sums down and plain sums across, in one pass"},
     {.name = "blocked", .description = "a block of adjacent columns per work-item"},
     {.name = "interleaved", .description = "a block of interleaved columns per work-item"},
     {.name = "separable", .description = "blocks of adjacent columns, in two passes"},
     {.name = "staged", .description = "two passes, each block copied to local memory first"},
     {.name = "best_interleaved", .description = "interleaved columns, with the fastest block size"},
     {.name = "best_staged", .description = "two staged passes, with the fastest block size"},
     {.name = "edge_loops", .description = "a tile whose halo the edge work-items load"},
     {.name = "cooperative", .description = "a tile that all work-items load alike"},
     {.name = "padded", .description = "the cooperative tile with padded rows"},
     {.name = "widened", .description = "the cooperative tile with a 32-bit word per pixel"},
     {.name = "divide_once", .description = "summed in floats, with one division per pixel"},
     {.name = "divide_each", .description = "summed in floats, with a division per tap"},
     {.name = "peer_npp_truncating", .description = kNppTruncating}},
    "running sums over vectors of pixels");

const Fixture fixture("BoxBlur", describe,
                      {.role = CaseRole::workload, .flags = {kRadiusFlag}, .variants = kVariants});

}  // namespace

Box::Box(const Image& layout)
    : image(layout),
      problem(has_bytes()
                  ? make_problem<std::uint8_t>(image, {})
                  : make_problem<float>(image, sum_tolerance(static_cast<double>(image.mask().count()), 1))) {
}

Name Box::name(std::string variant) const {
  const Extents& halo = image.halo;
  const Param radius =
      halo.is_even() ? kRadiusAxis(halo.left)
                     : kRadiusAxis(fmt::format("{},{},{},{}", halo.left, halo.right, halo.up, halo.down));
  return {std::move(variant), {kTypeAxis(has_bytes() ? "u8" : "f32"), kSizeAxis(image.size), radius}};
}

std::vector<Define> mask_defines(Size mask) { return {{"MASK_X", mask.width}, {"MASK_Y", mask.height}}; }

std::size_t group_for_strip(std::size_t columns, std::size_t columns_each, std::size_t widest) {
  constexpr std::size_t kWarp = 32;
  return std::min(widest, round_up(ceil_div(columns, columns_each), kWarp));
}

Launch Box::strips_on_cpu(const char* file, const Choice& choice) const {
  return stencil_kernel(image, file, "tuned", {"in", "out"})
      .with_defines(as_defines(choice))
      .over(blocks_of(image.size, {choice.at("COLUMNS"), choice.at("ROWS")}))
      .in_groups_of(kOneItem);
}

void add_baselines(Suite& suite, const Box& box, const Case& tuned) {
  const auto add = [&](const char* variant, const Peer& peer, const char* in_words) {
    Case library{.name = box.name(variant), .problem = box.problem, .peer = peer};
    if (box.has_bytes()) {
      library.own_tolerance = {.absolute = 1};
      library.note = "may round differently, so one grey level is allowed";
    }
    add_rival(suite, tuned, library, in_words);
  };
  add("peer_npp", npp_box_blur(box.image), kNpp);
  if (box.has_bytes()) {
    add_rival(suite, tuned,
              {.name = box.name("peer_npp_truncating"),
               .problem = box.problem,
               .peer = npp_truncating_box_blur(box.image),
               .own_tolerance = Tolerance{.absolute = 2},
               .note = "each of two passes truncates, so two grey levels are allowed"},
              kNppTruncating);
  }
  add("peer_opencv_opencl", opencv_opencl_box_blur(box.image), kOpenCvOnDevice);
  // At a GPU's default sizes host code is slow, and no yardstick.
  if (!suite.device().is_gpu || suite.setup().size)
    add("peer_opencv", opencv_box_blur(box.image), kOpenCvOnHost);
  add_copy(suite, tuned, box.image.useful_bytes());
}

}  // namespace clwhy

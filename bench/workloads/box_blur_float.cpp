// Why is local memory faster on a CPU, which has none?
#include "harness/search.hpp"
#include "workloads/box_blur.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kRun = 128;  // as in the kernel
constexpr std::size_t kScanlineGroup = 256;

// One launch's share of the work: all of it, or one direction of a separable blur.
struct Pass {
  Size mask;
  Size size;
  std::size_t pitch;
  const char* from;
  const char* to;

  [[nodiscard]] Launch launch(const char* kernel, std::vector<Define> defines, Size range, Size group) const {
    defines.insert(defines.end(), {{"MASK_X", mask.width}, {"MASK_Y", mask.height}});
    return {"workloads/box_blur.cl",
            kernel,
            defines,
            {from, to, as_int(size.width), as_int(size.height), as_int(pitch)},
            {range.width, range.height},
            {group.width, group.height}};
  }
};

Pass whole(const Image& image) { return {image.mask(), image.size, image.pitch(), "in", "out"}; }

std::vector<Pass> separated(const Image& image) {
  return {
      {{image.mask().width, 1}, {image.size.width, image.with_halo().height}, image.pitch(), "in", "rows"},
      {{1, image.mask().height}, image.size, image.size.width, "rows", "out"}};
}

std::vector<Buffer> rows_between(const Image& image) {
  return {scratch<float>("rows", image.size.width * image.with_halo().height)};
}

// Each step of a running sum rounds twice, at the size of the whole sum.
Tolerance running_tolerance(const Image& image, std::size_t run) {
  return sum_tolerance(static_cast<double>(2 * run + image.mask().width + image.mask().height), 1);
}

// The three things in which the question's two kernels differ.
struct Traits {
  bool separable = false;
  bool interleaved = false;
  bool staged = false;
};

Case blocked(const Suite& suite, const Box& box, const std::string& variant, Traits traits) {
  const auto launches = [image = box.image, traits, chosen = suite.settings().group](const Choice& choice) {
    const Size block{choice.at("BLOCK_X"), choice.at("BLOCK_Y")};
    const std::size_t cache_columns = choice.at("CACHE_X");
    const Size group = chosen.value_or(Size{choice.at("GROUP"), 1});
    std::vector<Launch> passes;
    if (block.width % cache_columns != 0) return passes;
    for (const Pass& pass : traits.separable ? separated(image) : std::vector{whole(image)}) {
      Launch& launch =
          passes.emplace_back(pass.launch(traits.staged ? "staged" : "blocked",
                                          as_defines(choice, {{"INTERLEAVED", traits.interleaved ? 1 : 0}}),
                                          blocks_of(pass.size, block), group));
      const std::size_t floats =
          (cache_columns + pass.mask.width - 1) * (block.height + pass.mask.height - 1);
      if (traits.staged)
        launch.args.insert(launch.args.begin() + 2, LocalBytes{group.count() * floats * sizeof(float)});
    }
    return passes;
  };
  const std::vector<Parameter> for_gpu{
      {"GROUP", {32}}, {"BLOCK_X", {8, 2}}, {"BLOCK_Y", {8, 2}}, {"CACHE_X", {2, 8}}};
  const std::vector<Parameter> for_cpu{
      {"GROUP", {8}}, {"BLOCK_X", {32, 128}}, {"BLOCK_Y", {8, 32}}, {"CACHE_X", {32, 8}}};
  return {.name = box.name(variant),
          .problem = box.problem,
          .tunable = {suite.settings().gpu_kernels ? for_gpu : for_cpu, launches, Search::unless_saved},
          .scratch = traits.separable ? rows_between(box.image) : std::vector<Buffer>{}};
}

// With the same blocking for all, so that a comparison changes one thing.
Case untuned(Case variant) {
  const Choice choice = default_choice(variant.tunable);
  variant.launches = variant.tunable.launches(choice);
  variant.tunable = {};
  variant.note = to_string(choice);
  return variant;
}

void add_question(Suite& suite, const Box& box) {
  const auto add = [&](const std::string& variant, Traits traits) {
    return suite.add(untuned(blocked(suite, box, variant, traits)));
  };
  const Case contiguous = add("blocked", {});
  suite.compare({box.name("access_order"), contiguous, add("interleaved", {.interleaved = true}),
                 "Columns interleaved among the work-items, against side by side"});
  const Case separable = add("separable", {.separable = true});
  const char* fewer = "two rows of taps in place of a rectangle outweigh the second trip through memory";
  suite.compare({box.name("separability"),
                 contiguous,
                 separable,
                 "Two passes, against one, blocked alike",
                 {Verdict::faster, fewer, fewer}});
  suite.compare({box.name("staging"),
                 separable,
                 add("staged", {.separable = true, .staged = true}),
                 "Each work-item's block staged in local memory, against read in place",
                 {Verdict::slower, "each block is copied once more, and no other work-item shares the copy",
                  "local memory is ordinary memory here, so staging is only one more copy"}});
  const Case direct = suite.add(blocked(suite, box, "best_interleaved", {.interleaved = true}));
  suite.compare({box.name("as_asked"), direct,
                 suite.add(blocked(suite, box, "best_staged", {.separable = true, .staged = true})),
                 "The separable, staged kernel, against the direct, interleaved one, each tuned"});
}

void add_running_sums(Suite& suite, const Box& box, bool compared) {
  const Image& image = box.image;
  const Size group = suite.group({16, 16});
  const Case naive =
      suite.add({box.name("naive"), box.problem, {whole(image).launch("naive", {}, image.size, group)}});

  Case running{.name = box.name("running_sums"),
               .problem = box.problem,
               .scratch = rows_between(image),
               .own_tolerance = running_tolerance(image, 2 * kRun)};
  for (const Pass& pass : separated(image)) {
    running.launches.push_back(
        pass.launch("running_sum", {},
                    blocks_of(pass.size, pass.mask.width == 1 ? Size{1, kRun} : Size{kRun, 1}), group));
  }
  const Size strips = blocks_of(image.size, {kScanlineGroup - (image.mask().width - 1), kRun});
  const Case scanline{
      .name = box.name("scanline"),
      .problem = box.problem,
      .launches = {whole(image).launch("scanline", {}, {strips.width * kScanlineGroup, strips.height},
                                       {kScanlineGroup, 1})},
      .own_tolerance = running_tolerance(image, kRun)};
  suite.add(running);
  suite.add(scanline);
  if (!compared) return;
  suite.compare({running.name,
                 naive,
                 running,
                 "Running sums in two passes, against the naive kernel",
                 {Verdict::slower,
                  "along a row, neighbouring work-items are a whole run apart, so nothing coalesces"}});
  suite.compare(
      {scanline.name, naive, scanline, "A separable scanline for each work-group, against the naive kernel"});
}

Tunable tuned_for_gpu(const Box& box) {
  const auto launches = [box](const Choice& choice) -> std::vector<Launch> {
    const Size mask = box.image.mask();
    const std::size_t group = choice.at("GROUP");
    const std::size_t columns = choice.at("COLUMNS");
    const std::size_t overlap = round_up(mask.width - 1, 8);
    const bool fits_registers = (mask.height + 2 * choice.at("BATCH")) * columns <= (group > 256 ? 100 : 200);
    if (!fits_registers || 2 * overlap > group * columns) return {};
    std::vector<Define> defines = as_defines(choice, box.mask_defines());
    defines.insert(defines.end(), {{"FLOATS", vector_of("float", columns)},
                                   {"RAGGED", box.image.size.width % 4 == 0 ? 0 : 1}});
    const Size strips = blocks_of(box.image.size, {group * columns - overlap, choice.at("ROWS")});
    return {stencil_launch(box.image, "box_blur_gpu.cl", "tuned", defines, {"in", "out"},
                           {strips.width * group, strips.height}, {group, 1})};
  };
  const std::size_t side = std::max(box.image.mask().width, box.image.mask().height);
  return {{starting_at("COLUMNS", side <= 17 ? 2 : 1, {1, 2, 4}),
           starting_at("GROUP", side <= 17 ? 128 : 256, {64, 128, 256, 512}),
           starting_at("ROWS",
                       side <= 9    ? 8
                       : side <= 17 ? 16
                                    : 128,
                       {8, 16, 32, 64, 128, 256}),
           {"BATCH", {8, 4}}},
          launches};
}

void describe_radius(Suite& suite, Extents halo, bool is_asked) {
  const Size large = suite.size({8192, 8192}, {8192, 8192}, {512, 512});
  const Box ladder({suite.size(large, {2048, 2048}, large), halo});
  const auto add_tuned = [&](const Box& box) {
    return suite.add({.name = box.name("tuned"),
                      .problem = box.problem,
                      .tunable = suite.settings().gpu_kernels ? tuned_for_gpu(box) : box.tuned_for_cpu(),
                      .own_tolerance = running_tolerance(box.image, 512)});
  };
  const bool has_ladder =
      suite.settings().radius || halo.left <= 8;  // beyond, the naive kernel takes seconds
  if (has_ladder) add_running_sums(suite, ladder, is_asked || halo.left == 1);
  if (is_asked) add_question(suite, ladder);
  if (has_ladder && ladder.image.size != large) add_tuned(ladder);
  const Box box = ladder.image.size == large ? ladder : Box({large, halo});
  add_rivals(suite, box, add_tuned(box));
}

}  // namespace

void describe_float_boxes(Suite& suite) {
  const auto all = Extents::all;
  for (const Extents halo :
       suite.values(suite.settings().radius, {all(1), all(3), all(8), all(32)}, {all(3)})) {
    describe_radius(suite, halo, suite.settings().radius || halo == all(3));
  }
}

}  // namespace clwhy

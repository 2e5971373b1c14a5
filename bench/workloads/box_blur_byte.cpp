// Why is a 7x7 box filter slower with local memory?
#include "parts/comparisons.hpp"
#include "workloads/box_blur.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kLargestRadius = 7;  // beyond, a sum does not fit 16 bits
constexpr std::size_t kBanks = 32;
constexpr std::size_t kPaddedRowBytes = 32;
constexpr std::size_t kTunedColumns = 16;  // the pixels of one 16-byte access
constexpr std::size_t kColumnsEach = 4;    // that a work-item of the GPU's kernel sums downwards

struct Tile {
  const char* cell = "uchar";
  std::size_t pitch = 0;  // in cells
};

// The kernels of box_blur_u8.cl.
struct ByteBoxSteps {
  Box box;
  Size group;

  [[nodiscard]] std::size_t tile_width() const { return group.width + 2 * box.image.halo.left; }

  [[nodiscard]] Case make(const char* variant, const char* kernel, Tile tile,
                          std::vector<Argument> args) const {
    Case step = launching(box.name(variant), box.problem,
                          stencil_kernel(box.image, "box_blur_u8.cl", kernel, std::move(args))
                              .with_defines({{"RADIUS", box.image.halo.left},
                                             {"GROUP_X", group.width},
                                             {"GROUP_Y", group.height},
                                             {"CELL", tile.cell},
                                             {"TILE_PITCH", tile.pitch}})
                              .over(box.image.size)
                              .in_groups_of(group));
    step.note = "groups " + group.text();
    return step;
  }
  [[nodiscard]] Case plain(const char* kernel) const {
    return make(kernel, kernel, {.pitch = tile_width()}, {"in", "out"});
  }
  [[nodiscard]] Case dividing(const char* kernel) const {
    return make(kernel, kernel, {.pitch = tile_width()},
                {"in", "out", static_cast<float>(box.image.mask().count())});
  }
  [[nodiscard]] Case padded() const {
    return make("padded", "cooperative", {.pitch = round_up(tile_width(), kPaddedRowBytes)}, {"in", "out"});
  }
  // Each row starts one group's width of banks after the last, so a warp's lanes read a bank each.
  [[nodiscard]] Case widened() const {
    const std::size_t pitch = round_up(tile_width() - group.width, kBanks) + group.width;
    return make("widened", "cooperative", {.cell = "uint", .pitch = pitch}, {"in", "out"});
  }
};

void add_tiles(Suite& suite, const ByteBoxSteps& steps) {
  const Box& box = steps.box;
  const Case naive = suite.add(steps.plain("naive"));
  const Case edge_loops = suite.add(steps.plain("edge_loops"));
  const Case cooperative = suite.add(steps.plain("cooperative"));
  suite.compare(
      {.name = box.name("as_asked"),
       .control = naive,
       .treatment = edge_loops,
       .change = "Tile loaded by edge work-items vs no tile",
       .if_slower = {.on_gpu = "the group waits at the barrier while a few edge lanes load the halo byte by "
                               "byte, which costs more than the tile saves",
                     .on_cpu = kTileOnCpu},
       .if_faster = {.on_gpu = "the tile saves more global loads than its divergent halo loops cost"}});
  suite.compare(
      {.name = box.name("divergence"),
       .control = cooperative,
       .treatment = edge_loops,
       .change = "Halo loaded by edge work-items vs by all",
       .if_slower = {
           .on_gpu =
               "the whole group waits at the barrier for the few lanes that load one byte after another",
           .on_cpu =
               "the work-items' loops differ in length, which suits vectorising across work-items badly"}});
  suite.compare(
      {.name = box.name("staging"),
       .control = naive,
       .treatment = cooperative,
       .change = "Cooperatively loaded tile vs no tile",
       .if_slower = {.on_gpu = "the cache already serves the repeated reads, and the tile adds a barrier",
                     .on_cpu = kTileOnCpu},
       .if_faster = {.on_gpu =
                         "the taps come from local memory, and only the tile's inputs from global memory"}});
  // --explain finds no bank conflict in the tile of bytes, so these two causes leave banks out.
  suite.compare({.name = box.name("padding"),
                 .control = cooperative,
                 .treatment = suite.add(steps.padded()),
                 .change = "Padded vs unpadded tile",
                 .if_same = on_either("both tiles take the same loads and stores, at other addresses")});
  suite.compare(
      {.name = box.name("widening"),
       .control = cooperative,
       .treatment = suite.add(steps.widened()),
       .change = "Tile of 32-bit words vs bytes",
       .if_faster = {.on_cpu = "words are added as they are, where each byte has to be widened first"},
       .if_same = on_either("both tiles take one load per tap, whatever its width")});
}

void add_divisions(Suite& suite, const ByteBoxSteps& steps) {
  suite.compare({.name = steps.box.name("division"),
                 .control = suite.add(steps.dividing("divide_once")),
                 .treatment = suite.add(steps.dividing("divide_each")),
                 .change = "Division per tap vs per pixel",
                 .if_slower = on_either("a division takes a slower execution unit, or several instructions"),
                 .if_same = {.on_gpu = "the divisions share one divisor, and hide behind the loads"}});
}

std::size_t overlap_of(const Image& image) {
  return (image.size.width % kTunedColumns == 0 ? 1 : 2) * kTunedColumns;
}

// The last strip needs no room to rotate, since its columns wrap around.
std::size_t strip_count(const Image& image, std::size_t group) {
  const std::size_t span = group * kColumnsEach;
  return 1 + ceil_div(std::max(image.with_halo().width, span) - span, span - overlap_of(image));
}

Launch strips_on_gpu(const Image& image, const Setup& setup, const Choice& choice) {
  const std::size_t group = choice.at("GROUP");
  return kernel("workloads/box_blur_u8_gpu.cl", "tuned")
      .with_args("in", "out", as_int(image.size.height))
      .with_defines(as_defines(choice, {{"RADIUS", image.halo.left},
                                        {"PITCH", image.pitch()},
                                        {"WIDTH", image.size.width},
                                        {"OVERLAP", overlap_of(image)},
                                        has_ptx(setup)}))
      .over(Size{strip_count(image, group) * group, ceil_div(image.size.height, choice.at("ROWS"))})
      .in_groups_of(Size{group, 1});
}

Tunable tuned_for_gpu(const Image& image, const Setup& setup) {
  const auto fits = [=](std::size_t group, std::size_t rows) {
    return (group * kColumnsEach * sizeof(std::uint16_t) + 2 * kTunedColumns) * rows <=
           setup.device.local_bytes;
  };
  const auto launches = [=](const Choice& choice) {
    return std::vector{strips_on_gpu(image, setup, choice)};
  };
  // The smaller group wins where the larger would leave much of its last strip empty.
  const std::size_t widest = 2 * strip_count(image, 256) <= strip_count(image, 128) ? 256 : 128;
  std::size_t group = group_for_strip(image.with_halo().width, kColumnsEach, setup.fit(widest));
  // A taller mask needs more rows to pay for its halo, and sixteen whole rows are whole vectors.
  const bool has_whole_rows = strip_count(image, group) == 1 && image.size.width % kTunedColumns != 0;
  const std::size_t rows = image.halo.up <= 2 ? 8 : image.halo.up <= 4 && !has_whole_rows ? 12 : 16;
  while (!fits(group, rows)) group /= 2;
  return {.parameters = {starting_at("ROWS", rows, {4, 8, 12, 16}),
                         group_parameter("GROUP", group, {64, 128, 256}, setup)},
          .launches = launches};
}

Tunable tuned_for_cpu(const Box& box) {
  constexpr std::size_t kLinePixels = 64;
  const auto launches = [box](const Choice& choice) -> std::vector<Launch> {
    return {box.strips_on_cpu("box_blur_u8_cpu.cl", choice).with_defines({{"RADIUS", box.image.halo.left}})};
  };
  return {.parameters = {starting_at("COLUMNS", 4096, {1024, 2048, 4096, 8192}),
                         {.name = "ROWS", .values = {256, 128, kLongestStrip}},
                         streaming(box.image.size.width, kLinePixels)},
          .launches = launches};
}

}  // namespace

void describe_byte_boxes(Suite& suite, const std::optional<Extents>& chosen) {
  const Extents asked = Extents::all(kAskedRadius);
  // As many bytes as the float boxes' steps have.
  const Size size = suite.size({16384, 16384}, {4096, 4096}, kQuickBoxSize,
                               Load{.memory_ms = 0.4, .arithmetic_ms = 4.3, .buffer_mib = 260});
  for (const Extents halo :
       suite.values(chosen, {Extents::all(1), asked, Extents::all(kLargestRadius)}, {asked})) {
    const Box box({.size = size, .halo = halo, .pixel_bytes = 1});
    Case tuned{.name = box.name("tuned"), .problem = box.problem};
    if (!halo.is_even() || halo.left == 0 || halo.left > kLargestRadius) {
      tuned.skip = fmt::format("8-bit boxes take one radius, from 1 to {}", kLargestRadius);
      suite.add(tuned);
      continue;
    }
    const bool is_asked = chosen || halo == asked;
    if (is_asked) {
      const ByteBoxSteps steps{.box = box, .group = suite.group(kSquareGroup)};
      add_tiles(suite, steps);
      add_divisions(suite, steps);
    }
    tuned.tunable = suite.setup().gpu_kernels ? tuned_for_gpu(box.image, suite.setup()) : tuned_for_cpu(box);
    suite.add(tuned);
    if (is_asked) {
      add_baselines(suite, box, tuned);
    } else {
      add_copy(suite, tuned, box.image.useful_bytes());
    }
  }
}

}  // namespace clwhy

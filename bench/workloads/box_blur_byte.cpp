// Why is a 7x7 box filter slower with local memory?
#include "common/comparisons.hpp"
#include "workloads/box_blur.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kLargestRadius = 7;  // beyond, a sum does not fit 16 bits

void add_ladder(Suite& suite, const Box& box) {
  const Size group = suite.group({16, 16});
  const std::size_t tile_width = group.width + 2 * box.image.halo.left;
  const auto add = [&](const std::string& variant, const std::string& kernel, const char* cell,
                       std::size_t tile_pitch) {
    const std::vector<Define> defines{{"RADIUS", box.image.halo.left},
                                      {"GROUP_X", group.width},
                                      {"GROUP_Y", group.height},
                                      {"CELL", cell},
                                      {"TILE_PITCH", tile_pitch}};
    std::vector<Argument> args{"in", "out"};
    if (kernel.starts_with("divide")) args.emplace_back(static_cast<float>(box.image.mask().count()));
    return suite.add({.name = box.name(variant),
                      .problem = box.problem,
                      .launches = {stencil_launch(box.image, "box_blur_u8.cl", kernel, defines, args,
                                                  box.image.size, group)},
                      .note = "groups " + group.text()});
  };
  const auto add_plain = [&](const std::string& kernel) { return add(kernel, kernel, "uchar", tile_width); };

  const Case naive = add_plain("naive");
  const Case edge_loops = add_plain("edge_loops");
  const Case cooperative = add_plain("cooperative");
  suite.compare({box.name("as_asked"), naive, edge_loops,
                 "A local tile whose halo the edge work-items load, against no tile"});
  suite.compare(
      {box.name("divergence"),
       cooperative,
       edge_loops,
       "A halo loaded by the edge work-items, against by all",
       {Verdict::slower,
        "the whole group waits at the barrier for the few lanes that load one byte after another"}});
  suite.compare({box.name("staging"),
                 naive,
                 cooperative,
                 "A tile loaded cooperatively, against no tile",
                 {Verdict::slower, "the cache already serves the repeated reads, and the tile adds a barrier",
                  kTileOnCpu}});
  // In both, the rows that one warp reads begin in banks of their own.
  const Cause banks{Verdict::faster, "the rows that a warp reads no longer share a bank"};
  suite.compare({box.name("padding"), cooperative,
                 add("padded", "cooperative", "uchar", round_up(tile_width, 32)),
                 "Tile rows padded to 32 bytes, against unpadded", banks});
  suite.compare({box.name("widening"), cooperative,
                 add("widened", "cooperative", "uint", round_up(tile_width - group.width, 32) + group.width),
                 "A tile of words with a bank for each lane, against one of bytes"});
  const Case once = add_plain("divide_once");
  const char* divides = "a division takes a slower unit, or several instructions";
  suite.compare({box.name("division"),
                 once,
                 add_plain("divide_each"),
                 "A division at every tap, against one for each pixel",
                 {Verdict::slower, divides, divides}});
}

Tunable tuned_for_gpu(const Image& image) {
  const auto launches = [image](const Choice& choice) -> std::vector<Launch> {
    const auto defines =
        as_defines(choice, {{"RADIUS", image.halo.left}, {"RAGGED", image.size.width % 16 == 0 ? 0 : 1}});
    return {stencil_launch(image, "box_blur_u8_gpu.cl", "tuned", defines, {"in", "out"},
                           blocks_of(image.size, {16, choice.at("ROWS")}),
                           {choice.at("GROUP_X"), choice.at("GROUP_Y")})};
  };
  return {{{"ROWS", {8, 4, 12, 16}}, {"GROUP_X", {128, 32, 64}}, {"GROUP_Y", {2, 1, 4}}}, launches};
}

}  // namespace

void describe_byte_boxes(Suite& suite) {
  const auto all = Extents::all;
  const Size size = suite.size({16384, 16384}, {4096, 4096}, {512, 512});
  for (const Extents halo : suite.values(suite.settings().radius, {all(1), all(3), all(7)}, {all(3)})) {
    const Box box({size, halo, 1});
    Case tuned{.name = box.name("tuned"), .problem = box.problem};
    if (!halo.is_even() || halo.left == 0 || halo.left > kLargestRadius) {
      tuned.skip = fmt::format("8-bit boxes take one radius, from 1 to {}", kLargestRadius);
      suite.add(tuned);
      continue;
    }
    const bool is_asked = suite.settings().radius || halo == all(3);
    if (is_asked) add_ladder(suite, box);
    tuned.tunable = suite.settings().gpu_kernels ? tuned_for_gpu(box.image) : box.tuned_for_cpu();
    suite.add(tuned);
    if (is_asked) add_rivals(suite, box, tuned);
  }
}

}  // namespace clwhy

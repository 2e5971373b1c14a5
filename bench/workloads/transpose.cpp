// Why does the work-group's shape change a transpose so much, and why is 6401 faster than 6400?
#include <bit>

#include "baselines/baselines.hpp"
#include "parts/comparisons.hpp"
#include "workloads/transpose_variants.hpp"

namespace clwhy {
namespace {

// The size and the group shapes that the question measured.
constexpr Size kAsked{6400, 6400};
const std::vector<Size> kShapes{{4, 64}, {64, 4},   {256, 1},  {1, 256},
                                {8, 32}, {1, 1024}, {1024, 1}, {32, 32}};
constexpr Size kFlat{256, 1};
constexpr Size kTall{8, 32};
constexpr Size kColumn{1, 1024};

constexpr Size kPowerOfTwo{8192, 8192};  // the size of the other workloads
constexpr Size kWarpSquare{32, 32};      // a warp per row of the tile

constexpr const char* kClblast = "CLBlast with its shipped parameters";
constexpr const char* kCublas = "cuBLAS";

// A device that allows none of the question's shapes gets smaller ones.
std::vector<Size> shapes_for(const Setup& setup) {
  if (setup.device.largest_group >= kFlat.count()) return kShapes;
  std::vector<Size> shapes;
  for (const Size shape : kShapes) {
    if (std::ranges::count(shapes, setup.fit(shape)) == 0) shapes.push_back(setup.fit(shape));
  }
  return shapes;
}

struct Groups {
  Size square;
  Size row;
  Size few_rows;  // covers the tile of `square` with several elements per work-item
};

Groups groups_of(const Suite& suite) {
  const Size square =
      suite.group(suite.device().largest_group >= kWarpSquare.count() ? kWarpSquare : kSquareGroup);
  return {.square = square,
          .row = suite.group(kFlat),
          .few_rows = suite.group({square.width, square.height / Transposes::kRowsEach})};
}

void add_steps(Suite& suite, const Transposes& of, const Groups& groups) {
  const bool tries_shapes =
      !suite.setup().group && (suite.setup().size || !std::has_single_bit(of.size().count()));
  for (const Size group : tries_shapes ? shapes_for(suite.setup()) : std::vector{groups.square})
    suite.add(of.naive(group));
  suite.add(of.gather(groups.square));
  suite.add(of.flat(groups.row));
  suite.add(of.tiled(groups.square));
  suite.add(of.padded(groups.square));
  suite.add(of.several(groups.few_rows));
}

void add_libraries(Suite& suite, const Transposes& of, const Case& tuned) {
  suite.add(of.eigen());
  Case clblast = of.baseline("peer_clblast", clblast_transpose(of.size()));
  clblast.note = kClblast;
  add_rival(suite, tuned, clblast, kClblast);
  add_rival(suite, tuned, of.baseline("peer_cublas", cublas_transpose(of.size())), kCublas);
  add_rival(suite, tuned, of.baseline("peer_opencv_opencl", opencv_opencl_transpose(of.size())),
            kOpenCvOnDevice);
  add_rival(suite, tuned, of.baseline("peer_opencv", opencv_transpose(of.size())), kOpenCvOnHost);
}

void compare_accesses(Suite& suite, const Transposes& of, const Groups& groups) {
  if (!suite.setup().group) {
    const Size tall = suite.setup().fit(kTall);
    suite.compare(
        {.name = of.name("group_shape"),
         .control = of.naive(tall),
         .treatment = of.naive(groups.row),
         .change = fmt::format("Groups of {} vs {}", groups.row.text(), tall.text()),
         .if_slower = {.on_gpu = "each lane of the flat group writes one float to a sector of its own, "
                                 "and several lanes of the tall group share one",
                       .on_cpu = "a flat group writes one float of each cache line, and a tall one "
                                 "finishes the line while it is in cache"}});
  }
  suite.compare(
      {.name = of.name("scattered_reads"),
       .control = of.naive(groups.square),
       .treatment = of.gather(groups.square),
       .change = "Scattered reads vs scattered writes",
       .if_faster = {.on_gpu = "the cache merges a group's scattered reads, while each scattered write goes "
                               "out as part of a sector",
                     .on_cpu = "scattered loads overlap, while stores that miss hold up the store buffer"}});
  suite.compare(
      {.name = of.name("flat_indexing"),
       .control = of.naive({groups.row.count(), 1}),
       .treatment = of.flat(groups.row),
       .change = "1-D vs 2-D indexing",
       .if_slower = {.on_cpu = "the division keeps the runtime from simplifying its loop over work-items"},
       .if_faster = {.on_cpu = "the load's address is the index itself, and the width is a constant"},
       .if_same = on_either("the accesses are the same, and a division by a constant is cheap")});
}

void compare_tiles(Suite& suite, const Transposes& of, const Groups& groups) {
  suite.compare({.name = of.name("local_tile"),
                 .control = of.naive(groups.square),
                 .treatment = of.tiled(groups.square),
                 .change = "Local tile vs naive kernel",
                 .if_slower = {.on_cpu = "every element is copied once more, and the barrier splits the "
                                         "runtime's loop over work-items"},
                 .if_faster = {.on_gpu = "reads and writes are both coalesced",
                               .on_cpu = "each cache line is written in one go"}});
  suite.compare(
      {.name = of.name("padding"),
       .control = of.tiled(groups.square),
       .treatment = of.padded(groups.square),
       .change = "Padded vs unpadded tile",
       .if_faster = {.on_gpu = if_banked(
                         suite,
                         "a column of the tile is spread over the banks, so it has fewer bank conflicts")},
       .if_same = {.on_cpu = "the tile is ordinary memory here, and fits the L1 cache either way"}});
  suite.compare(
      {.name = of.name("several"),
       .control = of.padded(groups.square),
       .treatment = of.several(groups.few_rows),
       .change = fmt::format("{} elements per work-item vs 1", Transposes::kRowsEach),
       .if_faster = {.on_gpu = "each work-item has more loads in flight",
                     .on_cpu = "fewer work-items go through the runtime's loops and across the barrier"}});
}

void compare_pitches(Suite& suite, const Transposes& of) {
  const Size size = of.size();
  const Transposes larger({size.width + 1, size.height + 1});
  const std::optional<Size> chosen = suite.setup().group;
  for (const Size group : chosen ? std::vector{*chosen} : std::vector{suite.setup().fit(kFlat), kColumn}) {
    Comparison pitch{.name = of.name("pitch").with(kGroupAxis(group)),
                     .control = of.naive(group),
                     .treatment = larger.naive(group),
                     .change = "One more row and column vs the size named"};
    // These hold only if the control's rows are whole cache lines.
    if (size.width % kCpuVectorLanes == 0 && size.height % kCpuVectorLanes == 0) {
      pitch.if_slower = {
          .on_gpu = "rows no longer start on a sector boundary, so contiguous requests touch one more sector",
          .on_cpu = "rows no longer start on a cache line, so contiguous accesses straddle lines"};
      pitch.if_faster = {.on_gpu = "an odd pitch spreads a column over more cache sets and memory channels",
                         .on_cpu = "an odd pitch spreads a column over more cache sets"};
    }
    suite.compare(pitch);
  }
}

void describe(Suite& suite) {
  const Groups groups = groups_of(suite);
  const auto for_device = [&](Size size) {
    const Load scattered{.memory_ms = 1.3,
                         .buffer_mib = 256};  // at the largest size, so that all shrink alike
    return suite.setup().pick<Size>({.gpu = size, .cpu = size, .load = scattered});
  };
  const Size asked = for_device(kAsked);
  const std::vector<Size> sizes = suite.sizes(
      {asked, {asked.width + 1, asked.height + 1}, for_device(kPowerOfTwo)}, {{640, 640}, {641, 641}});
  for (const Size size : sizes) {
    const Transposes of(size);
    const bool is_first = size == sizes.front();
    add_steps(suite, of, groups);
    const Case tuned = suite.add(of.tuned(suite.setup()));
    add_libraries(suite, of, tuned);
    if (is_first) {
      compare_accesses(suite, of, groups);
      compare_tiles(suite, of, groups);
      compare_pitches(suite, of);
    }
    add_copy(suite, tuned, of.useful_bytes());
    if (is_first) suite.compare(dimension_comparison(of.name("dimension"), size, suite.group(kSquareGroup)));
  }
}

const std::vector<VariantInfo> kVariants = with_common_variants(
    {{.name = "naive", .description = "contiguous reads, scattered writes", .step = Step::first},
     {.name = "gather", .description = "scattered reads, contiguous writes"},
     {.name = "flat", .description = "the naive kernel from a 1-D index"},
     {.name = "tiled", .description = "through a tile in local memory"},
     {.name = "padded", .description = "a tile with one column of padding"},
     {.name = "several", .description = "a padded tile, and several elements per work-item"},
     {.name = "peer_clblast", .description = kClblast},
     {.name = "peer_cublas", .description = kCublas}},
    "large tiles, and wide, aligned writes");

const Fixture fixture("Transpose", describe, {.role = CaseRole::workload, .variants = kVariants});

}  // namespace
}  // namespace clwhy

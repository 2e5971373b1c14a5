// Why is a 3x3 blur barely faster on a GPU, and the naive kernel the fastest?
#include <cmath>

#include "baselines/baselines.hpp"
#include "measure/probes.hpp"
#include "parts/comparisons.hpp"
#include "workloads/convolution_variants.hpp"

namespace clwhy {
namespace {

constexpr Size kAsked{256, 256};
constexpr Size kLargest{8192, 8192};
constexpr std::size_t kAskedFilter = 3;
constexpr std::size_t kComputeBoundFilter = 11;  // 30 FLOPs per byte, past the ridge point of most devices
constexpr std::size_t kShortScanlineRows = 32;
constexpr std::size_t kManyLaunches = 64;

const Flag kFilterSizeFlag{
    .name = "filter_size",
    .shape = "N",
    .rule = "a convolution's side, odd, from 3 to 31",
    .least = 3,
    .most = 31,
    .accepts = [](const FlagValue& side) { return side.size() == 1 && side[0] % 2 == 1; },
    .under_check = {kAskedFilter}};

void add_tuned(Suite& suite, const Convolutions& of) { suite.add(of.tuned()); }
void add_naive(Suite& suite, const Convolutions& of) { suite.add(of.naive()); }
void add_blocked(Suite& suite, const Convolutions& of) { suite.add(of.blocked()); }
void add_plain_loop(Suite& suite, const Convolutions& of) { suite.add(of.plain_loop()); }

void compare_reuse(Suite& suite, const Convolutions& of) {
  suite.compare(
      {.name = of.name("blocking"),
       .control = of.naive(),
       .treatment = of.blocked(),
       .change = fmt::format("{0}x{0} outputs per work-item vs 1", Convolutions::kBlock),
       .if_slower = {.on_cpu =
                         "the runtime vectorises across work-items, whose accesses are no longer contiguous"},
       .if_faster = {
           .on_gpu = "each load now serves several outputs",
           .on_cpu = "each load now serves several outputs, and neighbouring outputs can share a vector"}});
  suite.compare(
      {.name = of.name("tuned_vs_naive"),
       .control = of.naive(),
       .treatment = of.tuned(),
       .change = "Tuned vs naive kernel",
       .if_faster = {.on_gpu = "accesses are 16 bytes wide, and each load serves several outputs",
                     .on_cpu = "whole vectors of sums stay in registers, and each load serves several rows"},
       .is_avoidable = false});
}

void compare_gain(Suite& suite, const Convolutions& of) {
  suite.compare(
      {.name = of.name("gain"),
       .control = of.plain_loop(),
       .treatment = of.naive(),
       .change = "Naive kernel vs plain loop on one host core",
       .if_slower =
           {.on_gpu = "the image has too little work to pay for a launch",
            .on_cpu =
                "the launch and the runtime's loop over work-items cost more than the other cores gain"},
       .if_faster = {.on_gpu = "thousands of work-items run at once",
                     .on_cpu = "the runtime uses every core"},
       .is_avoidable = false});
}

// This and the next are the uses of local memory in the first of docs/questions.md.
void add_tiles(Suite& suite, const Convolutions& of) {
  suite.compare(
      {.name = of.name("local_tile"),
       .control = of.naive(),
       .treatment = suite.add(of.tile_switch()),
       .change = "Local tile vs naive kernel",
       .if_slower = {.on_gpu = "the cache already serves the repeated reads, and the tile adds a barrier and "
                               "divergent loads",
                     .on_cpu = kTileOnCpu},
       .if_faster = {.on_gpu =
                         "the taps come from local memory, and only the tile's inputs from global memory"}});
  suite.compare({.name = of.name("occupancy"),
                 .control = of.reserving_a_float(),
                 .treatment = suite.add(of.reserving()),
                 .change = "A tile's local memory reserved vs none",
                 .if_slower = {.on_gpu = "fewer groups fit on a compute unit"},
                 .if_same = {.on_gpu = "the tile is too small to limit the groups on a compute unit",
                             .on_cpu = "a core runs one group at a time, whatever local memory it holds"}});
  const Case strips = suite.add(of.strips("async_strips"));
  suite.compare(
      {.control = of.naive(),
       .treatment = strips,
       .change = "Double-buffered asynchronous tiles vs naive kernel",
       .if_slower = {
           .on_gpu = "each short row of a tile is a copy of its own, and one group per strip is too few to "
                     "hide their latency",
           .on_cpu = "every input is copied once more, in short rows, and each tile adds a barrier"}});
  suite.compare(
      {.control = strips,
       .treatment = suite.add(of.strips("pipeline")),
       .change = "Asynchronous loads and stores vs loads alone",
       .if_slower = on_either("the stores take one more trip through local memory and one more barrier")});
}

void add_scanlines(Suite& suite, const Convolutions& of) {
  const Case scanline = suite.add(of.scanline("scanline", of.image().size.height));
  suite.compare(
      {.control = of.naive(),
       .treatment = scanline,
       .change = "Work-item per column vs per output",
       .if_slower = {.on_gpu = "one work-item per column is too few to fill the device, and each waits for "
                               "memory at every row",
                     .on_cpu = "going down a column uses one float of each cache line at a time"},
       .if_faster = on_either("the window stays in registers, so each output loads only one row of it")});
  suite.compare(
      {.control = scanline,
       .treatment = suite.add(of.scanline_ring()),
       .change = "Ring of rows in local memory vs registers",
       .if_slower = on_either("every row adds a copy and a barrier, and every tap a load from local memory"),
       .if_faster = {
           .on_cpu =
               "the barrier makes a group finish each row before the next, so it uses whole cache lines"}});
  suite.compare(
      {.name = of.name("more_items"),
       .control = scanline,
       .treatment = suite.add(of.scanline("short_scanline", kShortScanlineRows)),
       .change = fmt::format("Scanlines of {} rows vs whole columns", kShortScanlineRows),
       .if_slower = {.on_cpu =
                         "there are more groups to start, and each work-item has to fill its window first"},
       .if_faster = {.on_gpu = "there are now enough work-items to hide the latency of memory",
                     .on_cpu = "a short scanline's cache lines are still there for the next column"}});
}

void add_overheads(Suite& suite, const Convolutions& of) {
  suite.compare(
      {.name = of.name("launch"),
       .control = launch_probe(),
       .treatment = of.naive(),
       .change = "Naive vs empty kernel",
       .if_slower = on_either("the convolution's own work adds to the launch overhead, which both have"),
       .if_same = on_either("the launch overhead is nearly all of the time"),
       .is_avoidable = false});
  for (const std::size_t launches : {std::size_t{1}, kManyLaunches}) {
    const auto [loops, with_transfers] = of.with_transfers(launches);
    suite.compare(
        {.name = with_transfers.name.as("transfers"),
         .control = loops,
         .treatment = suite.add(with_transfers),
         .change = launches == 1 ? "One launch with transfers vs one host loop"
                                 : fmt::format("{0} launches with transfers vs {0} host loops", launches),
         .if_slower = {.on_gpu = "the upload and the download cost more than the kernel saves",
                       .on_cpu =
                           "the transfers and the runtime's overhead cost more than the other cores gain"},
         .if_faster = on_either("the kernel saves more than one upload and one download cost"),
         .is_avoidable = false});
  }
}

void add_baselines(Suite& suite, const Convolutions& of) {
  const Case tuned = of.tuned();
  const Image& image = of.image();
  suite.add(of.eigen());
  add_rival(suite, tuned, of.baseline("peer_npp", npp_convolution(image)), kNpp);
  add_rival(suite, tuned, of.baseline("peer_opencv_opencl", opencv_opencl_convolution(image)),
            kOpenCvOnDevice);
  // At a GPU's default size host code is slow, and no yardstick.
  if (!suite.device().is_gpu || suite.setup().size || of.filter() == kAskedFilter)
    add_rival(suite, tuned, of.baseline("peer_opencv", opencv_convolution(image)), kOpenCvOnHost);
  add_copy(suite, tuned, image.useful_bytes());
}

void add_blends(Suite& suite, const Convolutions& of) {
  const auto [apart, fused] = of.blends();
  suite.compare({.name = of.name("fusion"),
                 .control = suite.add(apart),
                 .treatment = suite.add(fused),
                 .change = "Fused blend vs two kernels",
                 .if_faster = on_either("the blurred image is no longer written to memory and read back")});
}

void add_separable(Suite& suite, const Convolutions& of) {
  const Convolutions gaussian(suite, of.image().size, of.filter(), Weights::gaussian);
  Case naive = gaussian.naive();
  naive.name = naive.name.as("naive_gaussian");
  suite.compare(
      {.control = naive,
       .treatment = suite.add(gaussian.separable()),
       .change = "Gaussian in two passes vs one",
       .if_slower = on_either("the second trip through memory costs more than the taps that it saves"),
       .if_faster =
           on_either("two rows of taps in place of a square outweigh the second trip through memory")});
}

void add_products(Suite& suite, const Convolutions& of) {
  // Small enough for the plain loop. The two small sides end inside a tile.
  const MatrixProducts products(suite.setup(),
                                suite.setup().pick({.gpu = 512, .cpu = 512, .quick = 100, .simulator = 20}));
  suite.add(products.tiled);
  suite.add(products.eigen);
  suite.compare({.name = "product_gain",
                 .control = suite.add(products.plain_loop),
                 .treatment = products.tiled,
                 .change = "Tiled matrix product vs plain loop on one host core",
                 .if_faster = {.on_gpu = "each element is used hundreds of times, so there is enough "
                                         "arithmetic to outlast a launch and the memory",
                               .on_cpu = "each tile is reused from cache, and the runtime uses every core"},
                 .is_avoidable = false});
  const auto side = static_cast<std::size_t>(std::lround(std::cbrt(of.flops() / 2)));  // for 2 side^3 FLOPs
  suite.compare(
      {.name = of.name("against_product"),
       .control = MatrixProducts(suite.setup(), side).tiled,
       .treatment = of.tile_switch(),
       .change = "Tiled convolution vs matrix product of as many FLOPs",
       .if_slower =
           on_either("the convolution has far more data for those FLOPs, and a halo to load for every tile"),
       .if_faster = {.on_cpu =
                         "a work-item meets one barrier in the convolution, and two per tile in the product"},
       .is_avoidable = false});
}

void add_literals(Suite& suite, const Convolutions& of) {
  const Convolutions box(suite, of.image().size, of.filter(), Weights::equal);
  const Convolutions gaussian(suite, of.image().size, of.filter(), Weights::gaussian);
  const Case equal = suite.add(box.literals("equal_weights"));
  const Case floats = suite.add(gaussian.literals("float_literals"));
  suite.compare(
      {.control = floats,
       .treatment = suite.add(gaussian.literals("double_literals")),
       .change = "Double vs float literals",
       .if_slower = on_either("every input is converted and summed in double precision"),
       .if_same = {.on_gpu = "this GPU's double precision is fast enough to hide behind the loads"}});
  suite.compare(
      {.name = of.name("weights"),
       .control = equal,
       .treatment = floats,
       .change = "Nine multiplications per pixel vs one",
       .if_same = on_either("the multiplications hide behind the loads, so it is not compute-bound")});
}

// What a size or a filter is for. Each can have several of these marks.
enum SizeMark : unsigned {
  kEverySize = 1,
  kAskedSize = 2,
  kStepsSize = 4,  // beyond the caches, and yet the slow steps can finish it
  kLargestSize = 8,
};
enum FilterMark : unsigned {
  kFirstFilter = 1,
  kLaterFilter = 2,
  kLargeFilter = 4,
  k3x3 = 8,
  kEveryFilter = kFirstFilter | kLaterFilter,
};

// A part is added to each problem whose size and filter both have one of its marks.
struct Section {
  unsigned sizes;
  unsigned filters;
  void (*add)(Suite&, const Convolutions&);
};

// clang-format off
constexpr Section kSections[] = {
    // sizes                    filters                      part
    {kEverySize,                kFirstFilter,                add_tuned},
    {kStepsSize | kLargestSize, kLaterFilter,                add_tuned},
    {kEverySize,                kFirstFilter,                add_naive},
    {kStepsSize,                kLaterFilter,                add_naive},
    {kStepsSize,                kEveryFilter,                add_blocked},
    {kStepsSize,                kFirstFilter | kLargeFilter, compare_reuse},
    {kAskedSize | kStepsSize,   kFirstFilter,                add_plain_loop},
    {kAskedSize,                kFirstFilter,                compare_gain},
    {kAskedSize | kStepsSize,   kFirstFilter,                add_tiles},
    {kAskedSize | kStepsSize,   kFirstFilter,                add_scanlines},
    {kAskedSize,                kFirstFilter,                add_overheads},
    {kLargestSize,              kEveryFilter,                add_baselines},
    {kStepsSize,                kFirstFilter,                add_blends},
    {kStepsSize,                kFirstFilter | kLargeFilter, add_separable},
    {kStepsSize,                kLargeFilter,                add_products},
    {kAskedSize | kStepsSize,   k3x3,                        add_literals},
};
// clang-format on

void describe(Suite& suite) {
  std::optional<std::size_t> chosen;
  if (const auto side = suite.given(kFilterSizeFlag)) chosen = side->front();
  // From launch-bound to far beyond the caches. The loads are those of 17x17: a library's, and the naive one.
  const Size largest = suite.size(kLargest, kLargest, {512, 512},
                                  Load{.memory_ms = 0.3, .arithmetic_ms = 1.6, .buffer_mib = 258});
  const Size steps_size = suite.size(kLargest, {2048, 2048}, kAsked,
                                     Load{.memory_ms = 2, .arithmetic_ms = 7.5, .buffer_mib = 258});
  std::vector<Size> defaults{{64, 64}};
  for (std::size_t side = kAsked.width; side <= largest.width; side *= 2) defaults.push_back({side, side});
  const std::vector<Size> sizes = suite.sizes(defaults, {kAsked, {512, 512}});
  const std::vector<std::size_t> filters = suite.values(chosen, {kAskedFilter, 5, 7, kComputeBoundFilter, 17},
                                                        {kAskedFilter, kComputeBoundFilter});

  for (const Size size : sizes) {
    unsigned size_marks = kEverySize;
    if (size == suite.setup().size.value_or(kAsked)) size_marks |= kAskedSize;
    if (size == steps_size) size_marks |= kStepsSize;
    if (size == sizes.back()) size_marks |= kLargestSize;
    for (const std::size_t filter : filters) {
      unsigned filter_marks = filter == filters.front() ? kFirstFilter : kLaterFilter;
      if (filter == chosen.value_or(kComputeBoundFilter)) filter_marks |= kLargeFilter;
      if (filter == kAskedFilter) filter_marks |= k3x3;
      const Convolutions of(suite, size, filter);
      for (const Section& part : kSections) {
        if ((part.sizes & size_marks) != 0 && (part.filters & filter_marks) != 0) part.add(suite, of);
      }
    }
  }
}

const std::vector<VariantInfo> kVariants = with_common_variants(
    {{.name = "naive", .description = "one output per work-item", .step = Step::first},
     {.name = "blocked", .description = "a block of outputs per work-item, in registers"},
     {.name = "plain_loop", .description = "a plain loop on one host core"},
     {.name = "tile_switch", .description = "a tile in local memory, with its halo loaded through a switch"},
     {.name = "reserving", .description = "the naive kernel, holding a tile's local memory unused"},
     {.name = "async_strips", .description = "double-buffered asynchronous tiles down a strip"},
     {.name = "pipeline", .description = "asynchronous copies for both the tiles and the results"},
     {.name = "scanline", .description = "a work-item per column, with a sliding window in registers"},
     {.name = "scanline_ring", .description = "a sliding window in a ring of rows in local memory"},
     {.name = "short_scanline", .description = "a sliding window over part of a column"},
     {.name = "with_transfers", .description = "an upload, launches of the naive kernel, and a download"},
     {.name = "then_blend", .description = "the naive kernel, then a blend as its own kernel"},
     {.name = "fused_blend", .description = "the naive kernel with the blend fused in"},
     {.name = "separable", .description = "a Gaussian in two passes"},
     {.name = "equal_weights", .description = "a 3x3 mean, with one multiplication"},
     {.name = "float_literals", .description = "a 3x3 Gaussian, with float weights in the source"},
     {.name = "double_literals", .description = "a 3x3 Gaussian, with double weights in the source"},
     {.name = "product_tiled", .description = "a tiled matrix product"},
     {.name = "product_eigen", .description = "a matrix product by Eigen"},
     {.name = "product_loop", .description = "a matrix product by a plain loop on one host core"}},
    "vector accesses, and sums in registers that share each load");

const Fixture fixture("Convolution", describe,
                      {.role = CaseRole::workload, .flags = {kFilterSizeFlag}, .variants = kVariants});

}  // namespace
}  // namespace clwhy

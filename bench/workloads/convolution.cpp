// Why is a 3x3 blur barely faster on a GPU, and the naive kernel the fastest?
#include <cmath>

#include "common/comparisons.hpp"
#include "harness/probes.hpp"
#include "peers/peers.hpp"
#include "reference/matrix_product.hpp"
#include "workloads/convolution_variants.hpp"

namespace clwhy {
namespace {

constexpr Size kAsked{256, 256};
constexpr std::size_t kStripRows = 32;

// What the question tried, and what it was told to try.
void add_ladder(Suite& suite, const Convolutions& of, bool is_smallest) {
  const auto compare = [&](const std::string& name, const Case& control, const Case& treatment,
                           const std::string& change, const Cause& cause = {}) {
    suite.compare({of.name(name), control, suite.add(treatment), change, cause});
  };
  const Case naive = of.naive();
  const char* few_items =
      "one group for each strip is too few to fill the device, and it waits for memory at every step";
  const Case loop = suite.add(of.plain_loop());
  if (is_smallest)
    suite.compare({of.name("gain"), loop, naive, "The naive kernel, against a plain loop on one CPU core"});
  compare("local_tile", naive, of.tile_switch(),
          "A local tile with its halo loaded through a switch, against the naive kernel",
          {Verdict::slower,
           "the cache already serves the repeated reads, and the tile adds a barrier and divergent loads",
           kTileOnCpu});
  compare("occupancy", naive, of.reserving(),
          "The naive kernel holding a tile's local memory unused, against holding none",
          {Verdict::slower, "fewer groups fit on a unit"});
  const Case strips = of.strips("async_strips");
  compare("async_strips", naive, strips,
          "Double-buffered asynchronous tiles down a strip, against the naive kernel",
          {Verdict::slower,
           "each short row is a copy of its own that leaves most lanes idle, and one group for each strip is "
           "too few to hide that"});
  compare("pipeline", strips, of.strips("pipeline"),
          "A pipeline of load, compute and store, against double-buffered loads alone",
          {Verdict::slower, "the stores take one more trip through local memory and one more barrier"});
  const Case scanline = of.scanline("scanline", of.image().size.height);
  compare("scanline", naive, scanline, "A work-item for each column, against the naive kernel",
          {Verdict::slower, few_items, "a walk down a column uses one float of each cache line at a time"});
  compare("scanline_ring", scanline, of.scanline_ring(),
          "A ring of rows in local memory, filled asynchronously, against rows in registers");
  compare("more_items", scanline, of.scanline("short_scanline", kStripRows),
          "Scanlines of 32 rows, against whole columns",
          {Verdict::faster, "there are now enough work-items to hide the latency of memory",
           "a short walk's lines are still in cache for the next column"});
}

void add_literals(Suite& suite, Size size) {
  const Case equal = suite.add(Convolutions(suite, size, 3, Weights::equal).literals("equal_weights"));
  const Convolutions of(suite, size, 3, Weights::gaussian);
  const Case floats = suite.add(of.literals("float_literals"));
  const char* converts = "every input is converted and summed in double precision";
  suite.compare({of.name("double_literals"),
                 floats,
                 suite.add(of.literals("double_literals")),
                 "Weights written as doubles, against floats",
                 {Verdict::slower, converts, converts}});
  const char* hidden = "the multiplications hide behind the loads, so arithmetic is not what bounds it";
  suite.compare({of.name("weights"),
                 equal,
                 floats,
                 "Nine multiplications a pixel, against one",
                 {Verdict::same, hidden, hidden}});
}

void add_reuse(Suite& suite, Size size, std::size_t filter) {
  const Convolutions of(suite, size, filter, Weights::gaussian);
  Case naive = of.naive();
  naive.name = of.name("naive_gaussian");
  const char* fewer = "two rows of taps in place of a square outweigh the second trip through memory";
  suite.compare({of.name("separable"),
                 naive,
                 suite.add(of.separable()),
                 "A Gaussian in two passes, against the naive kernel",
                 {Verdict::faster, fewer, fewer}});
}

void add_blends(Suite& suite, const Convolutions& of) {
  const auto [apart, fused] = of.blends();
  const char* saved = "the blurred image is no longer written to memory and read back";
  suite.add(apart);
  suite.compare({of.name("fusion"),
                 apart,
                 suite.add(fused),
                 "A blend fused into the convolution, against two kernels",
                 {Verdict::faster, saved, saved}});
}

void add_transfers(Suite& suite, const Convolutions& of) {
  for (const std::size_t launches : {1, 64}) {
    const auto [loop, device] = of.with_transfers(launches);
    const std::string name = fmt::format("{}/launches:{}", of.name("transfers"), launches);
    suite.compare({name, loop, suite.add(device),
                   fmt::format("Upload, {} of the naive kernel and download, against as many plain CPU loops",
                               launches == 1 ? "one launch" : "64 launches")});
  }
}

struct Product {
  Case tiled;
  Case eigen;
  Case loop;
};

Product matrix_product(std::size_t side) {
  const auto routine = [side](decltype(reference::multiply_plainly)* multiply) -> Routine {
    return [=](const Arrays& arrays) {
      multiply(as_int(side), arrays.get<float>("a"), arrays.get<float>("b"), arrays.get<float>("out"));
    };
  };
  const auto n = static_cast<double>(side);
  const ProblemPtr problem =
      share({.buffers = {input<float>("a", side * side), input<float>("b", side * side),
                         output<float>("out", side * side)},
             .reference = routine(reference::multiply<double>),
             .tolerance = sum_tolerance(n, n / 2),
             .flops = 2 * n * n * n});
  const std::string keys = "/size:" + Size{side, side}.text();
  return {{"product_tiled" + keys,
           problem,
           {{"workloads/matrix_product.cl",
             "tiled",
             {},
             {"a", "b", "out", as_int(side)},
             {side, side},
             {16, 16}}}},
          {.name = "product_eigen" + keys,
           .problem = problem,
           .peer = on_host(routine(reference::multiply<float>))},
          {.name = "product_loop" + keys,
           .problem = problem,
           .peer = on_host(routine(reference::multiply_plainly))}};
}

void add_products(Suite& suite, const Convolutions& large_filter) {
  const Product product = matrix_product(suite.device().is_simulator ? 20
                                         : suite.settings().quick    ? 100
                                                                     : 512);
  suite.add(product.tiled);
  suite.add(product.eigen);
  suite.compare({"product_gain",
                 suite.add(product.loop),
                 product.tiled,
                 "A tiled matrix product, against a plain loop on one CPU core",
                 {Verdict::faster,
                  "each element is used hundreds of times, so there is enough arithmetic to outlast a launch "
                  "and the memory"}});
  const auto side = static_cast<std::size_t>(std::lround(std::cbrt(large_filter.flops() / 2)));
  suite.compare({large_filter.name("against_product"), matrix_product(side).tiled, large_filter.tile_switch(),
                 "The tiled convolution, against a tiled matrix product of as many FLOPs"});
}

void add_peers(Suite& suite, const Convolutions& of, const Case& tuned) {
  suite.add(of.eigen());
  add_rival(suite, tuned, of.peer("peer_npp", npp_convolution(of.image())), "NPP's filter");
  if (suite.device().is_gpu && !suite.settings().size && of.image().mask().width > 3)
    return;  // seconds a run, and no rival to a GPU
  add_rival(suite, tuned, of.peer("peer_opencv", opencv_convolution(of.image())),
            "OpenCV's filter2D on the host");
}

void describe(Suite& suite) {
  const Settings& settings = suite.settings();
  const std::vector<Size> sizes =
      suite.sizes({{64, 64}, kAsked, {512, 512}, {1024, 1024}, {2048, 2048}, {4096, 4096}, {8192, 8192}},
                  {kAsked, {512, 512}});
  const std::vector<std::size_t> filters =
      suite.values<std::size_t>(settings.filter_size, {3, 5, 7, 11, 17}, {3, 11});
  const Size smallest = settings.size.value_or(kAsked);
  const Size ladder_size = suite.size({8192, 8192}, {2048, 2048}, kAsked);
  const std::size_t large_filter = settings.filter_size.value_or(11);

  for (const Size size : sizes) {
    for (const std::size_t filter : filters) {
      const bool is_first = filter == filters.front();
      if (!is_first && size != ladder_size && size != sizes.back()) continue;
      const Convolutions of(suite, size, filter);
      const Case tuned = suite.add(of.tuned());
      if (is_first || size == ladder_size) suite.add(of.naive());
      if (size == ladder_size) {
        const Case blocked = suite.add(of.blocked());
        if (is_first || filter == large_filter) {
          const char* shared = "each load now serves several outputs";
          suite.compare(
              {of.name("blocking"),
               of.naive(),
               blocked,
               "4x4 outputs a work-item, against one",
               {Verdict::faster, shared,
                "each load now serves several outputs, and neighbouring outputs can share a vector"}});
          suite.compare(
              {of.name("tuned_vs_naive"), of.naive(), tuned, "The tuned kernel, against the naive one"});
        }
      }
      if (is_first && (size == smallest || size == ladder_size)) add_ladder(suite, of, size == smallest);
      if (is_first && size == smallest) {
        suite.compare({of.name("launch"), launch_probe(), of.naive(),
                       "The naive kernel, against a kernel that does nothing"});
        add_transfers(suite, of);
      }
      if (size == sizes.back()) {
        add_peers(suite, of, tuned);
        const auto bytes = static_cast<std::size_t>(of.image().useful_bytes() / 2);
        add_rival(suite, tuned, copy_probe(settings, of.name("copy"), bytes), "a copy of the same bytes");
      }
      if (size == ladder_size && is_first) add_blends(suite, of);
      if (size == ladder_size && (is_first || filter == large_filter)) add_reuse(suite, size, filter);
      if (size == ladder_size && filter == large_filter) add_products(suite, of);
      if (filter == 3 && (size == smallest || size == ladder_size)) add_literals(suite, size);
    }
  }
}

const Fixture fixture("Convolution", describe);

}  // namespace
}  // namespace clwhy

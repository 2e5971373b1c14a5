// Why does the work-group's shape change a transpose so much, and why is 6401 faster than 6400?
#include "reference/transpose.hpp"

#include "common/comparisons.hpp"
#include "common/parameter.hpp"
#include "harness/probes.hpp"
#include "peers/peers.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kRowsEach = 4;  // as in the kernel `several`

class Variants {
 public:
  explicit Variants(Size size)
      : size_(size),
        routine_([size](const Arrays& arrays) {
          reference::transpose(arrays.get<float>("in"), arrays.get<float>("out"), size.width);
        }),
        problem_(share({.buffers = {input<float>("in", size.count()), output<float>("out", size.count())},
                        .reference = routine_})) {}

  [[nodiscard]] std::string name(const std::string& variant) const {
    return variant + "/size:" + size_.text();
  }

  [[nodiscard]] Case naive(Size group) const { return rung("naive", "naive", size_, group); }
  [[nodiscard]] Case gather(Size group) const {
    return rung("gather", "gather", {size_.height, size_.width}, group);
  }
  [[nodiscard]] Case flat(Size group) const {
    return rung("flat", "flat", {size_.count(), 1}, {group.count(), 1}, {{"WIDTH", size_.width}});
  }
  [[nodiscard]] Case tiled(Size group) const { return rung("tiled", "tiled", size_, group, tile(group, 0)); }
  [[nodiscard]] Case padded(Size group) const {
    return rung("padded", "tiled", size_, group, tile(group, 1));
  }
  [[nodiscard]] Case several(Size group) const {
    return rung("several", "several", {size_.width, ceil_div(size_.height, kRowsEach)}, group,
                tile(group, 1));
  }
  [[nodiscard]] Case tuned(const Settings& settings) const {
    return {.name = name("tuned"),
            .problem = problem_,
            .tunable = settings.gpu_kernels ? for_gpu(settings.device.largest_group) : for_cpu()};
  }
  [[nodiscard]] Case peer(const std::string& variant, Peer peer) const {
    return {.name = name(variant), .problem = problem_, .peer = std::move(peer)};
  }
  [[nodiscard]] Case eigen() const { return peer("eigen", on_host(routine_)); }

 private:
  static std::vector<Define> tile(Size group, int padding) {
    return {{"GROUP_X", group.width}, {"GROUP_Y", group.height}, {"PADDING", padding}};
  }

  [[nodiscard]] std::vector<Argument> args() const {
    return {"in", "out", as_int(size_.width), as_int(size_.height)};
  }

  [[nodiscard]] Case rung(const std::string& variant, const char* kernel, Size range, Size group,
                          std::vector<Define> defines = {}) const {
    return {name(variant) + "/group:" + group.text(),
            problem_,
            {{"workloads/transpose.cl",
              kernel,
              std::move(defines),
              args(),
              {range.width, range.height},
              {group.width, group.height}}}};
  }

  [[nodiscard]] Tunable for_gpu(std::size_t largest_group) const {
    const auto launches = [size = size_, args = args()](const Choice& choice) -> std::vector<Launch> {
      const bool is_aligned = size.width % 4 == 0 && size.height % 8 == 0;
      const std::size_t group = choice.at("GROUP");
      const std::size_t tiles = ceil_div(size.width, choice.at("TILE_X")) *
                                ceil_div(size.height + (is_aligned ? 0 : 8), choice.at("TILE_Y"));
      if (choice.at("TILE_X") * choice.at("TILE_Y") < 4 * group) return {};
      return {{"workloads/transpose_gpu.cl",
               is_aligned ? "aligned" : "shifted",
               as_defines(choice),
               args,
               {tiles * group},
               {group}}};
    };
    return {{{"TILE_X", {64, 32, 128}},
             {"TILE_Y", {64, 32, 128}},
             starting_at("GROUP", largest_group >= 512 ? 512 : 256, {256, 512, 1024})},
            launches};
  }

  [[nodiscard]] Tunable for_cpu() const {
    const bool is_aligned = size_.height % 16 == 0;
    const auto launches = [size = size_, args = args(),
                           is_aligned](const Choice& choice) -> std::vector<Launch> {
      std::vector<Define> defines = as_defines(choice);
      defines.emplace_back("HEIGHT_MOD_16", size.height % 16);
      const std::size_t across = ceil_div(size.width, choice.at("COLUMNS"));
      const std::size_t down = ceil_div(size.height + (is_aligned ? 0 : 16), choice.at("ROWS"));
      return {{"workloads/transpose_cpu.cl",
               is_aligned ? "aligned" : "shifted",
               defines,
               args,
               is_aligned ? std::vector{across, down} : std::vector{down, across},
               {1, 1}}};
    };
    return {{starting_at("ROWS", is_aligned ? 32 : 16, {16, 32, 64, 128}),
             starting_at("COLUMNS", is_aligned ? 256 : 1024, {256, 1024}),
             {"STREAM", {1, 0}}},
            launches};
  }

  Size size_;
  Routine routine_;
  ProblemPtr problem_;
};

// The shapes that the question measured.
const std::vector<Size> kShapes{{4, 64}, {64, 4},   {256, 1},  {1, 256},
                                {8, 32}, {1, 1024}, {1024, 1}, {32, 32}};

void compare_rungs(Suite& suite, const Variants& of, Size square, Size row) {
  const Size few_rows = suite.group({square.width, square.height / kRowsEach});
  if (!suite.settings().group) {
    suite.compare(
        {of.name("group_shape"),
         of.naive({8, 32}),
         of.naive(row),
         "The naive kernel in groups of 256x1, against 8x32",
         {Verdict::slower,
          "a warp of the flat group writes one float to each of 32 sectors, and one of the tall group four "
          "to each of 8",
          "a flat group writes one float of each cache line, and a tall one finishes the line while it is in "
          "cache"}});
  }
  suite.compare(
      {of.name("scattered_reads"),
       of.naive(square),
       of.gather(square),
       "Scattered reads, against scattered writes",
       {Verdict::faster,
        "the cache merges a group's scattered reads, while each scattered write goes out as part of a sector",
        "scattered loads overlap, while stores that miss hold up the store buffer"}});
  suite.compare(
      {of.name("flat_indexing"),
       of.naive({row.count(), 1}),
       of.flat(row),
       "1-D indexing with the width compiled in, against 2-D with the same accesses",
       {Verdict::slower, "", "the division keeps the runtime from simplifying its loop over work-items"}});
  suite.compare(
      {of.name("local_tile"),
       of.naive(square),
       of.tiled(square),
       "A tile in local memory, against the naive kernel",
       {Verdict::faster, "reads and writes are both coalesced", "each cache line is written in one go"}});
  suite.compare({of.name("padding"),
                 of.tiled(square),
                 of.padded(square),
                 "A tile with one column of padding, against none",
                 {Verdict::faster, "a column of the tile no longer lies in one bank"}});
  suite.compare({of.name("several"),
                 of.padded(square),
                 of.several(few_rows),
                 "Four elements a work-item, against one",
                 {Verdict::faster, "more loads are on their way for each work-item that waits"}});
}

void compare_pitches(Suite& suite, const Variants& even, const Variants& odd) {
  for (const Size group : suite.settings().group ? std::vector{*suite.settings().group}
                                                 : std::vector<Size>{{256, 1}, {1, 1024}}) {
    suite.compare({even.name("pitch") + "/group:" + group.text(),
                   even.naive(group),
                   odd.naive(group),
                   "The naive kernel with one more row and column, against the size named",
                   {Verdict::faster, "an odd pitch spreads a column over more cache sets and memory channels",
                    "an odd pitch spreads a column over more cache sets"}});
  }
}

void describe(Suite& suite) {
  const Settings& settings = suite.settings();
  const Size square = suite.group(suite.device().largest_group >= 1024 ? Size{32, 32} : Size{16, 16});
  const Size row = suite.group({256, 1});
  const std::vector<Size> sizes =
      suite.sizes({{6400, 6400}, {6401, 6401}, {8192, 8192}}, {{640, 640}, {641, 641}});
  for (const Size size : sizes) {
    const Variants of(size);
    const bool has_table = !settings.group && (settings.size || size != Size{8192, 8192});
    for (const Size group : has_table ? kShapes : std::vector{square}) suite.add(of.naive(group));
    suite.add(of.gather(square));
    suite.add(of.flat(row));
    suite.add(of.tiled(square));
    suite.add(of.padded(square));
    suite.add(of.several(suite.group({square.width, square.height / kRowsEach})));
    const Case tuned = suite.add(of.tuned(settings));
    suite.add(of.eigen());
    add_rival(suite, tuned, of.peer("peer_clblast", clblast_transpose(size)), "CLBlast's omatcopy");
    add_rival(suite, tuned, of.peer("peer_cublas", cublas_transpose(size)), "cuBLAS's geam");
    add_rival(suite, tuned, of.peer("peer_opencv", opencv_transpose(size)), "OpenCV's transpose on the host");
    if (size == sizes.front()) {
      compare_rungs(suite, of, square, row);
      compare_pitches(suite, of, Variants({size.width + 1, size.height + 1}));
    }
    add_rival(suite, tuned, copy_probe(settings, of.name("copy"), size.count() * sizeof(float)),
              "a copy of the same bytes");
    if (size == sizes.front())
      suite.compare(dimension_comparison(of.name("dimension"), size, suite.group({16, 16})));
  }
}

const Fixture fixture("Transpose", describe);

}  // namespace
}  // namespace clwhy

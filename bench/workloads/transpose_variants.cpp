#include "workloads/transpose_variants.hpp"

#include "parts/parameter.hpp"
#include "reference/transpose.hpp"

namespace clwhy {
namespace {

constexpr const char* kSteps = "workloads/transpose.cl";

Launch transposing(Size size, const char* file, const char* name) {
  return kernel(file, name).with_args("in", "out", as_int(size.width), as_int(size.height));
}

ProblemPtr make_problem(Size size) {
  const auto reference = [size](const Arrays& arrays) {
    reference::transpose(arrays.get<float>("in"), arrays.get<float>("out"), size.width);
  };
  return share({.buffers = {input<float>("in", size.count()), output<float>("out", size.count())},
                .reference = reference});
}

Tunable tuned_for_gpu(Size size, const Setup& setup) {
  const bool is_aligned = size.width % kGpuVectorFloats == 0 && size.height % kSectorFloats == 0;
  const std::size_t rows = size.height + (is_aligned ? 0 : kSectorFloats);  // shifted tiles start early
  const auto launches = [=](const Choice& choice) -> std::vector<Launch> {
    const Size tile{choice.at("TILE_X"), choice.at("TILE_Y")};
    const std::size_t group = choice.at("GROUP");
    if (tile.count() < kGpuVectorFloats * group) return {};  // less than one access per work-item
    if (group < std::max(tile.width, tile.height)) return {};
    const std::size_t tiles = ceil_div(size.width, tile.width) * ceil_div(rows, tile.height);
    return {transposing(size, "workloads/transpose_gpu.cl", is_aligned ? "aligned" : "shifted")
                .with_defines(as_defines(choice, {{"SECTOR", kSectorFloats}}))
                .over(tiles * group)
                .in_groups_of(group)};
  };
  // A tile of 64x64 takes 19 KiB at most, and too many registers per work-item in a small group.
  const std::size_t side =
      setup.device.local_bytes >= 32 * kKiB && setup.device.largest_group >= 256 ? 64 : 32;
  Size tile{side, side};
  // Where square tiles would overhang much, the short side takes its share of the area from the long one.
  const auto overhangs = [=](std::size_t length) { return 4 * round_up(length, side) > 5 * length; };
  if (side == 64 && overhangs(size.width) != overhangs(rows))
    tile = overhangs(rows) ? Size{2 * side, side / 2} : Size{side / 2, 2 * side};
  // In a tall image a whole column of tiles would outlast the cache.
  const bool is_tall = size.height > 2 * size.width;
  return {.parameters = {starting_at("TILE_X", tile.width, {32, 64, 128}),
                         starting_at("TILE_Y", tile.height, {32, 64, 128}),
                         group_parameter("GROUP", side == 64 ? 512 : 256, {256, 512, 1024}, setup),
                         starting_at("PANEL", is_tall ? 4 : 1024, {4, 1024})},
          .launches = launches};
}

Tunable tuned_for_cpu(Size size, const Setup& setup) {
  const bool is_aligned = size.height % kCpuVectorLanes == 0;
  const std::size_t rows = size.height + (is_aligned ? 0 : kCpuVectorLanes);  // shifted lines start early
  const auto launches = [=](const Choice& choice) -> std::vector<Launch> {
    const std::size_t across = ceil_div(size.width, choice.at("COLUMNS"));
    const std::size_t down = ceil_div(rows, choice.at("ROWS"));
    const std::size_t staging = choice.at("STAGED");
    Launch launch = staging == 2 ? transposing(size, "workloads/transpose_cpu_rows.cl", "by_rows")
                                       .with_defines({ragged(size.height, kCpuVectorLanes)})
                    : staging == 1
                        ? transposing(size, "workloads/transpose_cpu_staged.cl", "staged")
                        : transposing(size, "workloads/transpose_cpu.cl", is_aligned ? "aligned" : "shifted");
    return {launch.with_defines(as_defines(choice))
                .over(staging > 0 || is_aligned ? Size{across, down} : Size{down, across})
                .in_groups_of(kOneItem)};
  };
  const bool holds_a_block = vector_registers(setup) > 16;
  // `shifted` transposes 16 rows twice. More rows share that cost, if the CPU keeps up with their streams.
  std::vector<Choice> rivals;
  if (holds_a_block && !is_aligned) rivals.push_back({{"ROWS", 64}});
  if (!holds_a_block)
    rivals = {{{"STAGED", 2}, {"COLUMNS", 256}}, {{"STAGED", 2}, {"COLUMNS", 256}, {"ROWS", 64}}};
  return {.parameters = {starting_at("ROWS", holds_a_block ? 32 : 128, {16, 32, 64, 128}),
                         starting_at("COLUMNS", holds_a_block ? 1024 : 128, {128, 256, 1024}),
                         starting_at("STAGED", holds_a_block ? 0 : 1, {0, 1, 2}),
                         {.name = "STREAM", .values = {1, 0}}},
          .launches = launches,
          .rivals = rivals};
}

}  // namespace

Transposes::Transposes(Size size) : size_(size), problem_(make_problem(size)) {}

Case Transposes::step(std::string variant, const Launch& launch, Size group) const {
  return {.name = name(std::move(variant)).with(kGroupAxis(group)),
          .problem = problem_,
          .launches = {launch.in_groups_of(group)}};
}

Case Transposes::naive(Size group) const {
  return step("naive", transposing(size_, kSteps, "naive").over(size_), group);
}

Case Transposes::gather(Size group) const {
  return step("gather", transposing(size_, kSteps, "gather").over(Size{size_.height, size_.width}), group);
}

Case Transposes::flat(Size group) const {
  const Launch launch =
      transposing(size_, kSteps, "flat").with_defines({{"WIDTH", size_.width}}).over(Size{size_.count(), 1});
  return step("flat", launch, {group.count(), 1});
}

Case Transposes::through_tile(std::string variant, Size group, int padding) const {
  const Launch launch =
      transposing(size_, kSteps, "tiled")
          .with_defines({{"GROUP_X", group.width}, {"GROUP_Y", group.height}, {"PADDING", padding}})
          .over(size_);
  return step(std::move(variant), launch, group);
}

Case Transposes::several(Size group) const {
  const Launch launch =
      transposing(size_, kSteps, "several")
          .with_defines({{"GROUP_X", group.width}, {"GROUP_Y", group.height}, {"ROWS_EACH", kRowsEach}})
          .over(Size{size_.width, ceil_div(size_.height, kRowsEach)});
  return step("several", launch, group);
}

Case Transposes::tuned(const Setup& setup) const {
  return {.name = name("tuned"),
          .problem = problem_,
          .tunable = setup.gpu_kernels ? tuned_for_gpu(size_, setup) : tuned_for_cpu(size_, setup)};
}

Case Transposes::baseline(std::string variant, Peer peer) const {
  return {.name = name(std::move(variant)), .problem = problem_, .peer = std::move(peer)};
}

}  // namespace clwhy

// What does it cost when a few work-items load a tile's halo while the others wait?
#include "parts/comparisons.hpp"
#include "parts/image.hpp"
#include "parts/periodic.hpp"

namespace clwhy {
namespace {

constexpr const char* kFile = "effects/halo_divergence.cl";

Problem nine_taps(const Image& image) {
  const auto rule = [image](std::span<float> in, std::span<float> out) {
    const std::size_t down = image.halo.up * image.pitch();
    const std::size_t across = image.halo.left;
    const auto three = [=](const float* first) {
      return double{first[0]} + first[across] + first[2 * across];
    };
    for (std::size_t y = 0; y < image.size.height; ++y) {
      const float* tap = &in[y * image.pitch()];
      for (float& sum : out.subspan(y * image.size.width, image.size.width)) {
        sum = static_cast<float>(three(tap) + three(tap + down) + three(tap + 2 * down));
        ++tap;
      }
    }
  };
  Problem problem = in_to_out<float>(input<float>("in", image.input_count()), image.size.count(), rule);
  problem.tolerance = sum_tolerance(/*terms=*/9, /*magnitude=*/9);
  problem.useful_bytes = image.useful_bytes();
  return problem;
}

void add_halos(Suite& suite, Size size, std::size_t radius) {
  const Axis radius_axis{.name = "radius", .unit = "pixels"};
  const Image image{.size = size, .halo = Extents::all(radius)};
  const Size group = suite.group({16, 16});
  const ProblemPtr problem = sized_as_image(nine_taps(image), size, group);
  const auto add = [&](const char* loader) {
    return suite.add(
        {.name = {loader, {radius_axis(radius)}},
         .problem = problem,
         .launches = {
             kernel(kFile, loader)
                 .with_defines({{"RADIUS", radius}, {"GROUP_X", group.width}, {"GROUP_Y", group.height}})
                 .with_args("in", "out", as_int(size.width), as_int(size.height), as_int(image.pitch()))
                 .over(size)
                 .in_groups_of(group)}});
  };
  const Case cooperative = add("cooperative");
  const Reason uneven{
      .on_gpu = "the whole group waits at the barrier for the few lanes that load one element after another",
      .on_cpu = "where the runtime vectorises work-items, a whole vector loops as long as its busiest one"};
  suite.compare({.control = cooperative,
                 .treatment = add("edge_loops"),
                 .change = "Halo loaded by edge loops vs cooperatively",
                 .if_slower = uneven});
  suite.compare(
      {.control = cooperative,
       .treatment = add("row_switch"),
       .change = "Halo loaded by a row switch vs cooperatively",
       .if_slower = uneven,
       .if_faster = {.on_cpu = "one core runs the whole group, so uneven loading idles no other, and "
                               "the tile's interior is loaded without a loop"}});
  suite.compare(
      {.control = cooperative,
       .treatment = add("unstaged"),
       .change = "No tile vs cooperatively loaded tile",
       .if_faster = {.on_gpu = "the cache already serves the repeated reads, with no copy and no barrier",
                     .on_cpu = kTileOnCpu}});
}

// Runs of `together` neighbouring work-items take the same one of `ways` paths.
Case branch_case(const BusyGrid& grid, std::size_t ways, std::size_t together) {
  const auto result = [=](std::uint32_t id) {
    std::uint32_t x = id;
    for (std::size_t i = 0; i < grid.rounds; ++i) x = (x ^ (id / together % ways + 1)) * kOddMixer;
    return x;
  };
  return {.problem = periodic_problem<std::uint32_t>(grid.items, grid.group, result, grid.rounds),
          .launches = {kernel(kFile, "branch")
                           .with_defines(periodic_defines())
                           .with_args("out", as_int(ways), as_int(together), as_int(grid.rounds))
                           .over(grid.items)
                           .in_groups_of(grid.group)}};
}

void add_branches(Suite& suite) {
  constexpr std::size_t kWidestWarp = 64;
  const Axis way_axis{.name = "ways", .unit = "paths", .values = {1, 2, 4, 8, 16}};
  const BusyGrid grid(
      suite, {.groups_per_compute_unit = 16, .gpu_rounds = 2048, .cpu_rounds = 256, .slowest_ms = 1.3});
  for (const std::size_t ways : way_axis.values) {
    const auto add = [&](const char* variant, std::size_t together) {
      Case branching = branch_case(grid, ways, together);
      branching.name = {variant, {way_axis(ways)}};
      return suite.add(branching);
    };
    const Case by_warp = add("branch_by_warp", kWidestWarp);
    const Case by_lane = add("branch_by_lane", 1);
    if (ways != 2 && ways != way_axis.values.back()) continue;
    suite.compare(
        {.name = by_lane.name.as("branch"),
         .control = by_warp,
         .treatment = by_lane,
         .change = fmt::format("Divergent vs warp-uniform {}-way branch", ways),
         .if_slower =
             {.on_gpu = "a warp runs every path that any of its lanes takes, one after another",
              .on_cpu = "where the runtime vectorises work-items, it runs every path that any of them takes"},
         .if_same = {.on_cpu =
                         "the runtime runs these work-items one by one, so each takes only its own path"}});
  }
  // The time stops falling where a run is as long as a warp.
  const Axis run{.name = "together", .unit = "work-items", .values = {1, 2, 4, 8, 16, 32, 64, 128}};
  suite.sweep("branch_in_runs", run,
              [&](std::size_t together) { return branch_case(grid, /*ways=*/4, together); });
}

void describe(Suite& suite) {
  const Size size = size_for(suite, {.gpu = {8192, 4096}, .cpu = {2048, 2048}, .quick = Size{512, 512}});
  // Up to a halo that is three times the 16x16 tile.
  for (const std::size_t radius : {1, 3, 8}) add_halos(suite, size, radius);
  add_branches(suite);
}

const Fixture fixture(
    "HaloDivergence", describe,
    {.variants = {
         {.name = "cooperative", .description = "all work-items load tile and halo in one flat loop"},
         {.name = "edge_loops", .description = "the work-items on the edges load the halo in loops"},
         {.name = "row_switch", .description = "four rows of work-items load one side of the halo each"},
         {.name = "unstaged", .description = "no tile: every tap reads global memory"},
         {.name = "branch_by_warp", .description = "all lanes of a warp take the same path"},
         {.name = "branch_by_lane", .description = "neighbouring lanes take different paths"},
         {.name = "branch_in_runs",
          .description = "runs of neighbouring work-items take one of four paths"}}});

}  // namespace
}  // namespace clwhy

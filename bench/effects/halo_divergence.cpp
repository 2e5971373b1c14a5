// What does it cost when a few work-items load a tile's halo while the others wait?
#include "common/comparisons.hpp"
#include "common/effect.hpp"
#include "common/image.hpp"

namespace clwhy {
namespace {

constexpr const char* kFile = "effects/halo_divergence.cl";

ProblemPtr nine_taps(const Image& image, Size group) {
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
  problem.tolerance = sum_tolerance(9, 9);
  problem.useful_bytes = image.useful_bytes();
  problem.note = fmt::format("{} floats, groups {}", image.size.text(), group.text());
  return share(problem);
}

void add_halos(Suite& suite, const Image& image) {
  const Size group = suite.group({16, 16});
  const ProblemPtr problem = nine_taps(image, group);
  const auto add = [&](const char* kernel) {
    return suite.add(
        {fmt::format("{}/radius:{}", kernel, image.halo.left),
         problem,
         {{kFile,
           kernel,
           {{"RADIUS", image.halo.left}, {"GROUP_X", group.width}, {"GROUP_Y", group.height}},
           {"in", "out", as_int(image.size.width), as_int(image.size.height), as_int(image.pitch())},
           {image.size.width, image.size.height},
           {group.width, group.height}}}});
  };
  const Case cooperative = add("cooperative");
  const auto compare = [&](const char* kernel, const std::string& change, const Cause& cause) {
    const Case other = add(kernel);
    suite.compare({other.name, cooperative, other,
                   change + ", against a tile loaded by one flat cooperative loop", cause});
  };
  const Cause few_lanes{
      Verdict::slower,
      "the whole group waits at the barrier for the few lanes that load one element after another"};
  compare("edge_loops", "A halo loaded in loops by the edge work-items", few_lanes);
  compare("row_switch", "A halo loaded through a switch on the row", few_lanes);
  compare("unstaged", "No tile at all",
          {Verdict::faster, "the cache already serves the repeated reads, with no copy and no barrier",
           kTileOnCpu});
}

void add_branches(Suite& suite) {
  constexpr std::size_t kPeriod = 1024;  // of the kernel's results
  constexpr int kWidestWarp = 64;
  const BusyGrid grid(suite, 16, 2048, 256);
  for (const int ways : {1, 2, 4, 8, 16}) {
    const auto add = [&](const char* variant, int together) {
      const auto reference = [=](const Arrays& arrays) {
        const auto out = arrays.get<std::uint32_t>("out");
        for (std::uint32_t id = 0; id < out.size(); ++id) {
          out[id] = id < kPeriod ? id : out[id % kPeriod];
          for (std::size_t i = 0; id < kPeriod && i < grid.rounds; ++i)
            out[id] = (out[id] ^ (id / together % ways + 1)) * 0x9e3779b1U;
        }
      };
      return suite.add(
          {fmt::format("{}/ways:{}", variant, ways),
           sized(off_the_roofline({{output<std::uint32_t>("out", grid.items)}, reference}), grid.group),
           {{kFile,
             "branch",
             {},
             {"out", ways, together, as_int(grid.rounds)},
             {grid.items},
             {grid.group}}}});
    };
    const Case by_warp = add("branch_by_warp", kWidestWarp);
    const Case by_lane = add("branch_by_lane", 1);
    if (ways != 2 && ways != 16) continue;
    suite.compare({fmt::format("branch/ways:{}", ways),
                   by_warp,
                   by_lane,
                   fmt::format("A {}-way branch taken lane by lane, against warp by warp", ways),
                   {Verdict::slower, "a warp runs every side that any of its lanes takes, one after another",
                    "where the runtime vectorises work-items, it runs every side that any of them takes"}});
  }
}

void describe(Suite& suite) {
  const Size size = suite.size({8192, 4096}, {2048, 2048}, {512, 512});
  for (const std::size_t radius : {1, 3, 8}) add_halos(suite, {size, Extents::all(radius)});
  add_branches(suite);
}

const Fixture fixture("HaloDivergence", describe);

}  // namespace
}  // namespace clwhy

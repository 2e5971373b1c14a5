// How often must data be read before a copy in local memory pays?
#include "parts/comparisons.hpp"
#include "parts/effect.hpp"

namespace clwhy {
namespace {

Problem window_sums(std::size_t count, std::size_t reuse) {
  const auto rule = [=](std::span<std::uint32_t> in, std::span<std::uint32_t> out) {
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < in.size(); ++i) {
      sum += in[i] - (i < reuse ? 0 : in[i - reuse]);
      if (i + 1 >= reuse) out[i + 1 - reuse] = sum;
    }
  };
  return in_to_out<std::uint32_t>(input<std::uint32_t>("in", count + reuse - 1), count, rule);
}

void describe(Suite& suite) {
  const Axis reuse_axis{.name = "reuse", .unit = "reads per input", .values = {1, 2, 4, 8, 16, 32, 64}};
  const std::size_t group = group_size(suite);
  const std::size_t count = round_up(element_count(suite, {.gpu = 32 * kMebi, .cpu = 4 * kMebi}), group);
  for (const std::size_t reuse : reuse_axis.values) {
    const ProblemPtr problem = sized(window_sums(count, reuse), group);
    const auto add = [&](const std::string& space) {
      return suite.add({.name = {space, {reuse_axis(reuse)}},
                        .problem = problem,
                        .launches = {kernel("effects/local_staging.cl", "from_" + space)
                                         .with_defines({{"REUSE", reuse}, {"GROUP", group}})
                                         .with_args("in", "out")
                                         .over(count)
                                         .in_groups_of(group)}});
    };
    suite.compare(
        {.name = {"staging", {reuse_axis(reuse)}},
         .control = add("global"),
         .treatment = add("local"),
         .change = fmt::format("Local tile vs global reads at reuse {}", reuse),
         .if_slower = {.on_gpu = "the copy and the barrier cost more than the local reads save",
                       .on_cpu = kTileOnCpu},
         .if_faster = {.on_gpu =
                           "a read from local memory costs less than a misaligned one from the cache"}});
  }
}

const Fixture fixture(
    "LocalStaging", describe,
    {.variants = {{.name = "global", .description = "sums of neighbouring inputs, read from global memory"},
                  {.name = "local", .description = "the same sums, read from a tile in local memory"}}});

}  // namespace
}  // namespace clwhy

// How often must data be read before a copy in local memory pays?
#include "common/comparisons.hpp"
#include "common/effect.hpp"

namespace clwhy {
namespace {

void describe(Suite& suite) {
  const std::size_t group = group_size(suite);
  const std::size_t count = round_up(element_count(suite, 25, 22), group);
  for (const std::size_t reuse : {1, 2, 4, 8, 16, 32, 64}) {
    const auto window_sums = [=](std::span<std::uint32_t> in, std::span<std::uint32_t> out) {
      std::uint32_t sum = 0;
      for (std::size_t i = 0; i < in.size(); ++i) {
        sum += in[i] - (i < reuse ? 0 : in[i - reuse]);
        if (i + 1 >= reuse) out[i + 1 - reuse] = sum;
      }
    };
    const ProblemPtr problem = sized(
        in_to_out<std::uint32_t>(input<std::uint32_t>("in", count + reuse - 1), count, window_sums), group);
    const auto add = [&](const std::string& space) {
      return suite.add({fmt::format("{}/reuse:{}", space, reuse),
                        problem,
                        {{"effects/local_staging.cl",
                          "from_" + space,
                          {{"REUSE", reuse}, {"GROUP", group}},
                          {"in", "out"},
                          {count},
                          {group}}}});
    };
    const Cause pays{Verdict::faster,
                     "a read from local memory costs less than an unaligned one from the cache"};
    const Cause costs{Verdict::slower, "the copy and the barrier cost more than so few reads save",
                      kTileOnCpu};
    suite.compare(
        {fmt::format("staging/reuse:{}", reuse), add("global"), add("local"),
         fmt::format("A local copy of data with a reuse of {}, against reading global memory", reuse),
         reuse <= 8 || !suite.device().is_gpu ? costs : pays});
  }
}

const Fixture fixture("ReleasedStaging", describe);

}  // namespace
}  // namespace clwhy

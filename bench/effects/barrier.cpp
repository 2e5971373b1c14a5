// What does a barrier cost, by the size of the group and by the work between two of them?
#include "parts/periodic.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kRoundSteps = 32;

struct BarrierPoint {
  Param swept;
  std::size_t group;
  std::size_t steps;  // between barriers
  bool is_compared;
};

void add_point(Suite& suite, std::size_t wanted, const BarrierPoint& point) {
  const std::size_t rounds =
      suite.setup().pick({.gpu = 32, .cpu = 1, .simulator = 1, .load = Load{.arithmetic_ms = 5}});
  const std::size_t items = round_up(wanted, point.group);
  const ProblemPtr problem = periodic_problem<std::uint32_t>(
      items, point.group,
      [=](std::uint32_t x) {
        for (std::size_t step = 0; step < rounds * kRoundSteps; ++step) x = (x ^ (x >> 15U)) + kOddMixer;
        return x;
      },
      rounds * kRoundSteps);
  const auto add = [&](const std::string& variant) {
    const bool has_barriers = variant == "with";
    return suite.add({.name = {variant, {point.swept}},
                      .problem = problem,
                      .launches = {kernel("effects/barrier.cl", "chain")
                                       .with_defines(periodic_defines())
                                       .with_defines({{"HAS_BARRIERS", has_barriers ? 1 : 0},
                                                      {"STEPS", has_barriers ? point.steps : 1},
                                                      {"ROUND_STEPS", kRoundSteps},
                                                      {"ROUNDS", rounds}})
                                       .with_args("out")
                                       .over(items)
                                       .in_groups_of(point.group)}});
  };
  const Case without = add("without");
  const Case with = add("with");
  if (!point.is_compared) return;
  suite.compare(
      {.name = with.name.as("barrier"),
       .control = without,
       .treatment = with,
       .change = fmt::format("A barrier after every {} vs none, in groups of {}",
                             point.steps == 1 ? "step" : fmt::format("{} steps", point.steps), point.group),
       .if_slower = {.on_gpu = point.group > suite.device().gauge.lanes
                                   ? "each warp stops until the group's last one arrives"
                                   : "a barrier takes time even where no other warp is waited for",
                     .on_cpu = "each work-item's values go to memory and back at every barrier"},
       .if_faster =
           {.on_cpu =
                "the runtime takes all work-items through each stretch together, so their chains overlap"},
       .if_same = {.on_gpu = "other warps have work while one waits"}});
}

void describe(Suite& suite) {
  const std::size_t all_items =
      element_count(suite, {.gpu = 4 * kMebi, .cpu = 4 * kMebi, .load = Load{.arithmetic_ms = 5.0 / 32}});
  const bool is_quick = suite.setup().quick;
  const Axis steps{.name = "steps", .unit = "steps between barriers", .values = {1, 2, 8, kRoundSteps}};
  for (const std::size_t count : steps.values) {
    const bool is_end = count == 1 || count == kRoundSteps;
    if (is_end || !is_quick) add_point(suite, all_items, {steps(count), group_size(suite), count, is_end});
  }
  const Axis items{.name = "items", .unit = "work-items per group", .values = {32, 64, 128, 256, 512, 1024}};
  for (const std::size_t group : items.values) {
    if (group > suite.device().largest_group || (is_quick && group > 64)) continue;
    add_point(suite, all_items, {items(group), group, 1, group == 32 || group == 1024});
  }
}

const Fixture fixture("Barrier", describe,
                      {.variants = {{.name = "without", .description = "a chain of integer steps"},
                                    {.name = "with",
                                     .description = "the same chain, with barriers between its steps"}}});

}  // namespace
}  // namespace clwhy

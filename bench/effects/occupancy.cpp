// What does it cost when too few work-items are resident to hide the latency of memory?
#include "parts/effect.hpp"

namespace clwhy {
namespace {

constexpr const char* kFile = "effects/occupancy.cl";
constexpr std::size_t kMostLoads = 32;

// Every case copies the same array.
struct Copies {
  std::size_t count;
  std::size_t group;  // except where it is swept
  ProblemPtr problem;

  [[nodiscard]] Launch one_float_each(std::size_t reserved_bytes = 0) const {
    const LocalBytes reserved{std::max(reserved_bytes, sizeof(float))};  // OpenCL refuses none at all
    return kernel(kFile, "copy").with_args("in", "out", count, reserved).over(count);
  }
  [[nodiscard]] Launch grid_stride(std::size_t items, std::size_t loads = 1) const {
    return kernel(kFile, "copy_in_turns")
        .with_defines({{"LOADS", loads}})
        .with_args("in", "out", count)
        .over(items);
  }
  [[nodiscard]] Case by(const Launch& launch) const {
    return {.problem = problem, .launches = {launch.in_groups_of(group)}, .params = {kGroupAxis(group)}};
  }
};

void add_group_sizes(Suite& suite, const Copies& copies) {
  // Powers of two, and sizes between them that fill their last warp or do not.
  Axis items{.name = "items",
             .unit = "work-items per group",
             .values = {1,   2,   4,   8,   16,  24,  32,   33,   48,   64,  96,
                        100, 128, 192, 256, 384, 512, 1000, 1024, 2048, 4096}};
  if (suite.setup().quick) items.values = {1, 32, 100, kUsualGroup};
  std::erase_if(items.values, [&](std::size_t group) { return group > suite.device().largest_group; });
  const auto in_groups_of = [&](std::size_t group) {
    return Case{.name = {"group", {items(group)}},
                .problem = copies.problem,
                .launches = {copies.one_float_each().in_groups_of(group)}};
  };
  suite.sweep("group", items, in_groups_of);
  const std::size_t usual = suite.setup().fit(kUsualGroup);
  for (const std::size_t group : {1, 32}) {
    suite.compare(
        {.control = in_groups_of(usual),
         .treatment = in_groups_of(group),
         .change = fmt::format("Groups of {} vs {}", group, usual),
         .if_slower = {
             .on_gpu = "the device starts groups at a limited rate, which small ones reach long before they "
                       "fill it",
             .on_cpu = "each group costs a call, and a small one gives the runtime little to vectorise"}});
  }
}

void add_reservations(Suite& suite, const Copies& copies) {
  // 15, 31 and 47 stay just under the usual limits, of which a driver may take a little.
  const std::size_t limit = suite.device().local_bytes / kKiB;
  const std::size_t most = limit >= 48 ? 47 : limit >= 32 ? 31 : 15;
  Axis reserved{.name = "kib", .unit = "KiB", .values = {0, 8, 16, 24, 31, 40, 47}};
  if (most == 15) reserved.values = {0, 4, 8, most};
  const auto cases = suite.sweep(
      "reserved", reserved, [&](std::size_t kib) { return copies.by(copies.one_float_each(kib * kKiB)); });
  suite.compare({.name = "reserved",
                 .control = cases.at(0),
                 .treatment = cases.at(most),
                 .change = fmt::format("{} KiB vs no local memory per group of {}", most, copies.group),
                 .if_slower = {.on_gpu = "fewer groups fit on a compute unit, so fewer loads are in flight"},
                 .if_same = {.on_cpu = "a core runs one group at a time, whatever the group reserves"}});
}

void add_item_counts(Suite& suite, const Copies& copies) {
  constexpr std::size_t kFewest = 256;
  const std::size_t full = suite.setup().pick({.gpu = kMebi, .cpu = kMebi, .simulator = 4 * kFewest});
  Axis total{.name = "items", .unit = "work-items"};
  for (std::size_t items = kFewest; items <= full; items *= 4) total.values.push_back(items);
  const auto cases =
      suite.sweep("total", total, [&](std::size_t items) { return copies.by(copies.grid_stride(items)); });
  suite.compare(
      {.name = "few_items",
       .control = cases.at(full),
       .treatment = cases.at(kFewest),
       .change = fmt::format("{} vs {} work-items in all", kFewest, full),
       .if_slower = {.on_gpu =
                         "so few groups leave most compute units idle, and cannot hide a load's latency"}});
}

void add_independent_loads(Suite& suite, const Copies& copies) {
  const Axis in_flight{
      .name = "loads", .unit = "loads per work-item", .values = {1, 2, 4, 8, 16, kMostLoads}};
  const std::size_t items = copies.group * suite.device().compute_units;
  const auto cases = suite.sweep(
      "starved", in_flight, [&](std::size_t loads) { return copies.by(copies.grid_stride(items, loads)); });
  suite.compare(
      {.name = "independent_loads",
       .control = cases.at(1),
       .treatment = cases.at(16),
       .change = "16 vs 1 loads in flight per work-item, at one group per compute unit",
       .if_faster = {
           .on_gpu = "loads in flight hide latency, whether they come from many work-items or from one",
           .on_cpu = "the loop and its barrier run once per 16 loads, not once per load"}});
}

Copies copies_for(Suite& suite, double slowest_ms) {
  // Small enough that the groups which local memory leaves resident hold too few work-items.
  const std::size_t group = group_size(suite, 128);
  const Load load{.memory_ms = slowest_ms, .buffer_mib = 128};
  const std::size_t count =
      round_up(element_count(suite, {.gpu = 32 * kMebi, .cpu = 8 * kMebi, .load = load}), group * kMostLoads);
  Problem copied = copy_problem<float>(count);
  copied.note = fmt::format("{} floats", count);
  copied.params = {kSizeAxis(count)};
  return {.count = count, .group = group, .problem = share(copied)};
}

// On a slow GPU, the sweeps that go down to a few work-items take a shorter array.
void describe(Suite& suite) {
  const Copies shorter = copies_for(suite, /*slowest_ms=*/20);
  const Copies longer = copies_for(suite, /*slowest_ms=*/1);
  add_group_sizes(suite, shorter);
  add_reservations(suite, longer);
  add_item_counts(suite, shorter);
  add_independent_loads(suite, longer);
}

const Fixture fixture(
    "Occupancy", describe,
    {.variants = {
         {.name = "group", .description = "a copy of one float per work-item, in groups of this size"},
         {.name = "reserved", .description = "the same copy, with local memory that it does not need"},
         {.name = "total", .description = "a grid-stride copy by this many work-items"},
         {.name = "starved", .description = "a grid-stride copy by one group per compute unit"}}});

}  // namespace
}  // namespace clwhy

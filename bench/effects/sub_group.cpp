// What do sub-group operations save over an exchange through local memory?
#include <numeric>

#include "parts/periodic.hpp"

namespace clwhy {
namespace {

ProblemPtr exchanges(const std::string& job, std::size_t items, std::size_t group, std::size_t rounds) {
  return periodic_problem<std::uint32_t>(
      items, group,
      [=, reduces = job == "reduce"](std::uint32_t id) {
        // Those that it exchanges with.
        std::vector<std::uint32_t> values(reduces ? group : 2);
        std::iota(values.begin(), values.end(), id - id % values.size());
        for (std::size_t round = 0; round < rounds; ++round) {
          const std::uint32_t sum = std::reduce(values.begin(), values.end());
          for (std::uint32_t& x : values) x = (x ^ (x >> 15U)) * kOddMixer + (reduces ? sum : sum - x);
        }
        return values[id % values.size()];
      },
      rounds);
}

// Intel's extension works in OpenCL C 1.2, and Khronos's need a later one.
Case with_sub_groups(Case variant, const DeviceInfo& device, bool shuffles) {
  const bool is_intels = device.has("cl_intel_subgroups");
  const bool can_shuffle = is_intels || device.has("cl_khr_subgroup_shuffle");
  if (!can_shuffle && (shuffles || !device.has("cl_khr_subgroups"))) {
    variant.skip = shuffles ? "the device has no sub-group shuffles" : "the device has no sub-groups";
    return variant;
  }
  Launch& launch = variant.launches.front();
  launch = launch.with_defines({{"HAS_SUB_GROUPS", 1}});
  if (can_shuffle)
    launch = launch.with_defines(
        {{"SHUFFLE_XOR", is_intels ? "intel_sub_group_shuffle_xor" : "sub_group_shuffle_xor"}});
  if (!is_intels)
    launch.added_options = device.version.starts_with("OpenCL 2") ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
  return variant;
}

void add_job(Suite& suite, const BusyGrid& grid, const std::string& job, std::size_t group) {
  const Param size = Axis{.name = "items", .unit = "work-items per group"}(group);
  const std::size_t items = round_up(grid.items, group);
  const ProblemPtr problem = exchanges(job, items, group, grid.rounds);
  const auto through = [&](const std::string& way) {
    return Case{.name = {job + "_" + way, {size}},
                .problem = problem,
                .launches = {kernel("effects/sub_group.cl", job + "_" + way)
                                 .with_defines(periodic_defines())
                                 .with_defines({{"GROUP", group}})
                                 .with_args("out", as_int(grid.rounds))
                                 .over(items)
                                 .in_groups_of(group)}};
  };
  const Case local = suite.add(through("local"));
  const Case direct = suite.add(with_sub_groups(through("sub_group"), suite.device(), job == "shuffle"));
  if (group != 64) return;
  suite.compare({.name = job,
                 .control = local,
                 .treatment = direct,
                 .change = fmt::format("Sub-group {} vs local memory", job == "reduce" ? "reduction" : job),
                 .if_faster = on_either("the values pass between registers, with fewer barriers or none")});
}

void describe(Suite& suite) {
  const BusyGrid grid(suite, {.groups_per_compute_unit = 16, .gpu_rounds = 256, .cpu_rounds = 64});
  for (const char* job : {"reduce", "shuffle"}) {
    for (const std::size_t group : {32, 64, 128, 256}) {
      if (group == 64 || !suite.setup().quick) add_job(suite, grid, job, group);
    }
  }
}

const Fixture fixture(
    "SubGroup", describe,
    {.variants = {{.name = "reduce_local", .description = "a group's sum by a tree in local memory"},
                  {.name = "reduce_sub_group", .description = "a group's sum by sub_group_reduce_add"},
                  {.name = "shuffle_local", .description = "neighbours swap values through local memory"},
                  {.name = "shuffle_sub_group", .description = "neighbours swap values by a shuffle"}}});

}  // namespace
}  // namespace clwhy

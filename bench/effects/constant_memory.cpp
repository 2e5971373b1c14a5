// When is constant memory faster than global memory, and when far slower?
#include "parts/effect.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kEntries = 256;
constexpr std::size_t kLoadsPerRound = 8;

ProblemPtr table_sums(const BusyGrid& grid, std::size_t addresses) {
  const auto squares = [](std::span<std::uint32_t> table) {
    for (std::size_t i = 0; i < table.size(); ++i) table[i] = i * i;
  };
  const auto rule = [=](std::span<std::uint32_t> table, std::span<std::uint32_t> out) {
    std::vector<std::uint32_t> sums(addresses);
    for (std::size_t lane = 0; lane < addresses; ++lane) {
      for (std::size_t load = 0; load < grid.rounds * kLoadsPerRound; ++load)
        sums[lane] += table[lane + load / kLoadsPerRound % 64 + 16 * (load % kLoadsPerRound)];
    }
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = sums[i % grid.group % addresses];
  };
  Problem problem = off_the_roofline(
      in_to_out<std::uint32_t>(input<std::uint32_t>("in", kEntries, squares), grid.items, rule));
  problem.useful_bytes = grid.items * grid.rounds * kLoadsPerRound * sizeof(std::uint32_t);
  return sized(problem, grid.group);
}

void describe(Suite& suite) {
  const BusyGrid grid(suite, {.groups_per_compute_unit = 16, .gpu_rounds = 256, .cpu_rounds = 512});
  Axis addresses{.name = "addresses", .unit = "addresses among neighbours", .values = {1, 2, 4, 8, 16, 32}};
  if (suite.setup().quick) addresses.values = {1, 32};
  std::map<std::size_t, Case> tables;
  for (const std::size_t count : addresses.values) {
    const ProblemPtr problem = table_sums(grid, count);
    const auto add = [&](const std::string& memory, auto... table) {
      return suite.add({.name = {memory, {addresses(count)}},
                        .problem = problem,
                        .launches = {kernel("effects/constant_memory.cl", "in_" + memory)
                                         .with_defines({{"ADDRESSES", count},
                                                        {"HAS_ARGUMENT", memory == "argument" ? 1 : 0}})
                                         .with_args(table..., "out", as_int(grid.rounds))
                                         .over(grid.items)
                                         .in_groups_of(grid.group)}});
    };
    const Case global = add("global", "in");
    const Case argument = add("argument", "in");
    tables[count] = add("table");
    if (count != 1 && count != addresses.values.back()) continue;
    for (const Case& constant : {argument, tables[count]}) {
      suite.compare(
          {.control = global,
           .treatment = constant,
           .change = fmt::format("Constant {} vs global memory, at {}", constant.name.variant(),
                                 count == 1 ? "one address for all lanes" : "an address for each lane"),
           .if_slower = {.on_gpu = count > 1 ? "the constant cache serves one address at a time" : ""},
           .if_faster = {.on_gpu =
                             count == 1 ? "the constant cache broadcasts one value to the whole warp" : ""},
           .if_same = {.on_gpu = count > 1 ? "the driver reads both through the same cache" : "",
                       .on_cpu = "constant memory is ordinary memory here"}});
    }
  }
  suite.compare({.name = "per_lane",
                 .control = tables.at(1),
                 .treatment = tables.rbegin()->second,
                 .change = "Constant table at an address for each lane vs one for all",
                 .if_slower = {.on_gpu = "the constant cache serves one address at a time"},
                 .is_avoidable = false});
}

const Fixture fixture(
    "ConstantMemory", describe,
    {.variants = {{.name = "global", .description = "a table behind a global pointer"},
                  {.name = "argument", .description = "the same table behind a constant pointer"},
                  {.name = "table", .description = "the same table as a constant array in the source"}}});

}  // namespace
}  // namespace clwhy

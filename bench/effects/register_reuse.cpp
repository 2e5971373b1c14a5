// What does it buy to use a loaded value for several outputs, and where do registers run out?
#include "parts/effect.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kRows = 512;      // of the output: twice the registers that a GPU's work-item can have
constexpr std::size_t kTableRows = 32;  // the table takes 32 KiB, and stays in cache
constexpr std::size_t kTableColumns = 256;

// Factors of 1 and -1, picked by a hash's top bit, keep every sum a small whole number, and so exact.
void fill_signs(std::span<float> table) {
  for (std::uint32_t i = 0; i < table.size(); ++i) table[i] = ((i * i * 0x9e3779b1U) >> 31U) != 0 ? 1 : -1;
}

ProblemPtr make_problem(const BusyGrid& grid) {
  const auto rule = [grid](std::span<float> table, std::span<float> out) {
    // Each column's steps amount to one: sum * scale + offset.
    std::vector<float> scale(kTableColumns, 1);
    std::vector<float> offset(kTableColumns, 0);
    for (std::size_t i = 0; i < grid.rounds * kTableColumns; ++i) {
      scale[i % kTableColumns] *= table[i % table.size()];
      offset[i % kTableColumns] = offset[i % kTableColumns] * table[i % table.size()] + 1;
    }
    for (std::size_t row = 0; row < kRows; ++row) {
      for (std::size_t x = 0; x < grid.items; ++x) {
        out[row * grid.items + x] =
            static_cast<float>(row) * scale[x % kTableColumns] + offset[x % kTableColumns];
      }
    }
  };
  Problem problem =
      in_to_out<float>(input<float>("in", kTableRows * kTableColumns, fill_signs), kRows * grid.items, rule);
  problem.flops = static_cast<double>(2 * kRows * grid.items * grid.rounds);
  problem.traffic = Traffic::write;
  return sized(problem, grid.group);
}

void describe(Suite& suite) {
  Axis per_item{.name = "outputs",
                .unit = "outputs per work-item",
                .values = {1, 2, 4, 8, 16, 32, 64, 128, 256, kRows}};
  const BusyGrid grid(
      suite, {.groups_per_compute_unit = 2, .gpu_rounds = 1024, .cpu_rounds = 128, .slowest_ms = 40});
  const ProblemPtr problem = make_problem(grid);
  const auto add = [&](const std::string& variant) {
    return suite.sweep(variant, per_item, [&](std::size_t outputs) {
      return Case{.problem = problem,
                  .launches = {kernel("effects/register_reuse.cl", "sums")
                                   .with_defines({{"OUTPUTS", outputs},
                                                  {"RUN_TIME_INDEX", variant == "run_time_index" ? 1 : 0},
                                                  {"TABLE_ROWS", kTableRows},
                                                  {"TABLE_COLUMNS", kTableColumns}})
                                   .with_args("in", "out", as_int(grid.rounds), /*zero=*/0)
                                   .over(Size{.width = grid.items, .height = kRows / outputs})
                                   .in_groups_of(Size{.width = grid.group})},
                  .counters = {
                      {"loads_per_output", static_cast<double>(grid.rounds) / static_cast<double>(outputs)}}};
    });
  };
  const auto fixed = add("fixed_index");
  suite.compare({.name = "reuse",
                 .control = fixed.at(1),
                 .treatment = fixed.at(16),
                 .change = "16 vs 1 outputs per work-item",
                 .if_faster = {.on_gpu = "each load now feeds 16 FMAs",
                               .on_cpu = "each load now feeds 16 FMAs that do not wait for one another"}});
  suite.compare({.name = "spill",
                 .control = fixed.at(64),
                 .treatment = fixed.at(kRows),
                 .change = fmt::format("{} vs 64 outputs per work-item", kRows),
                 .if_slower = {.on_gpu = "the sums no longer fit in registers, and spill to memory",
                               .on_cpu = "the sums no longer fit in registers, and spill to the stack",
                               .needs_private_memory = true}});
  per_item.values = {16};  // few enough that only the index can send them to memory
  const std::string in_memory = "registers cannot be indexed at run time, so the array moves to memory";
  suite.compare({.name = "run_time_index",
                 .control = fixed.at(16),
                 .treatment = add("run_time_index").at(16),
                 .change = "Run-time vs compile-time index into a private array",
                 .if_slower = {.on_gpu = in_memory, .on_cpu = in_memory, .needs_private_memory = true}});
}

const Fixture fixture(
    "RegisterReuse", describe,
    {.variants = {{.name = "fixed_index", .description = "a work-item's sums share each load, in registers"},
                  {.name = "run_time_index",
                   .description = "the same sums, at an index that the compiler cannot know"}}});

}  // namespace
}  // namespace clwhy

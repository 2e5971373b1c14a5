// What does it buy to use a loaded value for several outputs, and where do registers run out?
#include "common/effect.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kRows = 512;
constexpr std::size_t kTableRows = 32;  // as in the kernel
constexpr std::size_t kTableColumns = 256;

ProblemPtr make_problem(const BusyGrid& grid) {
  // Factors of 1 and -1 keep every sum a small whole number, and so exact.
  const auto signs = [](std::span<float> table) {
    for (std::uint32_t i = 0; i < table.size(); ++i) table[i] = i * i * 0x9e3779b1U >> 31U != 0 ? 1 : -1;
  };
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
      in_to_out<float>(input<float>("in", kTableRows * kTableColumns, signs), kRows * grid.items, rule);
  problem.flops = static_cast<double>(2 * kRows * grid.items * grid.rounds);
  problem.traffic = Traffic::write;
  return sized(problem, grid.group);
}

void describe(Suite& suite) {
  const BusyGrid grid(suite, 2, 1024, 128);
  const ProblemPtr problem = make_problem(grid);
  const auto add = [&](const char* variant, std::size_t outputs, int run_time_index) {
    return suite.add({.name = fmt::format("{}/outputs:{}", variant, outputs),
                      .problem = problem,
                      .launches = {{"effects/register_reuse.cl",
                                    "sums",
                                    {{"OUTPUTS", outputs}, {"RUN_TIME_INDEX", run_time_index}},
                                    {"in", "out", as_int(grid.rounds), 0},
                                    {grid.items, kRows / outputs},
                                    {grid.group, 1}}},
                      .counters = {{"loads_per_output",
                                    static_cast<double>(grid.rounds) / static_cast<double>(outputs)}}});
  };
  std::map<std::size_t, Case> with;
  for (std::size_t outputs = 1; outputs <= kRows; outputs *= 2)
    with[outputs] = add("fixed_index", outputs, 0);
  suite.compare({"reuse",
                 with[1],
                 with[16],
                 "16 outputs a work-item, against one",
                 {Verdict::faster, "each load now feeds 16 FMAs",
                  "each load now feeds 16 FMAs that do not wait for one another"}});
  suite.compare({"spill",
                 with[64],
                 with[kRows],
                 "512 outputs a work-item, against 64",
                 {Verdict::slower, "the sums no longer fit in registers, and spill to memory",
                  "the sums no longer fit in registers, and spill to the stack"}});
  const char* in_memory = "registers cannot be indexed at run time, so the array moves to memory";
  suite.compare({"run_time_index",
                 with[16],
                 add("run_time_index", 16, 1),
                 "A private array indexed at run time, against at compile time",
                 {Verdict::slower, in_memory, in_memory}});
}

const Fixture fixture("RegisterReuse", describe);

}  // namespace
}  // namespace clwhy

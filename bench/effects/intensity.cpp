// How much arithmetic is free while a kernel waits for memory?
#include "common/effect.hpp"

namespace clwhy {
namespace {

void describe(Suite& suite) {
  const bool gpu = suite.settings().gpu_kernels;
  const std::size_t lanes = gpu ? 4 : suite.settings().lanes();
  const std::size_t vectors = gpu ? 2 : 8;
  const std::size_t group = group_size(suite, gpu ? 256 : 1);
  const std::size_t count = round_up(element_count(suite, 25, 24), group * lanes * vectors);

  std::map<std::size_t, Case> with;
  for (std::size_t steps = 1; steps <= 1024;
       steps *= suite.settings().quick && steps >= 4 && steps < 256 ? 4 : 2) {
    // Each step multiplies by one and adds one, so the result counts the steps that really ran.
    const auto added = static_cast<float>(steps);
    Problem problem = in_to_out<float>(input<float>("in", count), count,
                                       [added](std::span<float> in, std::span<float> out) {
                                         for (std::size_t i = 0; i < out.size(); ++i) out[i] = in[i] + added;
                                       });
    problem.tolerance = sum_tolerance(added, added + 1);
    problem.flops = static_cast<double>(2 * steps * count);
    with[steps] = suite.add(
        {.name = fmt::format("fma/steps:{}", steps),
         .problem = sized(problem, group),
         .launches = {{"effects/intensity.cl",
                       "fma_copy",
                       {{"STEPS", steps}, {"FLOATS", vector_of("float", lanes)}, {"VECTORS", vectors}},
                       {"in", "out", 1.0F, 1.0F},
                       {count / lanes / vectors},
                       {group}}},
         .counters = {{"flops_per_byte", added / 4}}});
  }
  const char* hidden = "below the roofline's knee, arithmetic runs while the kernel waits for memory";
  const char* exposed = "beyond the roofline's knee, the time follows the arithmetic";
  suite.compare({"below_the_knee",
                 with[1],
                 with[4],
                 "1 FLOP a byte, against a quarter",
                 {Verdict::same, hidden, hidden}});
  suite.compare({"beyond_the_knee",
                 with[512],
                 with[1024],
                 "256 FLOPs a byte, against 128",
                 {Verdict::slower, exposed, exposed}});
}

const Fixture fixture("Intensity", describe);

}  // namespace
}  // namespace clwhy

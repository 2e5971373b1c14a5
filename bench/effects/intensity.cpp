// How much arithmetic is free while a kernel waits for memory?
#include "parts/effect.hpp"

namespace clwhy {
namespace {

// An FMA is two FLOPs, on a float that is loaded and stored once.
constexpr double kFlopsPerByteAndStep = 2.0 / (2 * sizeof(float));

// Each step multiplies by one and adds one, so the result counts the steps that really ran.
Problem counted_steps(std::size_t count, std::size_t steps) {
  const auto added = static_cast<float>(steps);
  const auto rule = [added](std::span<float> in, std::span<float> out) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = in[i] + added;
  };
  Problem problem = in_to_out<float>(input<float>("in", count), count, rule);
  problem.tolerance = sum_tolerance(added, added + 1);
  problem.flops = static_cast<double>(2 * steps * count);
  return problem;
}

void describe(Suite& suite) {
  Axis fmas{
      .name = "steps", .unit = "FMAs per float", .values = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024}};
  if (suite.setup().quick) fmas.values = {1, 2, 4, 16, 64, 256, 512, 1024};
  // Either way a work-item has eight independent chains, which hide an FMA's latency.
  const bool gpu = suite.setup().gpu_kernels;
  const std::size_t floats = gpu ? 4 : suite.setup().lanes();
  const std::size_t vectors = gpu ? 2 : 8;
  const std::size_t group = group_size(suite, gpu ? kUsualGroup : 1);
  const std::size_t count = round_up(
      element_count(suite, {.gpu = 32 * kMebi,
                            .cpu = 16 * kMebi,
                            .load = Load{.memory_ms = 0.1, .arithmetic_ms = 1.1, .buffer_mib = 128}}),
      group * floats * vectors);

  const auto cases = suite.sweep("fma", fmas, [&](std::size_t steps) {
    return Case{
        .problem = sized(counted_steps(count, steps), group),
        .launches = {kernel("effects/intensity.cl", "fma_copy")
                         .with_defines(
                             {{"STEPS", steps}, {"FLOATS", vector_of("float", floats)}, {"VECTORS", vectors}})
                         .with_args("in", "out", /*factor=*/1.0F, /*term=*/1.0F)
                         .over(count / floats / vectors)
                         .in_groups_of(group)},
        .counters = {{"flops_per_byte", kFlopsPerByteAndStep * static_cast<double>(steps)}}};
  });
  suite.compare(
      {.name = "below_the_knee",
       .control = cases.at(1),
       .treatment = cases.at(4),
       .change = "1 vs 0.25 FLOPs per byte",
       .if_same = on_either("below the ridge point, arithmetic runs while the kernel waits for memory"),
       .is_avoidable = false});
  suite.compare({.name = "beyond_the_knee",
                 .control = cases.at(512),
                 .treatment = cases.at(1024),
                 .change = "256 vs 128 FLOPs per byte",
                 .if_slower = on_either("beyond the ridge point, the kernel is compute-bound"),
                 .is_avoidable = false});
}

const Fixture fixture("Intensity", describe,
                      {.variants = {{.name = "fma", .description = "a copy with FMAs on every float"}}});

}  // namespace
}  // namespace clwhy

// Why is local memory faster on a CPU, which has none?
#include "parts/comparisons.hpp"
#include "workloads/box_blur_float_variants.hpp"

namespace clwhy {
namespace {

constexpr Size kFullSize{8192, 8192};           // 256 MiB each way, which no cache holds
constexpr Size kStepsOnCpu{2048, 2048};         // what the slow steps can finish there
constexpr std::size_t kLargestStepsRadius = 8;  // beyond, the naive kernel takes seconds

void add_question(Suite& suite, const Box& box) {
  const auto add_fixed = [&](const char* variant, float_box::Traits traits) {
    return suite.add(float_box::fixed_blocks(suite.setup(), box, variant, traits));
  };
  const auto add_best = [&](const char* variant, float_box::Traits traits) {
    return suite.add(float_box::best_blocks(suite.setup(), box, variant, traits));
  };
  const Case adjacent = add_fixed("blocked", {});
  suite.compare(
      {.name = box.name("access_order"),
       .control = adjacent,
       .treatment = add_fixed("interleaved", {.interleaved = true}),
       .change = "Interleaved vs adjacent columns",
       .if_faster = {.on_gpu = "neighbouring lanes now take neighbouring floats, so their accesses coalesce"},
       .if_same = {.on_cpu = "a group runs on one core, and touches the same cache lines in either order"}});
  const Case separable = add_fixed("separable", {.separable = true});
  suite.compare(
      {.name = box.name("separability"),
       .control = adjacent,
       .treatment = separable,
       .change = "Two passes vs one",
       .if_slower =
           {.on_gpu =
                "a second, uncoalesced trip through memory costs more than the cached taps that it saves",
            .on_cpu = "the second trip through memory costs more than the taps that it saves"},
       .if_faster =
           on_either("two rows of taps in place of a rectangle outweigh the second trip through memory")});
  suite.compare(
      {.name = box.name("staging"),
       .control = separable,
       .treatment = add_fixed("staged", {.separable = true, .staged = true}),
       .change = "Blocks staged in local memory vs read in place",
       .if_slower = {.on_gpu = "each block is copied once more, for one work-item alone" +
                               if_banked(suite, ", and the lanes' copies have bank conflicts"),
                     .on_cpu = "local memory is ordinary memory here, so staging is only one more copy"},
       .if_faster = {
           .on_cpu =
               "the memory is the same, but the compiler knows the copy's pitch and can make better code"}});
  suite.compare(
      {.name = box.name("as_asked"),
       .control = add_best("best_interleaved", {.interleaved = true}),
       .treatment = add_best("best_staged", {.separable = true, .staged = true}),
       .change = "Separable, staged vs direct, interleaved kernel",
       .if_slower =
           {.on_gpu = "its adjacent columns do not coalesce, where the direct kernel's interleaved ones do"},
       .if_faster = on_either("it is separable, so it adds two rows of taps in place of a rectangle")});
}

void add_running_sums(Suite& suite, const Box& box, bool is_compared) {
  const Size group = suite.group(kSquareGroup);
  const Case naive = suite.add(float_box::naive(box, group));
  const Case running = suite.add(float_box::running_sums(box, group));
  const Case scanline = suite.add(float_box::scanline(suite.setup(), box));
  if (!is_compared) return;
  suite.compare(
      {.control = naive,
       .treatment = running,
       .change = "Running sums vs naive kernel",
       .if_slower = {.on_gpu =
                         "along a row, neighbouring work-items are a whole run apart, so nothing coalesces",
                     .on_cpu =
                         "each sum is a serial chain, and the second pass is one more trip through memory"},
       .if_faster = on_either("two loads per output and pass replace one per tap")});
  suite.compare({.control = naive,
                 .treatment = scanline,
                 .change = "Scanline per work-group vs naive kernel",
                 .if_slower = {.on_cpu = "two barriers per row split the runtime's loop over work-items"},
                 .if_faster = on_either(
                     "a running sum replaces each column of taps, so there are fewer loads per output")});
}

}  // namespace

void describe_float_boxes(Suite& suite, const std::optional<Extents>& chosen) {
  const Extents asked = Extents::all(kAskedRadius);
  const Extents of_3x3 = Extents::all(1);  // running sums were suggested for that blur too
  const Size full_size = suite.size(kFullSize, kFullSize, kQuickBoxSize,
                                    Load{.memory_ms = 0.3, .arithmetic_ms = 1.7, .buffer_mib = 260});
  const Size steps_size = suite.size(kFullSize, kStepsOnCpu, kQuickBoxSize,
                                     Load{.memory_ms = 6.2, .arithmetic_ms = 5.2, .buffer_mib = 260});
  for (const Extents halo :
       suite.values(chosen, {of_3x3, asked, Extents::all(kLargestStepsRadius), Extents::all(32)}, {asked})) {
    const Box steps({.size = steps_size, .halo = halo});
    const bool is_asked = chosen || halo == asked;
    if (is_asked || halo.left <= kLargestStepsRadius) {
      add_running_sums(suite, steps, is_asked || halo == of_3x3);
      if (is_asked) add_question(suite, steps);
      if (steps_size != full_size) suite.add(float_box::tuned(suite.setup(), steps));
    }
    const Box full = steps_size == full_size ? steps : Box({.size = full_size, .halo = halo});
    add_baselines(suite, full, suite.add(float_box::tuned(suite.setup(), full)));
  }
}

}  // namespace clwhy

// What does a kernel gain when the compiler knows its loop bounds, and that its buffers do not overlap?
#include <numeric>

#include "parts/effect.hpp"

namespace clwhy {
namespace {

ProblemPtr filter_problem(std::size_t count, std::size_t taps, std::size_t group) {
  const auto reference = [](const Arrays& arrays) {
    const auto in = arrays.get<float>("in");
    const auto weights = arrays.get<float>("weights");
    const auto out = arrays.get<float>("out");
    for (std::size_t i = 0; i < out.size(); ++i)
      out[i] = static_cast<float>(std::inner_product(weights.begin(), weights.end(), &in[i], 0.0));
  };
  const auto terms = static_cast<double>(taps);
  return sized({.buffers = {input<float>("in", count + taps - 1), input<float>("weights", taps),
                            output<float>("out", count)},
                .reference = reference,
                .tolerance = sum_tolerance(terms, /*magnitude=*/terms),
                .flops = 2 * terms * static_cast<double>(count)},
               group);
}

void describe(Suite& suite) {
  const Axis tap_axis{.name = "taps", .unit = "taps", .values = {3, 9, 27}};
  const std::size_t group = group_size(suite);
  const std::size_t count = round_up(
      element_count(suite,
                    {.gpu = 16 * kMebi, .cpu = kMebi, .load = Load{.arithmetic_ms = 2, .buffer_mib = 64}}),
      group);
  for (const std::size_t taps : tap_axis.values) {
    const ProblemPtr problem = filter_problem(count, taps, group);
    const auto add = [&](const char* variant, auto... count_of_taps) {
      Launch launch =
          kernel("effects/specialisation.cl", variant).with_args("in", "weights", "out", count_of_taps...);
      if (sizeof...(count_of_taps) == 0) launch = launch.with_defines({{"TAPS", taps}});
      return suite.add({.name = {variant, {tap_axis(taps)}},
                        .problem = problem,
                        .launches = {launch.over(count).in_groups_of(group)}});
    };
    const Case in_memory = add("in_memory", as_int(taps));
    const Case restricted = add("restricted", as_int(taps));
    const Case in_register = add("in_register", as_int(taps));
    const Case compiled_in = add("compiled_in");
    if (taps == 9) continue;
    suite.compare(
        {.control = in_memory,
         .treatment = restricted,
         .change = "A sum in global memory with vs without restrict",
         .if_faster = on_either("the compiler may now keep the sum in a register, and load ahead")});
    suite.compare(
        {.control = in_memory,
         .treatment = in_register,
         .change = "A sum in a register vs in global memory",
         .if_faster = on_either(
             "there is one store in place of one for each tap, and loads need not wait for stores")});
    suite.compare(
        {.control = in_register,
         .treatment = compiled_in,
         .change = "Loop bound compiled in vs an argument",
         .if_faster = {
             .on_gpu =
                 "the loop is unrolled whole, so it needs no counter and its loads are in flight together",
             .on_cpu = "with the loop unrolled, the runtime can vectorise across work-items"}});
  }
}

const Fixture fixture(
    "Specialisation", describe,
    {.variants = {{.name = "in_memory", .description = "a filter that adds each tap into its output"},
                  {.name = "restricted", .description = "the same, with restrict on its pointers"},
                  {.name = "in_register",
                   .description = "a filter that adds in a register, with its taps as an argument"},
                  {.name = "compiled_in", .description = "the same, with its taps as a define"}}});

}  // namespace
}  // namespace clwhy

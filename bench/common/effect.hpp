// What the effect fixtures share: their sizes, and the commonest shape of problem.
#pragma once

#include "harness/fixture.hpp"

namespace clwhy {

// The elements of --size, else 2^`gpu_bits` or 2^`cpu_bits` of them.
inline std::size_t element_count(Suite& suite, unsigned gpu_bits, unsigned cpu_bits) {
  return suite.size({std::size_t{1} << gpu_bits, 1}, {std::size_t{1} << cpu_bits, 1}, {1U << 18U, 1}).count();
}

// The work-items of --group, in one dimension.
inline std::size_t group_size(const Suite& suite, std::size_t fallback = 256) {
  return suite.group({fallback, 1}).count();
}

// A launch that fills the device and then loops on data that it already holds.
struct BusyGrid {
  BusyGrid(const Suite& suite, std::size_t groups_a_unit, std::size_t gpu_rounds, std::size_t cpu_rounds)
      : group(group_size(suite)),
        items(suite.device().is_simulator
                  ? group
                  : round_up(256 * groups_a_unit * suite.device().compute_units, group)),
        rounds(suite.device().is_simulator
                   ? 2
                   : (suite.device().is_gpu ? gpu_rounds : cpu_rounds) / (suite.settings().quick ? 8 : 1)) {}

  std::size_t group;
  std::size_t items;
  std::size_t rounds;
};

// A problem with the buffers "in" and "out", whose reference is rule(in, out).
template <class T, class Rule>
Problem in_to_out(Buffer in, std::size_t outputs, Rule rule) {
  return {.buffers = {std::move(in), output<T>("out", outputs)},
          .reference = [rule](const Arrays& arrays) { rule(arrays.get<T>("in"), arrays.get<T>("out")); }};
}

// Effects keep sizes out of their names, so the label gives them.
inline ProblemPtr sized(Problem problem, std::size_t group) {
  problem.note = fmt::format("{} outputs, groups of {}", problem.buffers.back().count, group);
  return share(std::move(problem));
}

// For a kernel whose time goes neither into global memory nor into floating-point arithmetic.
inline Problem off_the_roofline(Problem problem) {
  problem.traffic = Traffic::none;
  return problem;
}

}  // namespace clwhy

// For kernels that work long on no input. Their results repeat, which keeps the reference short.
#pragma once

#include "parts/effect.hpp"

namespace clwhy {

constexpr std::size_t kResultPeriod = 1024;
constexpr std::uint32_t kOddMixer = 0x9e3779b1U;  // multiplying by it loses no bit

inline std::vector<Define> periodic_defines() {
  return {{"PERIOD", kResultPeriod}, {"MIXER", uint_literal(kOddMixer)}};
}

// out[id] is result(id % kResultPeriod). With `steps` for each work-item, there is a counter for their rate.
template <class T, class Result>
ProblemPtr periodic_problem(std::size_t items, std::size_t group, Result result, std::size_t steps = 0) {
  const auto reference = [=](const Arrays& arrays) {
    const auto out = arrays.get<T>("out");
    for (std::size_t id = 0; id < out.size(); ++id)
      out[id] = id < kResultPeriod ? result(static_cast<T>(id)) : out[id % kResultPeriod];
  };
  Problem problem = off_the_roofline({.buffers = {output<T>("out", items)}, .reference = reference});
  if (steps > 0) problem.rates["steps_per_second"] = static_cast<double>(items * steps);
  return sized(problem, group);
}

}  // namespace clwhy

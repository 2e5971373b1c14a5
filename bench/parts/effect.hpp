// What the effect fixtures share: their sizes, and the commonest shape of problem.
#pragma once

#include "describe/suite.hpp"

namespace clwhy {

// 2^20 elements. Memory-bound effects take tens of these, so that their arrays outgrow the last-level cache.
constexpr std::size_t kMebi = std::size_t{1} << 20U;
constexpr std::size_t kQuickElements = kMebi / 4;
constexpr std::size_t kUsualGroup = 256;

// The shape of --size, else the one for this device and run.
inline Size size_for(Suite& suite, PerDevice<Size> defaults) {
  defaults.load = defaults.load.value_or(usual_load(defaults.gpu.count()));
  const Size picked = suite.setup().pick(defaults);
  return suite.sizes({picked}, {picked}).front();
}

// The elements of --size, else the number for this device.
inline std::size_t element_count(Suite& suite, PerDevice<std::size_t> defaults) {
  defaults.quick = defaults.quick.value_or(kQuickElements);
  defaults.load = defaults.load.value_or(usual_load(defaults.gpu));
  const Size row{.width = suite.setup().pick(defaults)};
  return suite.sizes({row}, {row}).front().count();
}

// The same, for 2^`gpu_bits` or 2^`cpu_bits` elements.
inline std::size_t element_count(Suite& suite, unsigned gpu_bits, unsigned cpu_bits) {
  return element_count(suite, {.gpu = std::size_t{1} << gpu_bits, .cpu = std::size_t{1} << cpu_bits});
}

// The work-items of --group, in one dimension.
inline std::size_t group_size(const Suite& suite, std::size_t fallback = kUsualGroup) {
  return suite.group({.width = fallback}).count();
}

// A launch that fills the device and then loops on data that it already holds.
struct BusyGrid {
  struct Work {
    std::size_t groups_per_compute_unit;  // of the usual size, whatever --group says
    std::size_t gpu_rounds;
    std::size_t cpu_rounds;
    double slowest_ms = 10;  // as in Load
  };

  BusyGrid(const Suite& suite, const Work& work) : group(group_size(suite)) {
    const Setup& setup = suite.setup();
    const std::size_t full =
        round_up(kUsualGroup * work.groups_per_compute_unit * setup.device.compute_units, group);
    items = setup.pick({.gpu = full, .cpu = full, .simulator = group});
    const std::size_t all =
        setup.pick({.gpu = work.gpu_rounds,
                    .cpu = work.cpu_rounds,
                    .load = Load{.arithmetic_ms = work.slowest_ms, .is_per_compute_unit = true}});
    rounds = setup.pick({.gpu = all, .cpu = all, .quick = ceil_div(all, 8), .simulator = 2});
  }
  BusyGrid(const Suite& suite, std::size_t groups_per_compute_unit, std::size_t gpu_rounds,
           std::size_t cpu_rounds)
      : BusyGrid(suite, Work{groups_per_compute_unit, gpu_rounds, cpu_rounds}) {}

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

// Effects keep sizes out of their names, so the params and the label give them.
inline ProblemPtr sized(Problem problem, std::size_t group) {
  const std::size_t outputs = problem.buffers.back().count;
  problem.params = {kSizeAxis(outputs), kGroupAxis(group)};
  problem.note = fmt::format("{} outputs, groups of {}", outputs, group);
  return share(std::move(problem));
}

// The same for an image of floats.
inline ProblemPtr sized_as_image(Problem problem, Size size, Size group) {
  problem.params = {kSizeAxis(size), kGroupAxis(group)};
  problem.note = fmt::format("{} floats, groups {}", size.text(), group.text());
  return share(std::move(problem));
}

// For a kernel whose time goes neither into global memory nor into floating-point arithmetic.
inline Problem off_the_roofline(Problem problem) {
  problem.traffic = Traffic::none;
  return problem;
}

// An output that is updated in place or written in part, and starts every run at zero.
template <class T>
Buffer zeroed_output(std::string name, std::size_t count) {
  Buffer buffer = output<T>(std::move(name), count);
  buffer.fill = [](std::span<std::byte> bytes) { std::ranges::fill(bytes, std::byte{}); };
  return buffer;
}

// For a define. Without the suffix, a constant from 2^31 on would make the kernel compute in longs.
inline std::string uint_literal(std::uint32_t value) { return fmt::format("{:#x}U", value); }

}  // namespace clwhy

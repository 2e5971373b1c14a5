// How long does one load or FMA take when the next has to wait for it?
#include <bit>

#include "measure/probes.hpp"
#include "parts/effect.hpp"
#include "parts/ring.hpp"

namespace clwhy {
namespace {

constexpr const char* kFile = "effects/latency.cl";
constexpr std::size_t kUnrolledSteps = 64;         // of the chain of FMAs
constexpr std::size_t kDenseBytes = 64;            // few caches have shorter lines
constexpr std::size_t kLongestWarmUp = 2 * kMebi;  // in steps: a cache of 128 MiB

// Powers of two, and the points halfway between them.
std::vector<std::size_t> half_octaves(std::size_t first, std::size_t last, bool is_quick) {
  constexpr std::size_t kLastHalved = 65536;  // larger rings take seconds each
  std::vector<std::size_t> values;
  for (std::size_t value = first; value <= last; value *= is_quick ? 4 : 2) {
    values.push_back(value);
    if (!is_quick && value > 1 && value < std::min(last, kLastHalved)) values.push_back(value + value / 2);
  }
  return values;
}

struct Chases {
  std::size_t steps;
  bool is_simulated;

  [[nodiscard]] ProblemPtr problem(const Ring& ring, Routine reference) const {
    return share({.buffers = {ring.as_input(), output<std::uint32_t>("out", 1)},
                  .reference = std::move(reference),
                  .useful_bytes = static_cast<double>(steps * Ring::kWordBytes),
                  .traffic = Traffic::none,
                  .params = {kSizeAxis(ring.nodes)},
                  .dependent_steps = static_cast<double>(steps)});
  }

  template <class... More>
  [[nodiscard]] Launch launch(const char* name, More... more) const {
    return kernel(kFile, name).with_args("ring", "out", as_int(steps), more...).over(1).in_groups_of(1);
  }

  [[nodiscard]] Case from_the_start(const Ring& ring, const Launch& chase) const {
    const auto reference = [count = steps](const Arrays& arrays) {
      const auto words = arrays.get<std::uint32_t>("ring");
      std::uint32_t at = 0;
      for (std::size_t step = 0; step < count; ++step) at = words[at];
      arrays.get<std::uint32_t>("out")[0] = at;
    };
    return {.problem = problem(ring, reference), .launches = {chase}};
  }

  [[nodiscard]] Case in_global(const Ring& ring) const {
    if (ring.nodes <= steps || ring.pair_bytes > 0) return from_the_start(ring, launch("in_global"));
    Buffer cursor = scratch<std::uint32_t>("cursor", 1);
    // Any first value will do, but the simulator reports one that was never set.
    if (is_simulated) cursor.fill = zeroed_output<std::uint32_t>("", 1).fill;
    return {.problem = problem(
                ring, [count = steps](const Arrays& arrays) { arrays.get<std::uint32_t>("out")[0] = count; }),
            .launches = {launch("in_long_ring", "cursor", as_int(ring.nodes), as_int(ring.node_words()))},
            .scratch = {cursor},
            .warm_up_runs = ceil_div(std::min(ring.nodes, kLongestWarmUp), steps)};
  }
};

Ring dense(std::size_t kib) { return {.nodes = kib * kKiB / kDenseBytes, .node_bytes = kDenseBytes}; }

void add_memories(Suite& suite, const Chases& chases) {
  const Setup& setup = suite.setup();
  const DeviceInfo& device = setup.device;
  const std::size_t past_caches = std::min(
      memory_footprint(device), std::bit_ceil(std::max(256 * kMiB, 2 * device.reported_cache_bytes)));
  const std::size_t largest =
      setup.pick({.gpu = past_caches, .cpu = past_caches, .quick = 4 * kMiB, .simulator = 16 * kKiB});
  Axis footprint{.name = "kib", .unit = "KiB", .values = half_octaves(1, largest / kKiB, setup.quick)};
  const auto global =
      suite.sweep("global", footprint, [&](std::size_t kib) { return chases.in_global(dense(kib)); });
  suite.compare({.name = "footprint",
                 .control = global.at(1),
                 .treatment = global.rbegin()->second,
                 .change = "Dependent loads from the largest ring vs from 1 KiB",
                 .if_slower = on_either("they miss the nearer caches, and nothing else runs meanwhile"),
                 .is_avoidable = false});

  footprint.values = {1, 4, 16, 32};
  std::erase_if(footprint.values, [&](std::size_t kib) { return kib * kKiB > device.constant_bytes; });
  const auto constant = suite.sweep("constant", footprint, [&](std::size_t kib) {
    return chases.from_the_start(dense(kib), chases.launch("in_constant"));
  });
  footprint.values = {1};  // it has no levels
  const auto local = suite.sweep("local", footprint, [&](std::size_t kib) {
    return chases.from_the_start(
        dense(kib), chases.launch("in_local", LocalBytes{kib * kKiB}, as_int(dense(kib).words())));
  });
  for (const Case& other : {constant.at(1), local.at(1)}) {
    suite.compare({.control = global.at(1),
                   .treatment = other,
                   .change = fmt::format("Dependent loads from {} memory vs cached global memory",
                                         other.name.variant()),
                   .if_same = {.on_cpu = "both are ordinary memory here, in the same cache"}});
  }
}

// Two sweeps that show how the first cache is built.
void add_lines(Suite& suite, const Chases& chases) {
  const Setup& setup = suite.setup();
  // Further apart than any line, by an odd number of sectors, so that the nodes spread evenly over the sets.
  constexpr std::size_t kSparseBytes = std::size_t{9} * 32;
  const Axis nodes{
      .name = "nodes",
      .unit = "nodes",
      .values = half_octaves(32, setup.pick({.gpu = 16384, .cpu = 16384, .simulator = 32}), setup.quick)};
  suite.sweep("sparse", nodes, [&](std::size_t count) {
    return chases.in_global({.nodes = count, .node_bytes = kSparseBytes});
  });

  const Axis apart{.name = "apart", .unit = "bytes", .values = {8, 16, 32, 64, 128, 256}};
  // More lines than a first cache holds, and fewer than a second one.
  const std::size_t pairs = setup.pick({.gpu = 8192, .cpu = 2048, .simulator = 8});
  suite.sweep("pairs", apart, [&](std::size_t bytes) {
    return chases.in_global({.nodes = pairs, .node_bytes = 2 * apart.values.back(), .pair_bytes = bytes});
  });
}

void add_chains(Suite& suite, std::size_t steps) {
  constexpr std::size_t kSeeds = 256;
  const std::size_t full =
      suite.device().compute_units * suite.setup().pick({.gpu = 1024, .cpu = 128, .simulator = 4});
  Axis items{.name = "items", .unit = "work-items", .values = {1}};
  while (items.values.back() < full) items.values.push_back(4 * items.values.back());
  suite.sweep("fma", items, [&](std::size_t count) {
    const auto reference = [=](const Arrays& arrays) {
      const auto out = arrays.get<float>("out");
      for (std::size_t i = 0; i < out.size(); ++i) out[i] = static_cast<float>(i % kSeeds + steps);
    };
    const std::size_t group = std::min<std::size_t>(count, 64);
    return Case{.problem = sized({.buffers = {output<float>("out", count)},
                                  .reference = reference,
                                  .flops = static_cast<double>(2 * steps * count),
                                  .traffic = Traffic::none,
                                  .dependent_steps = static_cast<double>(steps)},
                                 group),
                .launches = {kernel(kFile, "fma_chain")
                                 .with_args("out", 1.0F, as_int(steps))
                                 .over(count)
                                 .in_groups_of(group)}};
  });
}

void describe(Suite& suite) {
  // Many laps of any first or second cache, since a launch may find those empty.
  const Chases chases{
      .steps = suite.setup().pick({.gpu = 65536, .cpu = 262144, .quick = 16384, .simulator = 64}),
      .is_simulated = suite.device().is_simulator};
  add_memories(suite, chases);
  add_lines(suite, chases);
  // The widest launch has up to four times the work-items that fill the device.
  const Load widest{.arithmetic_ms = 4, .is_per_compute_unit = true};
  add_chains(suite, round_up(suite.setup().pick({.gpu = chases.steps, .cpu = chases.steps, .load = widest}),
                             kUnrolledSteps));
}

const Fixture fixture(
    "Latency", describe,
    {.variants = {{.name = "global",
                   .description = "a pointer chase through global memory, with nodes 64 bytes apart"},
                  {.name = "constant", .description = "the same through a constant argument"},
                  {.name = "local", .description = "the same through local memory"},
                  {.name = "sparse", .description = "a chase whose nodes have a cache line each"},
                  {.name = "pairs",
                   .description = "a chase in which every other load is this close to the one before"},
                  {.name = "fma", .description = "a chain of dependent FMAs in each work-item"}}});

}  // namespace
}  // namespace clwhy

#include "measure/probes.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "reference/parallel.hpp"

namespace clwhy {
namespace {

constexpr double kLongestProbeMs = 20;  // every run starts with a hundred of them
constexpr std::size_t kWordBytes = sizeof(std::uint32_t);
constexpr std::size_t kVectorBytes = 16;          // what a GPU work-item moves at once
constexpr std::size_t kLineBytes = 64;            // and a CPU work-item
constexpr std::size_t kReadsPerItem = 32;         // keeps a GPU work-item's one store under 1% of its traffic
constexpr std::size_t kChains = 12;               // independent FMAs, enough to hide their latency
constexpr std::uint32_t kScramble = 0x9e3779b1U;  // written data must not compress

std::size_t gpu_group(const Setup& setup) { return setup.fit(256); }

// Every probe has the same defines, so that they share a build.
Launch probe_kernel(const std::string& name, std::size_t read_group = 256) {
  return kernel("effects/ceiling.cl", name)
      .with_defines({{"READ_GROUP", read_group},
                     {"READS_PER_ITEM", kReadsPerItem},
                     {"CHAINS", kChains},
                     {"SCRAMBLE", fmt::format("{:#x}U", kScramble)}});
}

// One slice per core, so that a repeated slice stays in that core's cache. A single pass has smaller ones,
// which even out cores of unequal speed.
std::size_t slice_count(const DeviceInfo& device, std::size_t passes) {
  constexpr std::size_t kSmallSlicesPerCore = 16;
  return device.compute_units * (passes > 1 ? 1 : kSmallSlicesPerCore);
}

// Streaming stores win in memory and lose in cache, at a size that only a measurement finds.
Parameter store_kinds() { return {.name = "STREAM", .values = {1, 0}}; }

// A Xeon copies faster from four places at once than from one, and an EPYC a quarter slower.
Parameter part_counts() { return {.name = "WALKS", .values = {1, 4}}; }

Tunable fastest_with(const Launch& launch, std::vector<Parameter> parameters) {
  return {.parameters = std::move(parameters),
          .launches =
              [launch](const Choice& choice) { return std::vector{launch.with_defines(as_defines(choice))}; },
          .search = WhenToSearch::always};
}

// A CPU's launch, with one work-item per slice.
Tunable in_slices(const Launch& launch, std::size_t slices, std::vector<Parameter> parameters) {
  return fastest_with(launch.over(slices).in_groups_of(1), std::move(parameters));
}

// A GPU's launch, with one work-item per vector and pass.
Launch in_vectors(const Setup& setup, const Launch& launch, std::size_t bytes, std::size_t passes) {
  return launch.over(Size{.width = ceil_div(bytes, kVectorBytes), .height = passes})
      .in_groups_of(Size{.width = gpu_group(setup)});
}

Case write_probe(const Setup& setup, Name name, std::size_t bytes, std::size_t passes) {
  const auto reference = [](const Arrays& arrays) {
    const auto out = arrays.get<std::uint32_t>("out");
    reference::in_parallel(std::ssize(out), kMiB, [=](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) out[i] = i * kScramble;
    });
  };
  Case probe{.name = std::move(name),
             .problem = share({.buffers = {output<std::uint32_t>("out", bytes / kWordBytes)},
                               .reference = reference,
                               .useful_bytes = static_cast<double>(bytes * passes),
                               .traffic = Traffic::write})};
  if (setup.gpu_kernels) {
    probe.launches = {in_vectors(setup, probe_kernel("write").with_args("out", bytes), bytes, passes)};
  } else {
    probe.tunable = in_slices(probe_kernel("write_slices").with_args("out", bytes, as_int(passes)),
                              slice_count(setup.device, passes), {store_kinds()});
  }
  return probe;
}

// How a read probe distributes its input. Each group takes a run of loads, which its work-items interleave.
struct ReadLayout {
  std::size_t items;
  std::size_t group;
  std::size_t load_bytes;
  std::size_t loads_per_group;
  std::size_t passes_per_sum;
};

ProblemPtr sum_problem(std::size_t bytes, std::size_t passes, const ReadLayout& layout) {
  const auto reference = [=](const Arrays& arrays) {
    const auto in = arrays.get<std::uint32_t>("in");
    const auto sums = arrays.get<std::uint32_t>("sums");
    const std::size_t load_words = layout.load_bytes / kWordBytes;
    std::ranges::fill(sums, 0);
    const auto add_group = [=](std::size_t first, std::size_t count) {
      const auto own = sums.subspan(first / layout.loads_per_group * layout.group, layout.group);
      for (std::size_t load = 0, item = 0; load < count; ++load) {
        const auto words = in.subspan((first + load) * load_words, load_words);
        own[item] += layout.passes_per_sum * std::reduce(words.begin(), words.end());
        if (++item == layout.group) item = 0;
      }
    };
    reference::in_parallel(static_cast<std::ptrdiff_t>(bytes / layout.load_bytes),
                           static_cast<std::ptrdiff_t>(layout.loads_per_group), add_group);
  };
  return share({.buffers = {input<std::uint32_t>("in", bytes / kWordBytes),
                            output<std::uint32_t>("sums", layout.items)},
                .reference = reference,
                .useful_bytes = static_cast<double>((bytes + kWordBytes * layout.items) * passes),
                .traffic = Traffic::read});
}

Case read_probe(const Setup& setup, Name name, std::size_t bytes, std::size_t passes) {
  if (setup.gpu_kernels) {
    const ReadLayout layout{.items = bytes / kVectorBytes / kReadsPerItem,
                            .group = gpu_group(setup),
                            .load_bytes = kVectorBytes,
                            .loads_per_group = gpu_group(setup) * kReadsPerItem,
                            .passes_per_sum = 1};
    return {.name = std::move(name),
            .problem = sum_problem(bytes, passes, layout),
            .launches = {probe_kernel("read", layout.group)
                             .with_args("in", "sums")
                             .over(Size{.width = layout.items, .height = passes})
                             .in_groups_of(Size{.width = layout.group})}};
  }
  const std::size_t slices = slice_count(setup.device, passes);
  const ReadLayout layout{.items = slices,
                          .group = 1,
                          .load_bytes = kLineBytes,
                          .loads_per_group = ceil_div(bytes / kLineBytes, slices),
                          .passes_per_sum = passes};
  return {.name = std::move(name),
          .problem = sum_problem(bytes, passes, layout),
          .tunable = in_slices(probe_kernel("read_slices").with_args("in", "sums", bytes, as_int(passes)),
                               slices, {part_counts()})};
}

}  // namespace

Case copy_probe(const Setup& setup, Name name, std::size_t bytes, std::size_t passes) {
  Problem problem = copy_problem<std::uint8_t>(bytes);
  problem.useful_bytes = total_bytes(problem.buffers) * static_cast<double>(passes);
  Case probe{.name = std::move(name), .problem = share(problem)};
  if (setup.gpu_kernels) {
    probe.launches = {in_vectors(setup, probe_kernel("copy").with_args("in", "out", bytes), bytes, passes)};
  } else {
    probe.tunable = in_slices(probe_kernel("copy_slices").with_args("in", "out", bytes, as_int(passes)),
                              slice_count(setup.device, passes), {store_kinds(), part_counts()});
  }
  return probe;
}

Case bandwidth_probe(const Setup& setup, Traffic traffic, std::size_t footprint) {
  // Over 200 us even from the first-level caches: 30 TB/s on a GPU, 300 GB/s per core on a CPU.
  const std::size_t moved =
      setup.pick(
          {.gpu = 48 * kMiB,
           .cpu = 64 * kMiB,
           .load = Load{.memory_ms = 2.7, .is_per_compute_unit = true, .longest_ms = kLongestProbeMs}}) *
      setup.device.compute_units;
  const std::size_t repeated = footprint < memory_footprint(setup.device) ? ceil_div(moved, footprint) : 1;
  const std::size_t passes = setup.pick({.gpu = repeated, .cpu = repeated, .simulator = 1});
  const Param kib = Axis{.name = "kib", .unit = "KiB"}(footprint / kKiB);
  if (traffic == Traffic::read) return read_probe(setup, {"read", {kib}}, footprint, passes);
  if (traffic == Traffic::write) return write_probe(setup, {"write", {kib}}, footprint, passes);
  return copy_probe(setup, {"copy", {kib}}, footprint / 2, passes);
}

std::size_t memory_footprint(const DeviceInfo& device) {
  // Several times any last-level cache, whose size not every driver reports. The spare MiB is for a buffer's
  // guards. A slow GPU has small caches.
  const std::size_t on_gpu = shrunk(
      1024 * kMiB, shrink_factor({.memory_ms = 0.36, .longest_ms = 2 * kLongestProbeMs}, device), 128 * kMiB);
  const std::size_t wanted = Setup{.device = device}.pick(
      {.gpu = on_gpu, .cpu = std::max(256 * kMiB, 4 * device.reported_cache_bytes), .simulator = 256 * kKiB});
  return std::bit_floor(std::min({wanted, device.global_bytes / 4, device.largest_buffer - kMiB}));
}

Case fma_probe(const Setup& setup) {
  constexpr std::size_t kSeeds = 256;  // few enough that every sum is a whole number that a float holds
  constexpr std::size_t kUnrolledSteps = 32;
  const std::size_t lanes = setup.lanes();
  const std::size_t group = setup.gpu_kernels ? gpu_group(setup) : 1;
  const std::size_t groups_per_compute_unit = setup.pick({.gpu = 64, .cpu = 64, .simulator = 1});
  const std::size_t items = setup.device.compute_units * groups_per_compute_unit * group;
  const Load load{.arithmetic_ms = 1.6, .is_per_compute_unit = true, .longest_ms = kLongestProbeMs};
  const std::size_t steps = round_up(
      setup.pick({.gpu = 2048, .cpu = setup.gpu_kernels ? 128U : 16384U, .simulator = 32, .load = load}),
      kUnrolledSteps);
  // Each step multiplies by one and adds one, so the result counts the steps that really ran.
  const auto reference = [=](const Arrays& arrays) {
    const auto out = arrays.get<float>("out");
    for (std::size_t i = 0; i < out.size(); ++i) {
      std::size_t sum = 0;
      for (std::size_t chain = 0; chain < kChains; ++chain) sum += i / lanes % kSeeds + chain + steps;
      out[i] = static_cast<float>(sum);
    }
  };
  Case probe{.name = {"fma", {Axis{.name = "type"}("f32")}},
             .problem = share({.buffers = {output<float>("out", items * lanes)},
                               .reference = reference,
                               .flops = static_cast<double>(2 * kChains * steps * items * lanes),
                               .traffic = Traffic::write,
                               .params = {kSizeAxis(items * lanes), kGroupAxis(group)}})};
  const Launch chains =
      probe_kernel("fma_chains")
          .with_defines(
              {{"FLOATS", vector_of("float", lanes)}, {"SEEDS", kSeeds}, {"UNROLLED_STEPS", kUnrolledSteps}})
          .with_args("out", 1.0F, 1.0F, as_int(steps))
          .over(items)
          .in_groups_of(group);
  if (setup.gpu_kernels) {
    probe.tunable = fastest_with(chains, {{.name = "ACCUMULATE", .values = {0, 1}}});
  } else {
    probe.launches = {chains};
  }
  return probe;
}

Case launch_probe() {
  return {.name = "launch",
          .problem = share({.traffic = Traffic::none}),
          .launches = {probe_kernel("empty").over(1).in_groups_of(1)}};
}

}  // namespace clwhy

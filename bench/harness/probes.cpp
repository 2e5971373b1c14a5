#include "harness/probes.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "reference/parallel.hpp"

namespace clwhy {
namespace {

constexpr const char* kFile = "effects/ceiling.cl";
constexpr std::size_t kGroup = 256;
constexpr std::size_t kVectorBytes = 16;  // what a GPU work-item moves at once
constexpr std::size_t kLineBytes = 64;    // and a CPU work-item
constexpr std::size_t kReadsAnItem = 32;  // keeps a GPU work-item's one store under 1% of its traffic

// One slice a core, so that a repeated slice stays in that core's cache. A single pass has smaller ones,
// which even out cores of unequal speed.
std::size_t slice_count(const DeviceInfo& device, std::size_t passes) {
  return device.compute_units * (passes > 1 ? 1 : 16);
}

// Streaming stores win in memory and lose in cache, at a size that only a measurement finds.
Parameter either_store() { return {"STREAM", {1, 0}}; }

// A Xeon copies faster from four places at once than from one, and an EPYC a quarter slower.
Parameter either_walk() { return {"WALKS", {1, 4}}; }

Tunable fastest_of(std::vector<Parameter> parameters, Launch launch) {
  auto launches = [launch = std::move(launch)](const Choice& choice) {
    Launch chosen = launch;
    chosen.defines = as_defines(choice);
    return std::vector{chosen};
  };
  return {std::move(parameters), launches, Search::always};
}

Case moving(const Settings& settings, Case probe, const std::string& kernel, std::vector<Argument> args,
            std::size_t bytes, std::size_t passes, std::vector<Parameter> on_cpu) {
  args.emplace_back(bytes);
  if (settings.gpu_kernels) {
    probe.launches = {{kFile, kernel, {}, args, {ceil_div(bytes, kVectorBytes), passes}, {kGroup, 1}}};
  } else {
    args.emplace_back(as_int(passes));
    probe.tunable =
        fastest_of(std::move(on_cpu),
                   {kFile, kernel + "_slices", {}, args, {slice_count(settings.device, passes)}, {1}});
  }
  return probe;
}

Case write_probe(const Settings& settings, std::string name, std::size_t bytes, std::size_t passes) {
  const auto reference = [](const Arrays& arrays) {
    const auto out = arrays.get<std::uint32_t>("out");
    reference::in_parallel(std::ssize(out), kMiB, [=](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) out[i] = i * 0x9e3779b1U;
    });
  };
  const ProblemPtr problem = share({.buffers = {output<std::uint32_t>("out", bytes / 4)},
                                    .reference = reference,
                                    .useful_bytes = static_cast<double>(bytes * passes),
                                    .traffic = Traffic::write});
  return moving(settings, {std::move(name), problem}, "write", {"out"}, bytes, passes, {either_store()});
}

Case read_probe(const Settings& settings, std::string name, std::size_t bytes, std::size_t passes) {
  const bool gpu = settings.gpu_kernels;
  const std::size_t unit_words = (gpu ? kVectorBytes : kLineBytes) / 4;
  const std::size_t units = bytes / 4 / unit_words;
  const std::size_t items = gpu ? units / kReadsAnItem : slice_count(settings.device, passes);
  const auto reference = [=](const Arrays& arrays) {
    const auto in = arrays.get<std::uint32_t>("in");
    const auto sums = arrays.get<std::uint32_t>("sums");
    std::ranges::fill(sums, 0);
    const std::size_t share = gpu ? kGroup * kReadsAnItem : ceil_div(units, items);  // what one group reads
    const std::size_t group = gpu ? kGroup : 1;
    const std::uint32_t times = gpu ? 1 : passes;
    const auto add_up = [=](std::size_t first, std::size_t count) {
      for (std::size_t unit = 0; unit < count; ++unit) {
        const auto words = in.subspan((first + unit) * unit_words, unit_words);
        sums[first / share * group + (gpu ? unit % kGroup : 0)] +=
            times * std::reduce(words.begin(), words.end());
      }
    };
    reference::in_parallel(static_cast<std::ptrdiff_t>(units), static_cast<std::ptrdiff_t>(share), add_up);
  };
  const ProblemPtr problem =
      share({.buffers = {input<std::uint32_t>("in", bytes / 4), output<std::uint32_t>("sums", items)},
             .reference = reference,
             .useful_bytes = static_cast<double>((bytes + 4 * items) * passes),
             .traffic = Traffic::read});
  if (gpu)
    return {std::move(name), problem, {{kFile, "read", {}, {"in", "sums"}, {items, passes}, {kGroup, 1}}}};
  return {
      .name = std::move(name),
      .problem = problem,
      .tunable = fastest_of({either_walk()},
                            {kFile, "read_slices", {}, {"in", "sums", bytes, as_int(passes)}, {items}, {1}})};
}

}  // namespace

Case copy_probe(const Settings& settings, std::string name, std::size_t bytes, std::size_t passes) {
  Problem problem = copy_problem<std::uint8_t>(bytes);
  problem.useful_bytes = total_bytes(problem.buffers) * static_cast<double>(passes);
  return moving(settings, {std::move(name), share(problem)}, "copy", {"in", "out"}, bytes, passes,
                {either_store(), either_walk()});
}

Case bandwidth_probe(const Settings& settings, Traffic traffic, std::size_t footprint) {
  // Over 200 us even from the first-level caches: 30 TB/s on a GPU, 300 GB/s a core on a CPU.
  const DeviceInfo& device = settings.device;
  const std::size_t moved =
      device.is_gpu ? 48 * kMiB * device.compute_units : 64 * kMiB * device.compute_units;
  const bool repeats = !device.is_simulator && footprint < memory_footprint(device);
  const std::size_t passes = repeats ? ceil_div(moved, footprint) : 1;
  const auto name = [&](const char* verb) { return fmt::format("{}/kib:{}", verb, footprint / kKiB); };
  if (traffic == Traffic::read) return read_probe(settings, name("read"), footprint, passes);
  if (traffic == Traffic::write) return write_probe(settings, name("write"), footprint, passes);
  return copy_probe(settings, name("copy"), footprint / 2, passes);
}

std::size_t memory_footprint(const DeviceInfo& device) {
  if (device.is_simulator) return 256 * kKiB;
  const std::size_t wanted =
      device.is_gpu ? 1024 * kMiB : std::max(256 * kMiB, 4 * device.reported_cache_bytes);
  return std::bit_floor(std::min({wanted, device.global_bytes / 4, device.largest_buffer - kMiB}));
}

Case fma_probe(const Settings& settings) {
  constexpr std::size_t kChains = 12;  // as in the kernel
  const DeviceInfo& device = settings.device;
  const std::size_t lanes = settings.lanes();
  const std::size_t group = settings.gpu_kernels ? kGroup : 1;
  const std::size_t items = device.compute_units * group * (device.is_simulator ? 1 : 64);
  const std::size_t steps = device.is_simulator ? 32 : device.is_gpu ? 2048 : 16384;
  // Each step multiplies by one and adds one, so the result counts the steps that really ran.
  const auto reference = [=](const Arrays& arrays) {
    const auto out = arrays.get<float>("out");
    for (std::size_t i = 0; i < out.size(); ++i) {
      std::size_t sum = 0;
      for (std::size_t chain = 0; chain < kChains; ++chain) sum += i / lanes % 256 + chain + steps;
      out[i] = static_cast<float>(sum);
    }
  };
  const ProblemPtr problem = share({.buffers = {output<float>("out", items * lanes)},
                                    .reference = reference,
                                    .flops = static_cast<double>(2 * kChains * steps * items * lanes),
                                    .traffic = Traffic::write});
  const Define type{"FLOATS", vector_of("float", lanes)};
  return {"fma/type:f32",
          problem,
          {{kFile, "fma_chains", {type}, {"out", 1.0F, 1.0F, as_int(steps)}, {items}, {group}}}};
}

Case launch_probe() {
  const ProblemPtr nothing = share({.traffic = Traffic::none});
  return {"launch", nothing, {{kFile, "empty", {}, {}, {1}, {1}}}};
}

}  // namespace clwhy

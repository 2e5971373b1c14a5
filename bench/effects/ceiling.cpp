// What the device can do at best: the yardstick for every other fixture.
#include <algorithm>

#include "describe/suite.hpp"
#include "measure/probes.hpp"

namespace clwhy {
namespace {

// Small whole numbers that differ between neighbours, so that a float sum of any length is exact.
void fill_small(std::span<float> in) {
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = static_cast<float>(i * 7 % 61);
}

void add_local_bandwidth(Suite& suite) {
  constexpr std::size_t kRows = 16;
  const Setup& setup = suite.setup();
  // On a GPU the tile takes 16 KiB or less, which leaves room for several resident groups.
  const std::size_t floats_per_read = setup.gpu_kernels ? 2 : setup.lanes();
  const std::size_t group =
      setup.gpu_kernels ? setup.fit(setup.device.local_bytes > 16 * kKiB ? 128 : 64) : 1;
  const std::size_t width = group * floats_per_read;
  const std::size_t groups = setup.device.compute_units * setup.pick({.gpu = 96, .cpu = 96, .simulator = 1});
  const std::size_t outputs = groups * width;
  const std::size_t rounds = setup.pick({.gpu = 256,
                                         .cpu = 4096,
                                         .simulator = 2,
                                         .load = Load{.arithmetic_ms = 1.6, .is_per_compute_unit = true}});
  const auto reference = [=](const Arrays& arrays) {
    const auto in = arrays.get<float>("in");
    const auto out = arrays.get<float>("out");
    for (std::size_t i = 0; i < out.size(); ++i) {
      out[i] = 0;
      for (std::size_t row = 0; row < kRows; ++row)
        out[i] += static_cast<float>(rounds) * in[row * width + i % width];
    }
  };
  suite.add({.name = {"local", {Axis{.name = "type"}("f32")}},
             .problem = share(
                 {.buffers = {input<float>("in", kRows * width, fill_small), output<float>("out", outputs)},
                  .reference = reference,
                  .useful_bytes = static_cast<double>(outputs * kRows * rounds * sizeof(float)),
                  .traffic = Traffic::none,
                  .note = "GB/s counts reads of local memory",
                  .params = {kSizeAxis(outputs), kGroupAxis(group)}}),
             .launches = {kernel("effects/ceiling.cl", "local_reads")
                              .with_defines({{"FLOATS", vector_of("float", floats_per_read)},
                                             {"TILE_ROWS", kRows},
                                             {"TILE_COLUMNS", group}})
                              .with_args("in", "out", LocalBytes{kRows * width * sizeof(float)},
                                         as_int(rounds), /*zero=*/0)
                              .over(groups * group)
                              .in_groups_of(group)}});
}

struct Rate {
  const char* type;
  const char* number;
  std::size_t lanes;
  const char* extension = nullptr;
  double slowest_ms = 5;  // as in Load, where the type runs at a quarter of the rate of floats
};

void add_rate(Suite& suite, const Rate& rate) {
  constexpr std::size_t kChains = 12;
  constexpr std::size_t kUnrolledSteps = 32;
  constexpr std::size_t kSeeds = 256;
  const Setup& setup = suite.setup();
  const std::size_t group = setup.gpu_kernels ? setup.fit(256) : 1;
  const std::size_t items =
      group * setup.device.compute_units * setup.pick({.gpu = 64, .cpu = 1024, .quick = 16, .simulator = 1});
  // Each adds one, so the result counts them. A half holds whole numbers up to 2048.
  const Load load{.arithmetic_ms = rate.slowest_ms, .is_per_compute_unit = true};
  const std::size_t steps =
      round_up(setup.pick({.gpu = 1536, .cpu = 1536, .simulator = 32, .load = load}), kUnrolledSteps);
  const auto reference = [=, lanes = rate.lanes](const Arrays& arrays) {
    const auto out = arrays.get<std::int32_t>("out");
    for (std::size_t i = 0; i < out.size(); ++i)
      out[i] = as_int(kChains * (i / lanes % kSeeds + steps) + kChains * (kChains - 1) / 2);
  };
  const bool is_lacking = rate.extension != nullptr && !setup.device.has(rate.extension);
  suite.add({.name = {"fma", {Axis{.name = "type"}(rate.type)}},
             .problem = share({.buffers = {output<std::int32_t>("out", items * rate.lanes)},
                               .reference = reference,
                               .flops = static_cast<double>(2 * kChains * steps * items * rate.lanes),
                               .traffic = Traffic::none,  // the roofline is that of floats
                               .note = rate.extension == nullptr ? "GFLOPS counts integer operations" : "",
                               .params = {kSizeAxis(items * rate.lanes), kGroupAxis(group)}}),
             .launches = {kernel("effects/rates.cl", "chains")
                              .with_defines({{"NUMBER", rate.number},
                                             {"NUMBERS", vector_of(rate.number, rate.lanes)},
                                             {"INTS", vector_of("int", rate.lanes)},
                                             {"CHAINS", kChains},
                                             {"SEEDS", kSeeds},
                                             {"UNROLLED_STEPS", kUnrolledSteps}})
                              .with_args("out", 1, 1, as_int(steps))
                              .over(items)
                              .in_groups_of(group)},
             .skip = is_lacking ? fmt::format("the device has no {}", rate.extension) : ""});
}

// Each fills a register: 32 bits on a GPU, and a whole vector on a CPU.
void add_rates(Suite& suite) {
  const std::size_t floats = suite.setup().lanes();
  // Many GPUs take 64 times as long over doubles as over floats.
  add_rate(suite, {.type = "f64",
                   .number = "double",
                   .lanes = ceil_div(floats, 2),
                   .extension = "cl_khr_fp64",
                   .slowest_ms = 80});
  add_rate(suite, {.type = "f16",
                   .number = "half",
                   .lanes = std::min<std::size_t>(2 * floats, 16),
                   .extension = "cl_khr_fp16"});
  add_rate(suite, {.type = "i32", .number = "int", .lanes = floats});
}

void add_transfers(Suite& suite) {
  const Axis memory{.name = "memory"};
  // Past the host's caches, where memcpy changes to streaming stores: 192 MiB on an EPYC.
  const std::size_t wanted = suite.setup().pick({.gpu = 256 * kMiB, .cpu = 256 * kMiB, .quick = 4 * kMiB});
  const std::size_t bytes = std::min(wanted, memory_footprint(suite.device()));
  Problem moved = copy_problem<std::uint8_t>(bytes);
  moved.useful_bytes = bytes;
  moved.traffic = Traffic::none;
  moved.note = fmt::format("{} KiB", bytes / kKiB);
  moved.params = {kSizeAxis(bytes)};
  const ProblemPtr problem = share(moved);
  for (const bool pinned : {false, true}) {
    const Param kind = memory(pinned ? "pinned" : "pageable");
    const Transfer transfer{.from = "in", .to = "out", .pinned = pinned};
    suite.add({.name = {"upload", {kind}}, .problem = problem, .uploads = {transfer}});
    suite.add({.name = {"download", {kind}}, .problem = problem, .downloads = {transfer}});
  }
}

void describe(Suite& suite) {
  constexpr std::size_t kSmallest = 128 * kKiB;  // what one GPU group of the read probe takes
  const Setup& setup = suite.setup();
  const std::size_t largest = memory_footprint(setup.device);
  const std::size_t growth = setup.pick({.gpu = 2, .cpu = 2, .quick = 16});
  for (const Traffic traffic : {Traffic::copy, Traffic::read, Traffic::write}) {
    // A CPU's first caches are smaller still.
    const bool goes_lower = traffic == Traffic::read && !setup.gpu_kernels && !setup.quick;
    for (std::size_t bytes = goes_lower ? kSmallest / 4 : kSmallest; bytes < largest; bytes *= growth)
      suite.add(bandwidth_probe(setup, traffic, bytes));
    suite.add(bandwidth_probe(setup, traffic, largest));
  }
  suite.add(fma_probe(setup));
  add_rates(suite);
  add_local_bandwidth(suite);
  suite.add(launch_probe());
  add_transfers(suite);
}

const Fixture fixture(
    "Ceiling", describe,
    {.variants = {{.name = "copy", .description = "a vector copy, half of the footprint to the other half"},
                  {.name = "read", .description = "vector loads that are summed"},
                  {.name = "write", .description = "vector stores of data that does not compress"},
                  {.name = "fma", .description = "independent chains of FMAs in registers"},
                  {.name = "local", .description = "conflict-free reads of local memory"},
                  {.name = "launch", .description = "an empty kernel"},
                  {.name = "upload", .description = "a transfer from the host to the device"},
                  {.name = "download", .description = "a transfer from the device to the host"}}});

}  // namespace
}  // namespace clwhy

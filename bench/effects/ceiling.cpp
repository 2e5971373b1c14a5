// What the device can do at best: the yardstick for every other fixture.
#include <algorithm>

#include "harness/fixture.hpp"
#include "harness/probes.hpp"

namespace clwhy {
namespace {

void add_local_bandwidth(Suite& suite) {
  constexpr std::size_t kRows = 16;  // as in the kernel
  const Settings& settings = suite.settings();
  const std::size_t lanes = settings.gpu_kernels ? 2 : settings.lanes();
  const std::size_t group = settings.gpu_kernels ? 128 : 1;
  const std::size_t width = group * lanes;
  const std::size_t items = suite.device().compute_units * group * (suite.device().is_simulator ? 1 : 96);
  const std::size_t rounds = suite.device().is_simulator ? 2 : suite.device().is_gpu ? 256 : 4096;
  // Small whole numbers, so that a float sum of any length is exact.
  const auto fill = [](std::span<float> in) {
    for (std::size_t i = 0; i < in.size(); ++i) in[i] = static_cast<float>(i * 7 % 61);
  };
  const auto reference = [=](const Arrays& arrays) {
    const auto in = arrays.get<float>("in");
    const auto out = arrays.get<float>("out");
    for (std::size_t i = 0; i < out.size(); ++i) {
      out[i] = 0;
      for (std::size_t row = 0; row < kRows; ++row)
        out[i] += static_cast<float>(rounds) * in[row * width + i % width];
    }
  };
  const ProblemPtr problem =
      share({.buffers = {input<float>("in", kRows * width, fill), output<float>("out", items * lanes)},
             .reference = reference,
             .useful_bytes = static_cast<double>(items * lanes * kRows * rounds * sizeof(float)),
             .traffic = Traffic::none,
             .note = "GB/s counts reads of local memory"});
  suite.add({"local/type:f32",
             problem,
             {{"effects/ceiling.cl",
               "local_reads",
               {{"FLOATS", vector_of("float", lanes)}},
               {"in", "out", LocalBytes{kRows * width * sizeof(float)}, as_int(rounds)},
               {items},
               {group}}}});
}

void add_transfers(Suite& suite) {
  const std::size_t bytes =
      std::min(suite.settings().quick ? 4 * kMiB : 64 * kMiB, memory_footprint(suite.device()));
  Problem moved = copy_problem<std::uint8_t>(bytes);
  moved.useful_bytes = bytes;
  moved.traffic = Traffic::none;
  moved.note = fmt::format("{} KiB", bytes / kKiB);
  const ProblemPtr problem = share(moved);
  for (const bool pinned : {false, true}) {
    const char* memory = pinned ? "pinned" : "pageable";
    suite.add({.name = fmt::format("upload/memory:{}", memory),
               .problem = problem,
               .uploads = {{"in", "out", pinned}}});
    suite.add({.name = fmt::format("download/memory:{}", memory),
               .problem = problem,
               .downloads = {{"in", "out", pinned}}});
  }
}

void describe(Suite& suite) {
  const Settings& settings = suite.settings();
  const std::size_t largest = memory_footprint(suite.device());
  for (const Traffic traffic : {Traffic::copy, Traffic::read, Traffic::write}) {
    for (std::size_t bytes = 128 * kKiB; bytes < largest; bytes *= settings.quick ? 16 : 2) {
      suite.add(bandwidth_probe(settings, traffic, bytes));
    }
    suite.add(bandwidth_probe(settings, traffic, largest));
  }
  suite.add(fma_probe(settings));
  add_local_bandwidth(suite);
  suite.add(launch_probe());
  add_transfers(suite);
}

const Fixture fixture("Ceiling", describe);

}  // namespace
}  // namespace clwhy

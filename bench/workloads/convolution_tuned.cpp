#include "workloads/convolution_tuned.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "workloads/workload.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kLargestMemoryBoundFilter = 7;  // on a GPU
constexpr std::size_t kLargestUnrolledFilter = 17;
constexpr std::size_t kFewestRowsToSlide = 16;  // a band's first rows complete no output
constexpr std::size_t kShortBand = 64;
constexpr double kCachedBytes = 32 * kMiB;
constexpr std::size_t kMostFmasInALoop = 1800;  // an H100 slows down once a loop passes 32 KiB

RawValue bytes_of(const Buffer& buffer) {
  RawValue value{std::vector<std::uint8_t>(buffer.bytes())};
  buffer.fill(std::as_writable_bytes(std::span(value.bytes)));
  return value;
}

// The parts of a launch that both of a GPU's kernels have.
struct OnGpu {
  Setup setup;
  Image image;
  Buffer weights;

  [[nodiscard]] std::size_t filter() const { return image.mask().width; }
  [[nodiscard]] bool is_cached() const { return image.useful_bytes() < kCachedBytes; }

  // OpenCL promises room for 1 KiB of arguments, and NVIDIA has over four.
  [[nodiscard]] Parameter by_value() const {
    if (setup.device.is_nvidia) return {.name = "BY_VALUE", .values = {1, 0}};
    if (weights.bytes() < kKiB - 64) return {.name = "BY_VALUE", .values = {0, 1}};
    return {.name = "BY_VALUE", .values = {0}};
  }

  [[nodiscard]] Launch start(const char* file, const Choice& choice) const {
    const Argument passed = choice.at("BY_VALUE") == 1 ? Argument(bytes_of(weights)) : Argument(weights.name);
    return stencil_kernel(image, file, "tuned", {"in", passed, "out"})
        .with_defines(
            as_defines(choice, {{"FILTER", filter()},
                                ragged(image.size.width, std::gcd(choice.at("COLUMNS"), kGpuVectorFloats))}));
  }
};

// Few rows keep more work-items in flight, which memory needs. More rows share more loads, which counts for a
// larger filter and in the cache, until their code outgrows the instruction cache.
std::size_t block_rows(const OnGpu& gpu) {
  if (gpu.filter() == 3 || (gpu.filter() == 5 && !gpu.is_cached())) return 2;
  return gpu.filter() <= 13 ? 4 : 3;
}

Tunable unrolled_blocks(const OnGpu& gpu) {
  const auto launches = [=](const Choice& choice) -> std::vector<Launch> {
    const Size block{choice.at("COLUMNS"), choice.at("ROWS")};
    const Size group{choice.at("GROUP_X"), choice.at("GROUP_Y")};
    if (group.count() > gpu.setup.device.largest_group) return {};
    return {gpu.start("convolution_gpu_small.cl", choice)
                .over(blocks_of(gpu.image.size, block))
                .in_groups_of(group)};
  };
  // A group's rows share their halo in the L1 cache. A narrow image gets a narrow group.
  const Size group = gpu.setup.fit(gpu.is_cached() ? Size{32, 4} : Size{64, 4});
  const std::size_t across =
      std::min(group.width, std::bit_ceil(ceil_div(gpu.image.size.width, kGpuVectorFloats)));
  return {.parameters = {{.name = "COLUMNS", .values = {4, 8}},
                         starting_at("ROWS", block_rows(gpu), {2, 4, 8}),
                         group_parameter("GROUP_X", across, {32, 64, 128}, gpu.setup),
                         starting_at("GROUP_Y", group.count() / across, {1, 4}),
                         gpu.by_value()},
          .launches = launches};
}

std::size_t sliding_rows(const Image& image, std::size_t columns, std::size_t at_once) {
  return band_rows({.across = ceil_div(image.size.width, columns), .at_once = at_once, .start_in_rows = 4},
                   image.size.height);
}

// Wider is faster, since each weight and each input then feed more FMAs. Other GPUs have fewer registers.
std::size_t sliding_columns(const OnGpu& gpu) {
  if (!gpu.setup.device.is_nvidia) return gpu.filter() <= 11 ? 8 : 4;
  if (gpu.filter() <= 9) return 8;
  for (const std::size_t columns : {12, 8, 6}) {
    if (columns * gpu.image.mask().count() <= kMostFmasInALoop) return columns;
  }
  return 4;
}

// As many as a compute unit's registers hold. A work-item keeps its sums, two rows of inputs, and
// addresses.
std::size_t sliding_items(const OnGpu& gpu) {
  constexpr std::size_t kOtherRegisters = 22;
  const std::size_t columns = sliding_columns(gpu);
  const std::size_t registers = gpu.filter() * columns + 2 * (columns + gpu.filter() - 1) + kOtherRegisters;
  return std::clamp<std::size_t>(kRegistersOfAUnit / round_up(registers, 8) / 128 * 128, 256, 512);
}

Tunable sliding_window(const OnGpu& gpu, std::size_t usual_rows) {
  // A short band spends more of its time at its ends, where finer skipping and smaller groups pay.
  const bool is_short = usual_rows < kShortBand && gpu.filter() <= 11 && gpu.setup.device.is_nvidia;
  const auto launches = [=](const Choice& choice) -> std::vector<Launch> {
    const std::size_t columns = choice.at("COLUMNS");
    const std::size_t rows =
        sliding_rows(gpu.image, columns, gpu.setup.device.compute_units * choice.at("ITEMS_A_UNIT"));
    Launch launch = gpu.start("convolution_gpu_large.cl", choice)
                        .with_defines({has_ptx(gpu.setup)})
                        .over(blocks_of(gpu.image.size, {columns, rows}).count())
                        .in_groups_of(gpu.setup.fit(is_short ? 32 : 128));
    launch.args.emplace_back(as_int(rows));
    return {launch};
  };
  return {.parameters = {starting_at("COLUMNS", sliding_columns(gpu), {4, 6, 8}),
                         starting_at("ITEMS_A_UNIT", sliding_items(gpu), {256, 384, 512, 1024}),
                         starting_at("SKIP", is_short ? 2 : 3, {3, 6, 9, gpu.filter()}), gpu.by_value()},
          .launches = launches};
}

Tunable for_gpu(const OnGpu& gpu) {
  const std::size_t rows =
      sliding_rows(gpu.image, sliding_columns(gpu), gpu.setup.device.compute_units * sliding_items(gpu));
  const bool slides = gpu.filter() > kLargestUnrolledFilter ||
                      (gpu.filter() > kLargestMemoryBoundFilter && rows >= kFewestRowsToSlide);
  return slides ? sliding_window(gpu, rows) : unrolled_blocks(gpu);
}

// More rows share more loads, and fewer are easier on memory.
std::size_t cpu_rows(const Setup& setup, std::size_t filter) {
  if (filter <= 5) return 6;
  return vector_registers(setup) > 16 ? 12 : 10;
}

// What wins on a Zen 3: streaming to one row, or to rows that lag, and plain stores where the cache has room.
std::vector<Choice> cpu_rivals(const Setup& setup, std::size_t filter) {
  if (vector_registers(setup) > 16) return {};
  if (filter == 3) return {{{"ROWS", 1}, {"AHEAD", 2048}}};
  const std::size_t rows = filter == 5 ? 8 : 10;
  return {{{"ROWS", rows}, {"STREAM", 0}}, {{"ROWS", rows}, {"LAG", 1}, {"AHEAD", 0}}};
}

Tunable for_cpu(const Setup& setup, const Image& image) {
  const std::size_t filter = image.mask().width;
  const std::size_t line = image.size.width < kCpuVectorLanes ? 1 : kCpuVectorLanes;
  const std::size_t registers = vector_registers(setup);
  const auto launches = [=,
                         lanes = std::min(line, setup.lanes())](const Choice& choice) -> std::vector<Launch> {
    if (choice.at("LAG") > choice.at("STREAM")) return {};
    Choice fitted = choice;
    const std::size_t rows = fitted["ROWS"] = std::min(choice.at("ROWS"), image.size.height);
    // Beside the sums, one register holds the input and one is spare. The passes share the filter's rows
    // evenly.
    fitted["TAPS"] = ceil_div(filter, ceil_div(filter, registers - rows - 2));
    return {kernel("workloads/convolution_cpu.cl", "tuned")
                .with_args("in", "weights", "out", as_int(image.size.width), as_int(image.size.height))
                .with_defines(as_defines(fitted, {{"FILTER", filter},
                                                  {"FLOATS", vector_of("float", lanes)},
                                                  {"LINE", line},
                                                  {"PITCH", image.pitch()}}))
                .over(Size{1, ceil_div(image.size.height, rows)})
                .in_groups_of(kOneItem)};
  };
  return {.parameters = {starting_at("ROWS", cpu_rows(setup, filter), {1, 2, 4, 6, 8, 10, 12}),
                         {.name = "AHEAD", .values = {128, 0, 512, 2048}},
                         {.name = "LAG", .values = {0, 1}},
                         streaming(image.size.width, kCpuVectorLanes)},
          .launches = launches,
          .rivals = cpu_rivals(setup, filter)};
}

}  // namespace

Tunable tuned_convolution(const Setup& setup, const Image& image, const Problem& problem) {
  if (!setup.gpu_kernels) return for_cpu(setup, image);
  return for_gpu({setup, image, *std::ranges::find(problem.buffers, "weights", &Buffer::name)});
}

}  // namespace clwhy

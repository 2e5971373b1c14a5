// What does it cost when the lanes of a warp meet in one bank of local memory?
#include <numeric>

#include "parts/effect.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kPlaces = 32;  // that neighbouring lanes share out, and the side of the square tile
constexpr std::size_t kBankBytes = 4;
constexpr std::size_t kOddStride = kPlaces + 1;
constexpr std::size_t kAccesses = 16;  // per round, unrolled so that the loop itself costs little
constexpr std::size_t kSpacing = 2;    // between them, so that no two merge into a wider one

std::size_t tile_elements(std::size_t stride) {
  return kPlaces * std::max(stride, kOddStride) + kAccesses * kSpacing;
}

// Why there is no difference.
Reason without_banks(const Suite& suite) {
  return {.on_gpu =
              suite.device().gauge.banks == 0 ? "a sweep of strides found no banks in this local memory" : "",
          .on_cpu = "local memory is ordinary cached memory here, without a GPU's banks"};
}

Launch tile_kernel(const std::string& name, const char* element, const BusyGrid& grid, std::size_t stride) {
  return kernel("effects/bank_conflict.cl", name)
      .with_defines({{"ELEMENT", element},
                     {"PLACES", kPlaces},
                     {"SPACING", kSpacing},
                     {"ACCESSES", kAccesses},
                     {"TILE_ELEMENTS", tile_elements(stride)}})
      .over(grid.items)
      .in_groups_of(grid.group);
}

template <class T>
ProblemPtr tile_problem(const BusyGrid& grid, const std::string& side, std::size_t stride) {
  const auto rule = [=, reads = side == "read"](std::span<T> in, std::span<T> out) {
    for (std::size_t i = 0; i < out.size(); ++i) {
      const std::size_t first = i % grid.group % kPlaces * stride;
      T sum = 0;
      for (std::size_t k = 0; k < kAccesses; ++k) sum += in[first + k * kSpacing];
      out[i] = reads ? grid.rounds * sum : in[0] + first + i / grid.group % kAccesses * kSpacing;
    }
  };
  Problem problem = off_the_roofline(in_to_out<T>(input<T>("in", tile_elements(stride)), grid.items, rule));
  problem.useful_bytes = grid.items * grid.rounds * kAccesses * sizeof(T);
  problem.note = "GB/s counts accesses to local memory";
  problem.params = {kSizeAxis(grid.items), kGroupAxis(grid.group)};
  return share(problem);
}

// For a stride that is a power of two. Elements wider than a bank are served part of a warp at a time.
std::size_t conflict_ways(std::size_t stride, std::size_t element_bytes, std::size_t banks) {
  const std::size_t row_bytes = banks * kBankBytes;
  const std::size_t lanes = std::min(kPlaces, row_bytes / std::max(element_bytes, kBankBytes));
  return ceil_div(lanes * std::min(stride * element_bytes, row_bytes), row_bytes);
}

std::string why_conflicting(std::size_t stride, std::size_t element_bytes, std::size_t banks) {
  if (banks == 0 || conflict_ways(stride, element_bytes, banks) < 2) return "";
  return fmt::format("{}-way bank conflict, with {} banks: one bank serves its words one after another",
                     conflict_ways(stride, element_bytes, banks), banks);
}

std::string why_conflict_free(std::size_t stride, const std::string& side) {
  if (stride > 0) return "an odd stride puts every lane in a bank of its own";
  return side == "read" ? "lanes that read the same word share one broadcast"
                        : "lanes that write the same word share one store";
}

struct StrideSweep {
  const char* element;
  std::vector<std::size_t> timed;
  std::vector<std::size_t> compared;  // with stride 1
};

template <class T>
void add_strides(Suite& suite, const BusyGrid& grid, const std::string& side, const StrideSweep& strides) {
  const Axis bytes{.name = "bytes", .unit = "bytes"};
  const Axis stride_axis{.name = "stride", .unit = "elements", .values = strides.timed};
  const Name stem = sizeof(T) == kBankBytes ? Name(side) : Name(side, {bytes(sizeof(T))});
  const auto cases = suite.sweep(stem, stride_axis, [&](std::size_t stride) {
    return Case{.problem = tile_problem<T>(grid, side, stride),
                .launches = {tile_kernel(side + "_strided", strides.element, grid, stride)
                                 .with_args("in", "out", as_int(stride), as_int(grid.rounds), /*zero=*/0)}};
  });
  for (const std::size_t stride : strides.compared) {
    const bool conflicts = stride > 0 && stride % 2 == 0;
    const std::size_t banks = suite.device().gauge.banks;
    Reason same = without_banks(suite);
    if (banks > 0 && !conflicts) same.on_gpu = why_conflict_free(stride, side);
    suite.compare({.control = cases.at(1),
                   .treatment = cases.at(stride),
                   .change = fmt::format("{}-byte local {}s at stride {} vs 1", sizeof(T), side, stride),
                   .if_slower = {.on_gpu = conflicts ? why_conflicting(stride, sizeof(T), banks) : ""},
                   .if_same = same});
  }
}

void add_fixes(Suite& suite, const BusyGrid& grid) {
  struct TileLayout {
    const char* name;
    std::size_t pitch = kPlaces;
    std::size_t swizzle = 0;  // the bits of the row that are XORed into the column
  };
  const Axis layout_axis{.name = "layout"};
  const ProblemPtr problem = tile_problem<std::uint32_t>(grid, "read", kPlaces);
  const auto add = [&](const TileLayout& layout) {
    return suite.add({.name = {"column", {layout_axis(layout.name)}},
                      .problem = problem,
                      .launches = {tile_kernel("read_columns", "uint", grid, kPlaces)
                                       .with_args("in", "out", as_int(layout.pitch), as_int(layout.swizzle),
                                                  as_int(grid.rounds), /*zero=*/0)}});
  };
  const Case plain = add({.name = "plain"});
  Reason spread;
  if (const std::size_t banks = suite.device().gauge.banks; banks > 0) {
    spread.on_gpu = fmt::format("a column now lies in {} banks, which removes a {}-way bank conflict",
                                std::min(banks, kPlaces), conflict_ways(kPlaces, kBankBytes, banks));
  }
  suite.compare({.name = "padding",
                 .control = plain,
                 .treatment = add({.name = "padded", .pitch = kPlaces + 1}),
                 .change = "Column reads of a padded vs unpadded tile",
                 .if_faster = spread,
                 .if_same = without_banks(suite)});
  suite.compare({.name = "swizzling",
                 .control = plain,
                 .treatment = add({.name = "swizzled", .swizzle = kPlaces - 1}),
                 .change = "Column reads of a swizzled vs plain tile",
                 .if_faster = spread,
                 .if_same = without_banks(suite)});
}

void describe(Suite& suite) {
  const BusyGrid grid(suite, {.groups_per_compute_unit = 16, .gpu_rounds = 256, .cpu_rounds = 16});
  const std::vector<std::size_t> few{0, 1, 2, 4, 8, 16, kPlaces, kOddStride};
  std::vector<std::size_t> all(kOddStride + 1);
  std::iota(all.begin(), all.end(), 0);
  all.push_back(2 * kPlaces);  // it shows whether there are more banks than that
  for (const std::string side : {"read", "write"}) {
    add_strides<std::uint32_t>(suite, grid, side,
                               {.element = "uint",
                                .timed = suite.setup().quick ? few : all,
                                .compared = {0, 2, kPlaces, kOddStride}});
    add_strides<std::uint8_t>(suite, grid, side, {.element = "uchar", .timed = few, .compared = {kPlaces}});
    add_strides<std::uint64_t>(suite, grid, side, {.element = "ulong", .timed = few, .compared = {kPlaces}});
  }
  add_fixes(suite, grid);
}

const Fixture fixture(
    "BankConflict", describe,
    {.variants = {{.name = "read", .description = "a warp's lanes read local memory a stride apart"},
                  {.name = "write", .description = "a warp's lanes write local memory a stride apart"},
                  {.name = "column", .description = "a warp reads down a column of a 32x32 local tile"}}});

}  // namespace
}  // namespace clwhy

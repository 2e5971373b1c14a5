// What does it cost when neighbouring work-items do not touch neighbouring addresses?
#include "parts/comparisons.hpp"
#include "parts/permutation.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kBytesPerItem = 16;  // a GPU's widest access

// Odd, so that multiplying by them permutes the indices.
constexpr std::uint32_t kFirstMixer = 0x9e3779b1U;
constexpr std::uint32_t kSecondMixer = 0x85ebca6bU;

Launch copy_kernel(const std::string& name) {
  return kernel("effects/coalescing.cl", name)
      .with_defines({{"FIRST_MIXER", uint_literal(kFirstMixer)},
                     {"SECOND_MIXER", uint_literal(kSecondMixer)},
                     {"BYTES_PER_ITEM", kBytesPerItem}});
}

void add_orders(Suite& suite, const std::string& side, std::size_t count, std::size_t group) {
  const Axis stride_axis{.name = "stride", .unit = "floats", .values = {2, 4, 8, 16, 32, 64}};
  const int bits = std::countr_zero(count);
  const std::size_t mask = count - 1;
  const auto add = [&](const Param& stride, const Launch& launch, const auto& place) {
    return suite.add({.name = {side, {stride}},
                      .problem = permuted_copy(side, count, group, place),
                      .launches = {launch.over(count).in_groups_of(group)}});
  };
  const auto add_strided = [&](std::size_t stride) {
    return add(stride_axis(stride),
               copy_kernel(side + "_strided").with_args("in", "out", bits, as_int(stride)),
               [=](std::size_t i) { return ((i * stride) & mask) + ((i * stride) >> bits); });
  };
  const auto shuffled = [=](std::size_t i) {
    i = (i * kFirstMixer) & mask;
    i ^= i >> (bits / 2);
    return (i * kSecondMixer) & mask;
  };

  const Reason wasted{.on_gpu = "each request touches more sectors, and uses only a part of each",
                      .on_cpu = "memory moves whole cache lines, of which only a part is now used"};
  const Case contiguous = add_strided(1);
  for (const std::size_t stride : stride_axis.values) {
    const Case scattered = add_strided(stride);
    if (stride != 2 && stride != 8) continue;  // the smallest gap, and a 32-byte sector per lane
    suite.compare({.control = contiguous,
                   .treatment = scattered,
                   .change = fmt::format("Stride-{} vs contiguous global {}s", stride, side),
                   .if_slower = wasted});
  }
  suite.compare({.control = contiguous,
                 .treatment = add(stride_axis("random"),
                                  copy_kernel(side + "_random").with_args("in", "out", bits), shuffled),
                 .change = fmt::format("Random vs contiguous global {}s", side),
                 .if_slower = wasted});
}

void add_widths(Suite& suite, std::size_t floats, std::size_t group) {
  constexpr std::size_t kWordsPerItem = kBytesPerItem / sizeof(std::uint32_t);
  const Axis width{.name = "bytes", .unit = "bytes", .values = {1, 2, 4, 8, kBytesPerItem}};
  const std::size_t items = round_up(floats / kWordsPerItem, group);
  const ProblemPtr problem = sized(copy_problem<std::uint32_t>(items * kWordsPerItem), group);
  const auto cases = suite.sweep("width", width, [&](std::size_t bytes) {
    const std::string word = bytes == 1   ? "uchar"
                             : bytes == 2 ? "ushort"
                                          : vector_of("uint", bytes / sizeof(std::uint32_t));
    return Case{.problem = problem,
                .launches = {copy_kernel("by_words")
                                 .with_defines({{"WORD", word}})
                                 .with_args("in", "out")
                                 .over(items)
                                 .in_groups_of(group)}};
  });
  for (const std::size_t bytes : {1, 4}) {
    suite.compare({.control = cases.at(kBytesPerItem),
                   .treatment = cases.at(bytes),
                   .change = fmt::format("{}-byte vs {}-byte coalesced accesses", bytes, kBytesPerItem),
                   .if_slower = on_either("the same bytes take more load and store instructions"),
                   .if_same = {.on_gpu = "both touch the same sectors, and memory sets the pace"}});
  }
}

void describe(Suite& suite) {
  const std::size_t count = permutation_count(suite);
  const std::size_t group = group_size(suite);
  add_orders(suite, "read", count, group);
  add_orders(suite, "write", count, group);
  add_widths(suite, count, group);

  // No side is a power of two, which would add pitch aliasing.
  const Size size = size_for(suite, {.gpu = {8000, 4000}, .cpu = {4000, 4000}, .quick = Size{500, 500}});
  const Comparison dimensions = dimension_comparison("dimension", size, suite.group({16, 16}));
  suite.add(dimensions.control);
  suite.add(dimensions.treatment);
  suite.compare(dimensions);
}

const Fixture fixture(
    "Coalescing", describe,
    {.variants = {
         {.name = "read", .description = "a copy with strided loads and contiguous stores"},
         {.name = "write", .description = "a copy with contiguous loads and strided stores"},
         {.name = "width", .description = "a coalesced copy in accesses of 1 to 16 bytes"},
         {.name = "rows", .description = "a 2-D copy with this dimension of the launch along the rows"}}});

}  // namespace
}  // namespace clwhy

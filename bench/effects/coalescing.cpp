// What does it cost when neighbouring work-items do not touch neighbouring addresses?
#include "common/comparisons.hpp"
#include "common/permutation.hpp"

namespace clwhy {
namespace {

constexpr const char* kFile = "effects/coalescing.cl";

void add_orders(Suite& suite, const std::string& side, std::size_t count, std::size_t group) {
  const int bits = std::countr_zero(count);
  const auto strided = [&](std::size_t stride) -> Case {
    const auto place = [=](std::size_t i) { return (i * stride & (count - 1)) + (i * stride >> bits); };
    return {fmt::format("{}/stride:{}", side, stride),
            permuted_copy(side, count, group, place),
            {{kFile, side + "_strided", {}, {"in", "out", bits, as_int(stride)}, {count}, {group}}}};
  };
  const auto shuffled = [=](std::size_t i) {
    i = i * 0x9e3779b1U & (count - 1);
    return (i ^ i >> bits / 2) * 0x85ebca6bU & (count - 1);
  };
  const Cause cause{Verdict::slower, "memory moves whole sectors, of which a warp now uses only a part",
                    "memory moves whole cache lines, of which only a part is now used"};
  const Case contiguous = suite.add(strided(1));
  for (const std::size_t stride : {2, 4, 8, 16, 32, 64}) {
    const Case scattered = suite.add(strided(stride));
    if (stride != 2 && stride != 8) continue;
    suite.compare({scattered.name, contiguous, scattered,
                   fmt::format("Global {}s {} floats apart, against contiguous ones", side, stride), cause});
  }
  const Case random = suite.add({side + "/stride:random",
                                 permuted_copy(side, count, group, shuffled),
                                 {{kFile, side + "_random", {}, {"in", "out", bits}, {count}, {group}}}});
  suite.compare({random.name, contiguous, random,
                 fmt::format("Global {}s in random order, against contiguous ones", side), cause});
}

void add_widths(Suite& suite, std::size_t floats, std::size_t group) {
  const std::size_t items = round_up(floats / 4, group);
  const ProblemPtr problem = sized(copy_problem<std::uint32_t>(4 * items), group);
  std::map<int, Case> by_bytes;
  for (const auto& [bytes, word] :
       std::map<int, std::string>{{1, "uchar"}, {2, "ushort"}, {4, "uint"}, {8, "uint2"}, {16, "uint4"}}) {
    by_bytes[bytes] = suite.add({fmt::format("width/bytes:{}", bytes),
                                 problem,
                                 {{kFile, "by_words", {{"WORD", word}}, {"in", "out"}, {items}, {group}}}});
  }
  for (const int bytes : {1, 4}) {
    suite.compare({by_bytes[bytes].name,
                   by_bytes[16],
                   by_bytes[bytes],
                   fmt::format("A coalesced copy in {}-byte accesses, against 16-byte ones", bytes),
                   {Verdict::slower, "the same bytes take more load and store instructions",
                    "the same bytes take more load and store instructions"}});
  }
}

void describe(Suite& suite) {
  const std::size_t count = permutation_count(suite);
  const std::size_t group = group_size(suite);
  add_orders(suite, "read", count, group);
  add_orders(suite, "write", count, group);
  add_widths(suite, count, group);

  const Comparison dimensions = dimension_comparison(
      "dimension", suite.size({8000, 4000}, {4000, 4000}, {500, 500}), suite.group({16, 16}));
  suite.add(dimensions.control);
  suite.add(dimensions.treatment);
  suite.compare(dimensions);
}

const Fixture fixture("Coalescing", describe);

}  // namespace
}  // namespace clwhy

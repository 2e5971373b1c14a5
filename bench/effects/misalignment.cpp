// What does it cost when contiguous accesses do not start on a boundary?
#include "parts/permutation.hpp"

namespace clwhy {
namespace {

void describe(Suite& suite) {
  // Aligned, then off by a float, a vector, a sector, a CPU's cache line and a GPU's.
  const Axis offset{.name = "offset", .unit = "bytes", .values = {0, 4, 16, 32, 64, 128}};
  const std::size_t count = permutation_count(suite);
  const std::size_t group = group_size(suite);
  for (const std::string side : {"read", "write"}) {
    std::map<std::size_t, Case> cases;
    for (const std::size_t bytes : offset.values) {
      const std::size_t floats = bytes / sizeof(float);
      const auto shifted = [=](std::size_t i) { return (i + floats) & (count - 1); };
      cases[bytes] = suite.add({.name = {side, {offset(bytes)}},
                                .problem = permuted_copy(side, count, group, shifted),
                                .launches = {kernel("effects/misalignment.cl", side + "_offset")
                                                 .with_args("in", "out", count, as_int(floats))
                                                 .over(count)
                                                 .in_groups_of(group)}});
      if (floats != 1) continue;
      suite.compare(
          {.control = cases.at(0),
           .treatment = cases.at(bytes),
           .change = fmt::format("4-byte offset vs aligned {}s", side),
           .if_slower = {.on_gpu = "each request touches one more sector",
                         .on_cpu = "vector accesses straddle two cache lines"},
           .if_same = {.on_gpu =
                           "the next warp needs each request's extra sector too, so the cache absorbs it"}});
    }
  }
}

const Fixture fixture(
    "Misalignment", describe,
    {.variants = {{.name = "read", .description = "a copy whose loads start past a 128-byte boundary"},
                  {.name = "write", .description = "a copy whose stores start past a 128-byte boundary"}}});

}  // namespace
}  // namespace clwhy

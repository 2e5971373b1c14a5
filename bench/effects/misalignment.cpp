// What does it cost when contiguous accesses do not start on a boundary?
#include "common/permutation.hpp"

namespace clwhy {
namespace {

void describe(Suite& suite) {
  const std::size_t count = permutation_count(suite);
  const std::size_t group = group_size(suite);
  for (const std::string side : {"read", "write"}) {
    const auto offset_by = [&](std::size_t bytes) -> Case {
      const std::size_t floats = bytes / sizeof(float);
      return {fmt::format("{}/offset:{}", side, bytes),
              permuted_copy(side, count, group, [=](std::size_t i) { return (i + floats) & (count - 1); }),
              {{"effects/misalignment.cl",
                side + "_offset",
                {},
                {"in", "out", count, as_int(floats)},
                {count},
                {group}}}};
    };
    const Case aligned = suite.add(offset_by(0));
    const Case off_by_one = suite.add(offset_by(4));
    suite.compare({off_by_one.name,
                   aligned,
                   off_by_one,
                   fmt::format("Contiguous {}s 4 bytes past a 128-byte boundary, against aligned ones", side),
                   {Verdict::slower, "each warp touches five sectors in place of four",
                    "vector accesses straddle two cache lines"}});
    for (const std::size_t bytes : {16, 32, 64, 128}) suite.add(offset_by(bytes));
  }
}

const Fixture fixture("Misalignment", describe);

}  // namespace
}  // namespace clwhy

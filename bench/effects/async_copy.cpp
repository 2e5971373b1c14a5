// Does async_work_group_copy beat a cooperative loop, and does a second buffer hide its wait?
#include <algorithm>

#include "common/effect.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kTile = 1024;  // as in the kernel
constexpr std::size_t kTilesAGroup = 8;

void describe(Suite& suite) {
  const std::size_t group = group_size(suite);
  const std::size_t groups = ceil_div(element_count(suite, 25, 23), kTile * kTilesAGroup);
  const std::size_t count = groups * kTilesAGroup * kTile;
  const auto reverse_tiles = [](std::span<float> in, std::span<float> out) {
    for (std::size_t first = 0; first < in.size(); first += kTile)
      std::ranges::reverse_copy(in.subspan(first, kTile), &out[first]);
  };
  const ProblemPtr problem = sized(in_to_out<float>(input<float>("in", count), count, reverse_tiles), group);
  const auto fetch_by = [&](const char* kernel, std::size_t row) -> Case {
    return {fmt::format("{}/row:{}", kernel, row),
            problem,
            {{"effects/async_copy.cl", kernel, {{"ROW", row}}, {"in", "out"}, {groups * group}, {group}}}};
  };

  const Case loop = suite.add(fetch_by("loop", kTile));
  for (const char* kernel : {"single_buffer", "double_buffer"}) {
    for (const std::size_t row : {16, 64, 256, 1024}) suite.add(fetch_by(kernel, row));
  }
  const Case whole = fetch_by("single_buffer", kTile);
  suite.compare(
      {"async",
       loop,
       whole,
       "One async_work_group_copy a tile, against a cooperative loop",
       {Verdict::faster, "", "the runtime copies the tile in one plain loop, not work-item by work-item"}});
  suite.compare({"short_rows",
                 whole,
                 fetch_by("single_buffer", 16),
                 "An asynchronous copy for every 16 floats, against one for 1024",
                 {Verdict::slower,
                  "each call is a loop of the whole group, in which a short row leaves most lanes idle",
                  "every work-item goes through every call"}});
  suite.compare({"double_buffering",
                 whole,
                 fetch_by("double_buffer", kTile),
                 "Fetching the next tile into a second buffer, against waiting for each",
                 {Verdict::faster, "the fetch overlaps the use of the tile before it"}});
}

const Fixture fixture("AsyncCopy", describe);

}  // namespace
}  // namespace clwhy

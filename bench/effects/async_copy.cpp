// Does async_work_group_copy beat a cooperative loop, and does a second buffer hide its wait?
#include <algorithm>

#include "parts/effect.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kTile = 1024;        // floats
constexpr std::size_t kTilesPerGroup = 8;  // so that most fetches have a tile to overlap with
constexpr std::size_t kShortRow = 16;      // half a warp

void reverse_tiles(std::span<float> in, std::span<float> out) {
  for (std::size_t first = 0; first < in.size(); first += kTile)
    std::ranges::reverse_copy(in.subspan(first, kTile), &out[first]);
}

void describe(Suite& suite) {
  const Axis row{.name = "row", .unit = "floats per copy", .values = {kShortRow, 64, 256, kTile}};
  const std::size_t group = group_size(suite);
  const std::size_t count =
      round_up(element_count(suite, {.gpu = 32 * kMebi, .cpu = 8 * kMebi}), kTile * kTilesPerGroup);
  const ProblemPtr problem = sized(in_to_out<float>(input<float>("in", count), count, reverse_tiles), group);
  const auto add = [&](const char* variant, const Axis& rows) {
    return suite.sweep(variant, rows, [&](std::size_t floats) {
      return Case{
          .problem = problem,
          .launches = {kernel("effects/async_copy.cl", variant)
                           .with_defines({{"ROW", floats}, {"TILE", kTile}, {"TILES", kTilesPerGroup}})
                           .with_args("in", "out")
                           .over(count / (kTile * kTilesPerGroup) * group)
                           .in_groups_of(group)}};
    });
  };
  const auto loop = add("loop", {.name = row.name, .unit = row.unit, .values = {kTile}});
  const auto single = add("single_buffer", row);
  const auto doubled = add("double_buffer", row);

  suite.compare(
      {.name = "async",
       .control = loop.at(kTile),
       .treatment = single.at(kTile),
       .change = "async_work_group_copy vs cooperative loop",
       .if_faster = {.on_cpu = "the runtime copies the tile in one plain loop, not work-item by work-item"},
       .if_same = {.on_gpu = "the built-in copy is itself a loop of the whole group"}});
  suite.compare(
      {.name = "short_rows",
       .control = single.at(kTile),
       .treatment = single.at(kShortRow),
       .change = fmt::format("Asynchronous copies of {} vs {} floats", kShortRow, kTile),
       .if_slower = {
           .on_gpu = "each call is a loop of the whole group, in which a short row leaves most lanes idle",
           .on_cpu = "every work-item goes through every call"}});
  suite.compare(
      {.name = "double_buffering",
       .control = single.at(kTile),
       .treatment = doubled.at(kTile),
       .change = "Double vs single buffering",
       .if_faster = {.on_gpu = "the fetch overlaps the use of the tile before it"},
       .if_same = {.on_gpu =
                       "the copy ends before its call returns, or other resident groups already hide it"}});
}

const Fixture fixture(
    "AsyncCopy", describe,
    {.variants = {
         {.name = "loop", .description = "the group's work-items fetch each tile in one flat loop"},
         {.name = "single_buffer", .description = "one asynchronous copy per row, waited for at once"},
         {.name = "double_buffer", .description = "the next tile is fetched while this one is used"}}});

}  // namespace
}  // namespace clwhy

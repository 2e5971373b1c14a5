// Why can a longer row make reading down a column faster?
#include "parts/effect.hpp"

namespace clwhy {
namespace {

constexpr std::size_t kLineFloats = 16;                   // of a 64-byte cache line
constexpr std::size_t kMostColumns = 1024 - kLineFloats;  // whole lines, within the smallest pitch

// The rows come in bands of one group's height, and each band is written out transposed.
Case column_reads(std::size_t count, std::size_t group, std::size_t pitch) {
  const std::size_t columns = std::min(kMostColumns, ceil_div(count, group));
  const std::size_t bands = ceil_div(count, columns * group);
  const std::size_t rows = bands * group;
  const auto rule = [=](std::span<float> in, std::span<float> out) {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t x = 0; x < columns; ++x)
        out[(row / group * columns + x) * group + row % group] = in[row * pitch + x];
    }
  };
  Problem problem = in_to_out<float>(input<float>("in", rows * pitch), rows * columns, rule);
  problem.useful_bytes = 2 * sizeof(float) * rows * columns;
  Launch launch = kernel("effects/pitch_aliasing.cl", "walk_columns").with_args("in", "out", as_int(pitch));
  launch.global = {group, columns, bands};
  launch.local = {group, 1, 1};
  return {.problem = sized(problem, group), .launches = {launch}};
}

void describe(Suite& suite) {
  const std::size_t group = group_size(suite);
  // Fewer than other effects take, because the input is up to eight times as large.
  const std::size_t count = element_count(
      suite, {.gpu = 4 * kMebi, .cpu = 2 * kMebi, .load = Load{.memory_ms = 0.2, .buffer_mib = 140}});
  for (const std::size_t round : {1024, 2048, 4096, 6400, 8192}) {
    const Axis pitch{
        .name = "pitch", .unit = "floats", .values = {round - 1, round, round + 1, round + kLineFloats}};
    const auto cases =
        suite.sweep("column", pitch, [&](std::size_t floats) { return column_reads(count, group, floats); });
    if (round != 4096 && round != 6400) continue;  // a power of two, and the side that Transpose asks about
    for (const std::size_t padding : {std::size_t{1}, kLineFloats}) {
      suite.compare(
          {.name = {padding == 1 ? "plus_one" : "plus_a_line", {pitch(round)}},
           .control = cases.at(round),
           .treatment = cases.at(round + padding),
           .change = fmt::format("Pitch of {} vs {} floats", round + padding, round),
           .if_faster = {.on_gpu = "a column no longer meets in a few cache sets or memory channels",
                         .on_cpu = "a column no longer meets in a few cache sets, where it evicted itself"},
           .if_same = {
               .on_gpu = "both touch the same number of sectors, and the device spreads them equally well"}});
    }
  }
}

const Fixture fixture("PitchAliasing", describe,
                      {.variants = {
                           {.name = "column",
                            .description = "each group reads down a column of rows with this pitch"}}});

}  // namespace
}  // namespace clwhy

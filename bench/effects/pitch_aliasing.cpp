// Why can one more element a row make a walk down a column faster?
#include "common/effect.hpp"

namespace clwhy {
namespace {

void describe(Suite& suite) {
  const std::size_t group = group_size(suite);
  const std::size_t count = element_count(suite, 22, 21);
  const std::size_t columns =
      std::min<std::size_t>(1008, ceil_div(count, group));  // within the smallest pitch
  const std::size_t bands = ceil_div(count, columns * group);

  const auto add = [&](std::size_t pitch) {
    const auto rule = [=](std::span<float> in, std::span<float> out) {
      for (std::size_t row = 0; row < bands * group; ++row) {
        for (std::size_t x = 0; x < columns; ++x)
          out[(row / group * columns + x) * group + row % group] = in[row * pitch + x];
      }
    };
    Problem problem =
        in_to_out<float>(input<float>("in", bands * group * pitch), bands * group * columns, rule);
    problem.useful_bytes = 2 * sizeof(float) * bands * group * columns;
    return suite.add({fmt::format("column/pitch:{}", pitch),
                      sized(problem, group),
                      {{"effects/pitch_aliasing.cl",
                        "walk_columns",
                        {},
                        {"in", "out", as_int(pitch)},
                        {group, columns, bands},
                        {group, 1, 1}}}});
  };
  for (const std::size_t pitch : {1024, 2048, 4096, 6400, 8192}) {
    add(pitch - 1);
    const Case even = add(pitch);
    const Case odd = add(pitch + 1);
    const Case padded = add(pitch + 16);
    if (pitch != 4096 && pitch != 6400) continue;
    const Cause spread{Verdict::faster, "a column no longer meets in a few cache sets or memory channels",
                       "a column no longer meets in a few cache sets, where it evicted itself"};
    const auto change = [&](const char* amount) {
      return fmt::format("A pitch of {} floats and {} more, against {}", pitch, amount, pitch);
    };
    suite.compare({fmt::format("plus_one/pitch:{}", pitch), even, odd, change("one"), spread});
    suite.compare({fmt::format("plus_a_line/pitch:{}", pitch), even, padded, change("16"), spread});
  }
}

const Fixture fixture("PitchAliasing", describe);

}  // namespace
}  // namespace clwhy

// What does it cost when the lanes of a warp meet in one bank of local memory?
#include <numeric>

#include "common/effect.hpp"

namespace clwhy {
namespace {

constexpr const char* kFile = "effects/bank_conflict.cl";
constexpr std::size_t kTile = 32 * 33 + 16;  // as in the kernel
constexpr std::size_t kAccesses = 16;

template <class T>
ProblemPtr tile_problem(const BusyGrid& grid, bool reads, std::size_t stride) {
  const auto rule = [=](std::span<T> in, std::span<T> out) {
    for (std::size_t i = 0; i < out.size(); ++i) {
      const std::size_t first = i % grid.group % 32 * stride;
      const std::span<T> read = in.subspan(first, kAccesses);
      out[i] = reads ? grid.rounds * std::accumulate(read.begin(), read.end(), T{})
                     : in[0] + first + i / grid.group % kAccesses;
    }
  };
  Problem problem = off_the_roofline(in_to_out<T>(input<T>("in", kTile), grid.items, rule));
  problem.useful_bytes = grid.items * grid.rounds * kAccesses * sizeof(T);
  problem.note = "GB/s counts accesses to local memory";
  return share(problem);
}

template <class T>
void add_strides(Suite& suite, const BusyGrid& grid, const std::string& side, const char* type,
                 const std::vector<std::size_t>& strides, const std::vector<std::size_t>& compared) {
  const std::string variant = sizeof(T) == 4 ? side : fmt::format("{}/bytes:{}", side, sizeof(T));
  std::map<std::size_t, Case> at;
  for (const std::size_t stride : strides) {
    at[stride] = suite.add({fmt::format("{}/stride:{}", variant, stride),
                            tile_problem<T>(grid, side == "read", stride),
                            {{kFile,
                              side + "_strided",
                              {{"ELEMENT", type}},
                              {"in", "out", as_int(stride), as_int(grid.rounds)},
                              {grid.items},
                              {grid.group}}}});
  }
  for (const std::size_t stride : compared) {
    const bool conflicts = stride > 0 && stride % 2 == 0;
    suite.compare(
        {at[stride].name,
         at[1],
         at[stride],
         fmt::format("Local {}s of {}-byte elements at stride {}, against stride 1", side, sizeof(T), stride),
         {Verdict::slower,
          conflicts ? "lanes that want different words of one bank are served one after another" : ""}});
  }
}

void add_cures(Suite& suite, const BusyGrid& grid) {
  const ProblemPtr problem = tile_problem<std::uint32_t>(grid, true, 32);
  const auto layout = [&](const std::string& name, int pitch, int swizzle) {
    return suite.add({"column/layout:" + name,
                      problem,
                      {{kFile,
                        "read_columns",
                        {},
                        {"in", "out", pitch, swizzle, as_int(grid.rounds)},
                        {grid.items},
                        {grid.group}}}});
  };
  const Case plain = layout("plain", 32, 0);
  const Cause cause{Verdict::faster, "a column now lies in 32 different banks"};
  suite.compare({"padding", plain, layout("padded", 33, 0),
                 "Columns of a tile padded to 33 words a row, against 32", cause});
  suite.compare({"swizzling", plain, layout("swizzled", 32, 31),
                 "Columns of a tile swizzled by XOR, against a plain one", cause});
}

void describe(Suite& suite) {
  const BusyGrid grid(suite, 16, 256, 16);
  const std::vector<std::size_t> few{0, 1, 2, 4, 8, 16, 32, 33};
  std::vector<std::size_t> all(34);
  std::iota(all.begin(), all.end(), 0);
  for (const std::string side : {"read", "write"}) {
    add_strides<std::uint32_t>(suite, grid, side, "uint", suite.settings().quick ? few : all, {0, 2, 32, 33});
    add_strides<std::uint8_t>(suite, grid, side, "uchar", few, {32});
    add_strides<std::uint64_t>(suite, grid, side, "ulong", few, {32});
  }
  add_cures(suite, grid);
}

const Fixture fixture("BankConflict", describe);

}  // namespace
}  // namespace clwhy

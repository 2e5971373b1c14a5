// What one memory instruction of one warp costs, from its lanes' addresses alone. --why and the Oclgrind
// plugin of --explain share this model, which tests/counters holds against an H100's counters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace clwhy {

constexpr std::size_t kBankBytes = 4;
constexpr std::size_t kWidestAccess = 16;  // in bytes; a wider one takes several instructions

struct Touch {
  std::size_t lane = 0;
  std::size_t address = 0;
  std::size_t bytes = 0;
};

// One for each active lane, in the order of the lanes. There is at least one, and all are equally wide.
using Touches = std::vector<Touch>;

// In sectors of global memory, or passes through local or constant memory.
struct RequestCost {
  double actual = 0;
  double ideal = 0;

  bool operator==(const RequestCost&) const = default;
};

RequestCost global_cost(const Touches& touches, std::size_t sector_bytes);
RequestCost local_cost(const Touches& touches, std::size_t banks, bool is_load);
RequestCost constant_cost(const Touches& touches);

// The blocks of `unit` bytes that the lanes touch, each counted once.
std::size_t distinct_blocks(const Touches& touches, std::size_t unit);

// The sectors that would go if every run of neighbouring bytes were aligned.
std::size_t straddled_sectors(const Touches& touches, std::size_t sector_bytes);

// A traced request has only the addresses of its active lanes. This takes them to be the first lanes.
Touches side_by_side(const std::vector<std::uint32_t>& addresses, std::size_t bytes);

// Of a traced load of any width, by a warp of so many lanes.
RequestCost traced_local_cost(const std::vector<std::uint32_t>& addresses, std::size_t bytes,
                              std::size_t lanes, std::size_t banks);

}  // namespace clwhy

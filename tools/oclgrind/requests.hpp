// Counts the memory accesses that the lanes of a warp make with one instruction.
#pragma once

#include "cache.hpp"

namespace oclgrind {
class Memory;
}

namespace clwhy {

struct Seen {
  const oclgrind::Memory* memory;
  Direction direction;
  Touch touch;
};

// A warp's last addresses at each place, as a hash.
using LastAddresses = std::unordered_map<const Tally*, std::size_t>;

// Returns how long the warp waits for them, in latencies of a miss.
double count_requests(const std::vector<Seen>& seen, Site& site, double weight, LastAddresses& last,
                      GroupCache& cache, const Model& model);

// Works out what needs several groups.
void end_group(Tally& tally, bool is_first);

}  // namespace clwhy

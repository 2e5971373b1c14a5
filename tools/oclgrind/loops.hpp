// Long loops would outlast any budget. Where one only counts, most of its trips are skipped by moving the
// counters on, and the few that follow stand for them.
#pragma once

#include "code.hpp"

namespace llvm {
class ICmpInst;
class Loop;
class LoopInfo;
}  // namespace llvm

namespace oclgrind {
class WorkItem;
}

namespace clwhy {

constexpr double kUsualUnrolling = 4;  // by a GPU's compiler, of an inner loop of unknown length

bool is_kept_rolled(const llvm::Loop& loop);

struct Loop {
  // A value that changes by the same step in every trip.
  struct Counter {
    const llvm::Value* now;
    const llvm::Value* next;
  };

  const Loop* parent = nullptr;
  bool has_barrier = false;
  const llvm::ICmpInst* test = nullptr;  // null unless its trips can be skipped
  std::vector<Counter> counters;
};

// Once the sites' accesses are described.
std::vector<std::shared_ptr<const Loop>> describe_loops(const llvm::LoopInfo& loops, Sites& sites);

struct Skip {
  std::int64_t trips = 0;
  std::int64_t standing_in = 0;
};

// What a group's warps share. Those of a loop with a barrier must all skip alike.
struct Skipping {
  double longest_loop = 0;  // the effort of a whole group beyond which trips are skipped; 0 for never
  double warps = 1;
  bool has_skipped = false;
  std::map<std::pair<const Loop*, std::size_t>, Skip> agreed;
};

// One warp's way through its loops.
class Trips {
 public:
  // The lanes are at the loop's start, from outside or from the trip before. `effort` is the warp's so far.
  void begin(const Loop& loop, bool is_first, const std::vector<oclgrind::WorkItem*>& lanes, double effort,
             Skipping& group);

  // How many times an instruction counts that is in this loop, or in none.
  [[nodiscard]] double weight(const Loop* loop);

 private:
  struct State {
    std::size_t trips = 0;  // since the last look at its length
    std::size_t looks = 0;
    double effort = 0;
    std::vector<double> distances;  // of each lane from the end, a trip ago
    std::int64_t standing_in = 0;
    double weight = 1;
  };

  std::unordered_map<const Loop*, State> states_;
};

}  // namespace clwhy

// Steps work-items together, as a GPU does, where Oclgrind would finish one before it starts the next.
#pragma once

#include <utility>

#include "loops.hpp"
#include "requests.hpp"

namespace oclgrind {
class WorkItem;
}

namespace clwhy {

// What the warps of a launch share.
struct Machine {
  Model model;
  Code code;
  GroupCache cache;
  Skipping skipping;
  const oclgrind::Memory* global_memory = nullptr;
  const oclgrind::Memory* local_memory = nullptr;
  std::size_t group_items = 0;
  double group_weight = 1;
  double effort = 0;
  const Site* running = nullptr;  // null between instructions
  std::size_t lane = 0;
  std::vector<Seen> seen;  // the accesses of the running instruction so far
};

class Warp {
 public:
  // `first` is the index of the first of `items` in their group.
  Warp(Machine& machine, const std::vector<oclgrind::WorkItem*>& items, std::size_t first);

  // Runs the lanes that are furthest behind, up to their next jump or barrier. False if none can run.
  bool advance();

  // About how long it has run since the last call, in instructions.
  double take_time() { return std::exchange(time_, 0); }

 private:
  struct Lane {
    oclgrind::WorkItem* item;
    std::vector<int> position;  // the rank of each open call, then that of the next instruction
    bool repeats = false;
  };

  void execute(const llvm::Instruction* instruction, Site& site);
  void move(Lane& lane, const Site& from);
  void count_accesses(Site& site);
  void note_atomics(const llvm::Instruction* call);
  void begin_trip(const Site& start);
  void count_async_copy(const llvm::Instruction* call, Site& site);

  Machine& machine_;
  std::size_t first_;
  std::vector<Lane> lanes_;
  std::vector<std::size_t> active_;
  Trips trips_;
  LastAddresses last_addresses_;
  double weight_ = 1;
  double effort_ = 0;
  double time_ = 0;
};

}  // namespace clwhy

// The Oclgrind plugin behind --explain. It runs work-groups of its own choice in place of Oclgrind's, within
// the true launch, so that every index and address is the real one.

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "pitch.hpp"
#include "simulator.hpp"
#include "warp.hpp"

extern "C" {
clwhy::Job* clwhy_job = nullptr;
}

namespace clwhy {
namespace {

using oclgrind::Size3;
using oclgrind::WorkGroup;

// Setting a work-item up takes Oclgrind as long as this many instructions.
constexpr double kEffortOfAWorkItem = 20;

// A loop that takes one group less is not skipped through, or only once a group has proved long.
constexpr double kShortLoopEffort = 500e3;
constexpr double kLongGroupEffort = 2e6;
constexpr double kShortestLoopEffort = 100e3;

std::size_t volume(const Size3& sides) { return sides.x * sides.y * sides.z; }

// Steps of the golden ratio visit every group once, and spread evenly however early they stop.
std::size_t sampling_step(std::size_t groups) {
  auto step = static_cast<std::size_t>(static_cast<double>(groups) / std::numbers::phi);
  while (std::gcd(step, groups) != 1) ++step;
  return step;
}

// The central group, then its neighbours, which show what groups share, then all others but the two ends.
class GroupOrder {
 public:
  explicit GroupOrder(Size3 grid) : groups_(volume(grid)), step_(sampling_step(groups_)) {
    index_ = grid.x / 2 + grid.x * (grid.y / 2 + grid.y * (grid.z / 2));
    early_ = {index_};
    for (std::size_t side = 0, distance = 1; side < 3; distance *= grid[side++]) {
      if (grid[side] > 1) early_.push_back(index_ - distance);
    }
    for (const std::size_t end : {std::size_t{0}, groups_ - 1}) {
      if (std::ranges::count(early_, end) == 0) ends_.push_back(end);
    }
  }

  std::pair<std::size_t, GroupCache::Turn> next() {
    if (given_ < early_.size()) {
      const GroupCache::Turn turn = given_ == 0 ? GroupCache::Turn::first : GroupCache::Turn::neighbour;
      return {early_[given_++], turn};
    }
    do {
      index_ = (index_ + step_) % groups_;
    } while (std::ranges::count(early_, index_) + std::ranges::count(ends_, index_) > 0);
    return {index_, GroupCache::Turn::other};
  }

  [[nodiscard]] bool has_early_ones() const { return given_ < early_.size(); }
  [[nodiscard]] const std::vector<std::size_t>& ends() const { return ends_; }

 private:
  std::size_t groups_;
  std::size_t step_;
  std::size_t index_;
  std::vector<std::size_t> early_;
  std::vector<std::size_t> ends_;
  std::size_t given_ = 0;
};

// The last groups of a launch that is not rounded up are smaller.
Size3 group_size(const oclgrind::KernelInvocation& launch, Size3 group) {
  Size3 size = launch.getLocalSize();
  Size3 global = launch.getGlobalSize();
  for (unsigned side = 0; side < 3; ++side)
    size[side] = std::min(size[side], global[side] - group[side] * size[side]);
  return size;
}

class Counter : public oclgrind::Plugin {
 public:
  using Plugin::memoryLoad;
  using Plugin::memoryStore;
  using Plugin::Plugin;

  [[nodiscard]] bool isThreadSafe() const override { return false; }

  void kernelBegin(const oclgrind::KernelInvocation* launch) override { waiting_ = launch; }

  // Oclgrind reports accesses only while a group of its own is current, so ours run inside its first.
  void workGroupBegin(const WorkGroup* own) override {
    if (clwhy_job == nullptr) return;
    if (const auto* launch = std::exchange(waiting_, nullptr))
      simulate(*launch, clwhy_job->launches.at(clwhy_job->begun++));
    while (oclgrind::WorkItem* item = own->getNextWorkItem())
      const_cast<WorkGroup*>(own)->notifyFinished(item);
  }

  void memoryLoad(const oclgrind::Memory* memory, const WorkGroup* /*own*/, std::size_t address,
                  std::size_t bytes) override {
    note(memory, Direction::load, address, bytes);
  }

  void memoryStore(const oclgrind::Memory* memory, const WorkGroup* /*own*/, std::size_t address,
                   std::size_t bytes, const std::uint8_t* /*data*/) override {
    note(memory, Direction::store, address, bytes);
  }

  void log(oclgrind::MessageType type, const char* /*message*/) override {
    if (clwhy_job == nullptr || type != oclgrind::ERROR || std::exchange(clwhy_job->faulted, true)) return;
    clwhy_job->faulty_launch = clwhy_job->begun - 1;
    if (machine_.running != nullptr) clwhy_job->fault = machine_.running->place;
  }

 private:
  void note(const oclgrind::Memory* memory, Direction direction, std::size_t address, std::size_t bytes) {
    if (machine_.running != nullptr)
      machine_.seen.push_back({memory, direction, {machine_.lane, address, bytes}});
  }

  void simulate(const oclgrind::KernelInvocation& launch, Simulation& simulation) {
    machine_ = Machine();
    machine_.model = clwhy_job->model;
    machine_.global_memory = m_context->getGlobalMemory();
    slowest_ = mean_ = longest_group_ = 0;
    const Budget& budget = simulation.budget;
    const Size3 grid = launch.getNumGroups();
    const std::size_t wanted = std::min(volume(grid), budget.groups);
    if (clwhy_job->may_skip_trips)
      machine_.skipping.longest_loop =
          std::max(kShortLoopEffort, budget.effort / static_cast<double>(wanted));
    GroupOrder order(grid);
    const std::size_t ends = order.ends().size();
    while (simulation.groups_run + ends < wanted &&
           (machine_.effort < budget.effort || order.has_early_ones()) && !simulation.cut_short) {
      const auto [index, turn] = order.next();
      run_group(launch, index, turn, simulation);
    }
    // The first and the last group are often unlike the rest, so they stand for themselves alone.
    simulation.scale = static_cast<double>(volume(grid) - ends) / static_cast<double>(simulation.groups_run);
    machine_.group_weight = 1 / simulation.scale;
    for (const std::size_t index : order.ends()) {
      if (!simulation.cut_short) run_group(launch, index, GroupCache::Turn::other, simulation);
    }
    if (slowest_ > 0)
      simulation.slowest_group =
          longest_group_ * static_cast<double>(volume(grid)) / (slowest_ * simulation.scale);
    simulation.effort = machine_.effort;
    simulation.skips_trips = machine_.skipping.has_skipped;
    simulation.imbalance = mean_ > 0 ? slowest_ / mean_ : 1;
    simulation.lines = machine_.code.counts_by_line();
    for (const Tally* tally : machine_.code.tallies()) simulation.uses.push_back(tally->use);
    simulation.pitches = better_pitches(machine_.code.tallies(), machine_.model);
  }

  void run_group(const oclgrind::KernelInvocation& launch, std::size_t index, GroupCache::Turn turn,
                 Simulation& simulation) {
    const Size3 grid = launch.getNumGroups();
    WorkGroup group(&launch, Size3(index, grid), group_size(launch, Size3(index, grid)));
    simulation.local_bytes = static_cast<double>(group.getLocalMemory()->getTotalAllocated());
    begin_group(group, turn, volume(grid), simulation.local_bytes);
    const double before = slowest_;
    simulation.cut_short = !run_to_the_end(group, machine_.effort + simulation.budget.group_effort);
    longest_group_ = std::max(longest_group_, (slowest_ - before) / machine_.group_weight);
    for (Tally* tally : machine_.code.tallies()) end_group(*tally, simulation.groups_run == 0);
    ++simulation.groups_run;
  }

  void begin_group(const WorkGroup& group, GroupCache::Turn turn, std::size_t groups, double local_bytes) {
    machine_.group_items = volume(group.getGroupSize());
    machine_.local_memory = group.getLocalMemory();
    const auto items = static_cast<double>(machine_.group_items);
    const double resident =
        std::min(resident_groups(items, local_bytes),
                 std::ceil(static_cast<double>(groups) / static_cast<double>(machine_.model.units)));
    constexpr double kFewestLines = 8;
    machine_.cache.begin_group(
        turn, static_cast<std::size_t>(
                  std::max(kFewestLines, (Model::kCacheBytes / resident - local_bytes) / Model::kLineBytes)));
    machine_.skipping.warps = std::ceil(items / static_cast<double>(machine_.model.warp));
    machine_.skipping.agreed.clear();
  }

  // At a barrier, or at the group's end.
  void add_times(std::vector<Warp>& warps) {
    std::vector<double> times(warps.size());
    std::ranges::transform(warps, times.begin(), &Warp::take_time);
    slowest_ += std::ranges::max(times);
    mean_ += std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
  }

  std::vector<Warp> warps_of(const WorkGroup& group) {
    std::vector<Warp> warps;
    for (std::size_t first = 0; first < machine_.group_items; first += machine_.model.warp) {
      std::vector<oclgrind::WorkItem*> items;
      for (std::size_t i = first; i < std::min(first + machine_.model.warp, machine_.group_items); ++i)
        items.push_back(group.getWorkItem(Size3(i, group.getGroupSize())));
      warps.emplace_back(machine_, items, first);
    }
    return warps;
  }

  // The warps take turns, so that all have had their share if the effort runs out.
  bool run_to_the_end(WorkGroup& group, double last_effort) {
    std::vector<Warp> warps = warps_of(group);
    machine_.effort += kEffortOfAWorkItem * static_cast<double>(machine_.group_items);
    const double long_from = machine_.effort + kLongGroupEffort;
    while (machine_.effort < last_effort && !clwhy_job->faulted) {
      double& longest = machine_.skipping.longest_loop;
      if (machine_.effort > long_from) longest = std::min(longest, kShortestLoopEffort);
      bool has_moved = false;
      for (Warp& warp : warps) has_moved |= warp.advance();
      if (has_moved) continue;
      add_times(warps);
      if (!group.hasBarrier()) return true;
      group.clearBarrier();
    }
    return false;
  }

  const oclgrind::KernelInvocation* waiting_ = nullptr;
  Machine machine_;
  double slowest_ = 0;
  double mean_ = 0;
  double longest_group_ = 0;
};

std::map<oclgrind::Context*, Counter>& counters() {
  static auto* const each = new std::map<oclgrind::Context*, Counter>;  // a context may outlive the statics
  return *each;
}

}  // namespace
}  // namespace clwhy

extern "C" void initializePlugins(oclgrind::Context* context) {
  context->registerPlugin(&clwhy::counters().try_emplace(context, context).first->second);
}

extern "C" void releasePlugins(oclgrind::Context* context) {
  context->unregisterPlugin(&clwhy::counters().at(context));
  clwhy::counters().erase(context);
}

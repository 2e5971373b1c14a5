// The Oclgrind plugin behind --explain. It runs work-groups of its own choice in place of Oclgrind's, within
// the true launch, so that every index and address is the real one.
#include <oclgrind/Context.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include <numbers>
#include <numeric>
#include <utility>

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

std::size_t volume(const Size3& sides) { return sides.x * sides.y * sides.z; }

// Steps of the golden ratio visit every group once, and spread evenly however early they stop.
std::size_t sampling_step(std::size_t groups) {
  auto step = static_cast<std::size_t>(static_cast<double>(groups) / std::numbers::phi);
  while (std::gcd(step, groups) != 1) ++step;
  return step;
}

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
    if (machine_.running == nullptr) return;
    note(*memory, machine_.running->reads_constant ? kConstantLoad : kGlobalLoad, kLocalLoad, address, bytes);
  }

  void memoryStore(const oclgrind::Memory* memory, const WorkGroup* /*own*/, std::size_t address,
                   std::size_t bytes, const std::uint8_t* /*data*/) override {
    if (machine_.running != nullptr) note(*memory, kGlobalStore, kLocalStore, address, bytes);
  }

  void log(oclgrind::MessageType type, const char* /*message*/) override {
    if (clwhy_job == nullptr || type != oclgrind::ERROR || std::exchange(clwhy_job->faulted, true)) return;
    if (machine_.running != nullptr) clwhy_job->fault = machine_.running->place;
  }

 private:
  void note(const oclgrind::Memory& memory, Access if_global, Access if_local, std::size_t address,
            std::size_t bytes) {
    if (memory.getAddressSpace() == oclgrind::AddrSpacePrivate || machine_.running->each.pixels > 0) return;
    const Access access = memory.getAddressSpace() == oclgrind::AddrSpaceLocal ? if_local : if_global;
    machine_.seen.push_back({access, {machine_.lane, address, bytes}});
  }

  void simulate(const oclgrind::KernelInvocation& launch, Simulation& simulation) {
    machine_ = {.model = clwhy_job->model};
    const Budget& budget = simulation.budget;
    const Size3 grid = launch.getNumGroups();
    const std::size_t groups = volume(grid);
    const std::size_t step = sampling_step(groups);
    std::size_t index = grid.x / 2 + grid.x * (grid.y / 2 + grid.y * (grid.z / 2));  // the centre comes first
    while (simulation.groups_run < std::min(groups, budget.groups) && machine_.effort < budget.effort &&
           !simulation.cut_short) {
      WorkGroup group(&launch, Size3(index, grid), group_size(launch, Size3(index, grid)));
      machine_.group_items = volume(group.getGroupSize());
      simulation.cut_short = !run_to_the_end(group, machine_.effort + budget.group_effort);
      ++simulation.groups_run;
      index = (index + step) % groups;
    }
    simulation.lines = machine_.code.counts_by_line();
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
    while (machine_.effort < last_effort && !clwhy_job->faulted) {
      bool has_moved = false;
      for (Warp& warp : warps) has_moved |= warp.advance();
      if (has_moved) continue;
      if (!group.hasBarrier()) return true;
      group.clearBarrier();
    }
    return false;
  }

  const oclgrind::KernelInvocation* waiting_ = nullptr;
  Machine machine_;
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

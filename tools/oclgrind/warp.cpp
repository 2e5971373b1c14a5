#include "warp.hpp"

#include <llvm/IR/Instructions.h>

#include <algorithm>

#include "simulator.hpp"

namespace clwhy {
namespace {

using oclgrind::WorkItem;

constexpr double kInstructionsPerWait = 200;

// A GPU's routine for 64-bit division first looks whether 32 bits will do.
double share_done(const llvm::Instruction* instruction, const Site& site, const WorkItem& lane) {
  constexpr double kShortCut = 0.25;
  const auto is_narrow = [&](const llvm::Value* operand) {
    return lane.getOperand(operand).getUInt() <= UINT32_MAX;
  };
  return site.operation == kWideDivision && llvm::all_of(instruction->operands(), is_narrow) ? kShortCut : 1;
}

}  // namespace

Warp::Warp(Machine& machine, const std::vector<WorkItem*>& items, std::size_t first)
    : machine_(machine), first_(first) {
  for (WorkItem* item : items)
    lanes_.push_back({item, {machine.code.site(item->getCurrentInstruction()).rank}});
}

bool Warp::advance() {
  active_.clear();
  for (std::size_t index = 0; index < lanes_.size(); ++index) {
    const Lane& lane = lanes_[index];
    if (lane.item->getState() != WorkItem::READY) continue;
    if (!active_.empty() && lane.position < lanes_[active_.front()].position) active_.clear();
    if (active_.empty() || lane.position == lanes_[active_.front()].position) active_.push_back(index);
  }
  if (active_.empty()) return false;

  const WorkItem* leader = lanes_[active_.front()].item;
  Site* site = &machine_.code.site(leader->getCurrentInstruction());
  if (site->starts_loop) begin_trip(*site);
  // A function that is not inlined takes the weight of its call.
  if (lanes_[active_.front()].position.size() == 1)
    weight_ = machine_.group_weight * trips_.weight(site->loop);
  do {
    site = &machine_.code.site(leader->getCurrentInstruction());
    execute(leader->getCurrentInstruction(), *site);
  } while (site->flow == Flow::straight && leader->getState() == WorkItem::READY);
  for (const std::size_t index : active_) move(lanes_[index], *site);
  return true;
}

void Warp::begin_trip(const Site& start) {
  if (lanes_[active_.front()].position.size() > 1) return;
  std::vector<WorkItem*> items(active_.size());
  std::ranges::transform(active_, items.begin(), [&](std::size_t index) { return lanes_[index].item; });
  trips_.begin(*start.loop, !lanes_[active_.front()].repeats, items, effort_, machine_.skipping);
}

void Warp::execute(const llvm::Instruction* instruction, Site& site) {
  if (site.copied_bytes > 0) count_async_copy(instruction, site);
  if (site.each.atomics > 0 && !site.targets.empty()) note_atomics(instruction);
  const double operations =
      weight_ * site.operations * share_done(instruction, site, *lanes_[active_.front()].item);
  machine_.running = &site;
  for (const std::size_t index : active_) {
    machine_.lane = index;
    lanes_[index].item->step();
  }
  machine_.running = nullptr;
  count_accesses(site);

  const auto lanes = static_cast<double>(active_.size());
  machine_.effort += lanes;
  effort_ += lanes;
  if (site.each.instructions == 0) return;
  time_ += operations;
  site.counts.operations[site.operation] += operations;
  site.counts.instructions += weight_;
  site.counts.active += weight_ * lanes;
  site.counts.masked += weight_ * (static_cast<double>(lanes_.size()) - lanes);
  for (const auto field :
       {&Counts::doubles, &Counts::divisions, &Counts::barriers, &Counts::atomics, &Counts::pixels})
    site.counts.*field += weight_ * site.each.*field * lanes;
}

void Warp::move(Lane& lane, const Site& from) {
  if (lane.item->getState() == WorkItem::FINISHED) return;
  const Site& to = machine_.code.site(lane.item->getCurrentInstruction());
  lane.position.back() = from.rank;
  if (from.flow == Flow::call) lane.position.emplace_back();
  if (from.flow == Flow::leave) lane.position.pop_back();
  lane.repeats = from.flow == Flow::branch && to.rank <= from.rank;
  lane.position.back() = lane.repeats ? to.rank_on_repeat : to.rank;
}

void Warp::count_accesses(Site& site) {
  if (machine_.seen.empty()) return;
  time_ += weight_ * kInstructionsPerWait *
           count_requests(machine_.seen, site, weight_, last_addresses_, machine_.cache, machine_.model);
  machine_.seen.clear();
}

// Oclgrind reports these only for work-items that it runs itself.
void Warp::note_atomics(const llvm::Instruction* call) {
  const llvm::Value* pointer = call->getOperand(0);
  const bool is_local = pointer->getType()->getPointerAddressSpace() == oclgrind::AddrSpaceLocal;
  for (const std::size_t lane : active_) {
    machine_.seen.push_back({is_local ? machine_.local_memory : machine_.global_memory,
                             Direction::atomic,
                             {lane, lanes_[lane].item->getOperand(pointer).getPointer(), sizeof(int)}});
  }
}

// Counted as a loop that distributes the elements among the group's work-items.
void Warp::count_async_copy(const llvm::Instruction* call, Site& site) {
  const auto operand = [&](unsigned index) {
    return lanes_[active_.front()].item->getOperand(call->getOperand(index)).getUInt();
  };
  const llvm::Type* target = call->getOperand(0)->getType();
  const bool fetches = target->getPointerAddressSpace() == oclgrind::AddrSpaceLocal;
  const bool is_strided = llvm::cast<llvm::CallInst>(call)->arg_size() == 5;
  const std::size_t bytes = site.copied_bytes;
  const std::size_t global = operand(fetches ? 1 : 0);
  const std::size_t local = operand(fetches ? 0 : 1);
  const std::size_t count = operand(2);
  const std::size_t stride = is_strided ? operand(3) : 1;
  for (std::size_t start = first_; start < count; start += machine_.group_items) {
    for (std::size_t lane = 0; lane < lanes_.size() && start + lane < count; ++lane) {
      const std::size_t offset = (start + lane) * bytes;
      machine_.seen.push_back({machine_.global_memory,
                               fetches ? Direction::load : Direction::store,
                               {lane, global + offset * stride, bytes}});
      machine_.seen.push_back({machine_.local_memory,
                               fetches ? Direction::store : Direction::load,
                               {lane, local + offset, bytes}});
    }
    machine_.effort += static_cast<double>(machine_.seen.size());
    count_accesses(site);
  }
}

}  // namespace clwhy

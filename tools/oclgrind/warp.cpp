#include "warp.hpp"

#include <llvm/IR/Instructions.h>
#include <oclgrind/WorkItem.h>

#include <algorithm>

namespace clwhy {
namespace {

using oclgrind::WorkItem;

// One request for each piece of the width that the instruction can move at once.
void count_pieces(Access access, const std::vector<Touch>& touches, Site& site, const Model& model) {
  for (std::size_t offset = 0;; offset += site.access_bytes) {
    std::vector<Touch> pieces;
    std::size_t bytes = 0;
    for (const Touch& touch : touches) {
      if (offset >= touch.bytes) continue;
      pieces.push_back(
          {touch.lane, touch.address + offset, std::min(site.access_bytes, touch.bytes - offset)});
      bytes += pieces.back().bytes;
    }
    if (pieces.empty()) return;
    Requests request = price(access, pieces, model);
    request.split = site.access_bytes < std::min(touches.front().bytes, Model::kWidestAccess) ? 1 : 0;
    request.values = static_cast<double>(bytes) / static_cast<double>(site.value_bytes);
    site.counts.requests[access].add(request);
  }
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
  Site* site = nullptr;
  do {
    site = &machine_.code.site(leader->getCurrentInstruction());
    execute(leader->getCurrentInstruction(), *site);
  } while (site->flow == Flow::straight && leader->getState() == WorkItem::READY);
  for (const std::size_t index : active_) move(lanes_[index], *site);
  return true;
}

void Warp::execute(const llvm::Instruction* instruction, Site& site) {
  if (site.is_async_copy) count_async_copy(instruction, site);
  machine_.running = &site;
  for (const std::size_t index : active_) {
    machine_.lane = index;
    lanes_[index].item->step();
  }
  machine_.running = nullptr;
  count_accesses(site);

  const auto lanes = static_cast<double>(active_.size());
  machine_.effort += lanes;
  if (site.each.instructions == 0) return;
  site.counts.instructions += 1;
  site.counts.active += lanes;
  site.counts.masked += static_cast<double>(lanes_.size()) - lanes;
  for (const auto field :
       {&Counts::doubles, &Counts::divisions, &Counts::barriers, &Counts::atomics, &Counts::pixels})
    site.counts.*field += site.each.*field * lanes;
}

void Warp::move(Lane& lane, const Site& from) {
  if (lane.item->getState() == WorkItem::FINISHED) return;
  const Site& to = machine_.code.site(lane.item->getCurrentInstruction());
  lane.position.back() = from.rank;
  if (from.flow == Flow::call) lane.position.emplace_back();
  if (from.flow == Flow::leave) lane.position.pop_back();
  const bool repeats = from.flow == Flow::branch && to.rank <= from.rank;
  lane.position.back() = repeats ? to.rank_on_repeat : to.rank;
}

void Warp::count_accesses(Site& site) {
  if (machine_.seen.empty()) return;
  for (const Access access : kAccesses) {
    std::vector<Touch> touches;
    for (const Machine::Seen& seen : machine_.seen) {
      if (seen.access == access) touches.push_back(seen.touch);
    }
    count_pieces(access, touches, site, machine_.model);
  }
  machine_.seen.clear();
}

// Counted as a loop that distributes the elements among the group's work-items.
void Warp::count_async_copy(const llvm::Instruction* call, Site& site) {
  const auto operand = [&](unsigned index) {
    return lanes_[active_.front()].item->getOperand(call->getOperand(index)).getUInt();
  };
  const llvm::Type* target = call->getOperand(0)->getType();
  const bool fetches = target->getPointerAddressSpace() == oclgrind::AddrSpaceLocal;
  const bool is_strided = llvm::cast<llvm::CallInst>(call)->arg_size() == 5;
  const std::size_t bytes = oclgrind::getTypeSize(target->getPointerElementType());
  const std::size_t global = operand(fetches ? 1 : 0);
  const std::size_t local = operand(fetches ? 0 : 1);
  const std::size_t count = operand(2);
  const std::size_t stride = is_strided ? operand(3) : 1;
  for (std::size_t start = first_; start < count; start += machine_.group_items) {
    for (std::size_t lane = 0; lane < lanes_.size() && start + lane < count; ++lane) {
      const std::size_t offset = (start + lane) * bytes;
      machine_.seen.push_back(
          {fetches ? kGlobalLoad : kGlobalStore, {lane, global + offset * stride, bytes}});
      machine_.seen.push_back({fetches ? kLocalStore : kLocalLoad, {lane, local + offset, bytes}});
    }
    machine_.effort += static_cast<double>(machine_.seen.size());
    count_accesses(site);
  }
}

}  // namespace clwhy

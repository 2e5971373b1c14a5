#include "loops.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

#include <cmath>
#include <set>
#include <utility>

#include "simulator.hpp"

namespace clwhy {
namespace {

using llvm::Instruction;
using llvm::isa;
using llvm::Value;
using oclgrind::WorkItem;

constexpr std::size_t kTripsBeforeLooking = 3;
constexpr std::size_t kTripsBetweenLooks = 32;  // a lane that is nearly done keeps the others from skipping
constexpr std::int64_t kLastTrips = 2;          // always run, since they may differ

bool is_fixed(const Value* value, const llvm::Loop& loop) {
  if (loop.isLoopInvariant(value)) return true;
  const auto* instruction = llvm::cast<Instruction>(value);
  const bool is_pure =
      instruction->isBinaryOp() || instruction->isCast() || callee_name(*instruction).starts_with("get_");
  return is_pure &&
         llvm::all_of(instruction->operands(), [&](const Value* operand) { return is_fixed(operand, loop); });
}

// Whether it is the counter plus something fixed.
bool follows(const Value* value, const Value* counter, const llvm::Loop& loop) {
  if (value == counter) return true;
  const auto* instruction = llvm::dyn_cast<Instruction>(value);
  if (instruction == nullptr || !loop.contains(instruction)) return false;
  const unsigned code = instruction->getOpcode();
  if (!isa<llvm::SExtInst, llvm::ZExtInst, llvm::TruncInst, llvm::GetElementPtrInst>(instruction) &&
      code != Instruction::Add && code != Instruction::Sub)
    return false;
  const auto moving = llvm::make_filter_range(instruction->operands(),
                                              [&](const Value* operand) { return !is_fixed(operand, loop); });
  if (std::distance(moving.begin(), moving.end()) != 1) return false;
  return (code == Instruction::Add || moving.begin()->getOperandNo() == 0) &&
         follows(*moving.begin(), counter, loop);
}

const llvm::ICmpInst* counting_test(const llvm::Loop& loop, const std::vector<Loop::Counter>& counters) {
  const llvm::BasicBlock* exiting = loop.getExitingBlock();
  if (exiting == nullptr || (exiting != loop.getLoopLatch() && exiting != loop.getHeader())) return nullptr;
  const auto* jump = llvm::dyn_cast<llvm::BranchInst>(exiting->getTerminator());
  const auto* test = jump != nullptr ? llvm::dyn_cast<llvm::ICmpInst>(jump->getCondition()) : nullptr;
  if (test == nullptr) return nullptr;
  for (const Loop::Counter& counter : counters) {
    for (const unsigned side : {0, 1}) {
      if (follows(test->getOperand(side), counter.now, loop) && is_fixed(test->getOperand(1 - side), loop))
        return test;
    }
  }
  return nullptr;
}

double distance_from_end(const Loop& loop, const WorkItem& lane) {
  const auto value = [&](unsigned side) {
    return static_cast<double>(lane.getOperand(loop.test->getOperand(side)).getSInt());
  };
  return std::abs(value(0) - value(1));
}

// `effort` is the whole group's for one trip.
Skip choose_skip(double trips_left, double effort, double longest) {
  if (trips_left * effort <= longest) return {};
  const auto standing_in = static_cast<std::int64_t>(std::clamp(longest / 2 / effort, 4.0, 64.0));
  const std::int64_t trips = static_cast<std::int64_t>(trips_left) - standing_in - kLastTrips;
  return trips > 0 ? Skip{trips, standing_in} : Skip{};
}

void move_counters(const Loop& loop, const WorkItem& lane, std::int64_t trips) {
  for (const Loop::Counter& counter : loop.counters) {
    oclgrind::TypedValue next = lane.getOperand(counter.next);  // its data is the work-item's own
    const std::uint64_t step = next.getUInt() - lane.getOperand(counter.now).getUInt();
    next.setUInt(next.getUInt() + trips * step);
  }
}

}  // namespace

bool is_kept_rolled(const llvm::Loop& loop) {
  return llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable") ||
         llvm::getIntLoopAttribute(&loop, "llvm.loop.unroll.count", 0) == 1;
}

std::vector<std::shared_ptr<const Loop>> describe_loops(const llvm::LoopInfo& loops, Sites& sites) {
  std::set<std::string> indices;
  for (const auto& [instruction, site] : sites) {
    if (site.gives_index && !site.targets.empty()) indices.insert(site.targets.back().name);
  }
  std::vector<std::shared_ptr<const Loop>> described;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    Site& start = sites.at(&loop->getHeader()->front());
    const auto made = std::make_shared<Loop>(Loop{.parent = start.loop});
    start.starts_loop = true;
    bool writes_indices = false;
    for (const llvm::BasicBlock* block : loop->blocks()) {
      for (const Instruction& instruction : *block) {
        Site& site = sites.at(&instruction);
        site.loop = made.get();
        made->has_barrier |= site.each.barriers > 0 || site.copied_bytes > 0 || site.flow == Flow::call;
        writes_indices |= !site.targets.empty() && isa<llvm::StoreInst>(instruction) &&
                          indices.contains(site.targets.front().name);
      }
    }
    for (const llvm::PHINode& now : loop->getHeader()->phis()) {
      const Value* next =
          loop->getLoopLatch() != nullptr ? now.getIncomingValueForBlock(loop->getLoopLatch()) : &now;
      if (next != &now && now.getType()->isIntOrPtrTy() && follows(next, &now, *loop))
        made->counters.push_back({&now, next});
    }
    if (!writes_indices) made->test = counting_test(*loop, made->counters);
    described.push_back(made);
  }
  return described;
}

void Trips::begin(const Loop& loop, bool is_first, const std::vector<WorkItem*>& lanes, double effort,
                  Skipping& group) {
  if (loop.test == nullptr || group.longest_loop == 0) return;
  State& state = states_[&loop];
  if (is_first) state = {.looks = state.looks};
  if (state.standing_in > 0 && --state.standing_in > 0) return;
  state.weight = 1;
  const std::size_t trip = state.trips++ % kTripsBetweenLooks;
  if (trip + 1 != kTripsBeforeLooking && trip != kTripsBeforeLooking) return;

  std::vector<double> distances(lanes.size());
  std::ranges::transform(lanes, distances.begin(),
                         [&](const WorkItem* lane) { return distance_from_end(loop, *lane); });
  const std::vector<double> before = std::exchange(state.distances, distances);
  const double trip_effort = effort - std::exchange(state.effort, effort);
  if (trip != kTripsBeforeLooking) return;

  double trips_left = before.size() == lanes.size() ? HUGE_VAL : 0;
  for (std::size_t lane = 0; lane < lanes.size() && trips_left > 0; ++lane) {
    const double step = before[lane] - distances[lane];
    trips_left = std::min(trips_left, step > 0 ? distances[lane] / step : 0);
  }
  Skip skip = choose_skip(trips_left, trip_effort * group.warps, group.longest_loop);
  if (loop.has_barrier) skip = group.agreed.try_emplace({&loop, state.looks++}, skip).first->second;
  if (skip.trips == 0) return;
  for (const WorkItem* lane : lanes) move_counters(loop, *lane, skip.trips);
  state.standing_in = skip.standing_in;
  state.weight = 1 + static_cast<double>(skip.trips) / static_cast<double>(skip.standing_in);
  state.trips = 0;
  group.has_skipped = true;
}

double Trips::weight(const Loop* loop) {
  double product = 1;
  for (; loop != nullptr; loop = loop->parent) product *= states_[loop].weight;
  return product;
}

}  // namespace clwhy

#include "accesses.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include <regex>
#include <set>

#include "loops.hpp"
#include "simulator.hpp"

namespace clwhy {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

constexpr double kMostLoadsInFlight = 8;

std::vector<const Value*> pointers_of(const Instruction& instruction) {
  if (const Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) return {pointer};
  const auto* call = dyn_cast<llvm::CallInst>(&instruction);
  const std::string_view name = callee_name(instruction);
  if (call == nullptr || name.starts_with("llvm.lifetime") || name.find("image") != std::string_view::npos ||
      name == "printf")
    return {};
  std::vector<const Value*> pointers;
  for (const Value* argument : call->args()) {
    if (argument->getType()->isPointerTy()) pointers.push_back(argument);
  }
  return pointers;
}

const Value* array_of(const Value* pointer) {
  llvm::SmallVector<const Value*> arrays;
  llvm::getUnderlyingObjects(pointer, arrays, nullptr, 0);
  return arrays.empty() ? pointer : arrays.front();
}

bool loads(const Instruction& instruction) {
  return isa<llvm::LoadInst>(instruction) || callee_name(instruction).starts_with("vload");
}

// The loads that a value is computed from, as far back as the first one on each path.
void add_sources(const Value* value, std::set<const Value*>& seen, std::vector<const Instruction*>& sources) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || !seen.insert(value).second) return;
  if (loads(*instruction)) return sources.push_back(instruction);
  for (const Value* operand : instruction->operands()) add_sources(operand, seen, sources);
}

std::vector<const Instruction*> address_sources(const Instruction& access) {
  std::set<const Value*> seen;
  std::vector<const Instruction*> sources;
  for (const Value* pointer : pointers_of(access)) add_sources(pointer, seen, sources);
  const std::string_view name = callee_name(access);
  if (name.starts_with("vload") || name.starts_with("vstore"))
    add_sources(access.getOperand(name.starts_with("vload") ? 0 : 1), seen, sources);
  return sources;
}

// A loop that walks on from a loaded start is no gather.
bool is_gather(const Instruction& access, const std::vector<const Instruction*>& sources,
               const llvm::Loop* loop) {
  const auto is_inside = [&](const Instruction* source) { return loop->contains(source); };
  return !sources.empty() && (loop == nullptr || loop->hasLoopInvariantOperands(&access) ||
                              std::ranges::any_of(sources, is_inside));
}

void mark_conditions(const llvm::Function& function, Sites& sites) {
  std::set<const Value*> seen;
  std::vector<const Instruction*> sources;
  for (const llvm::BasicBlock& block : function) {
    if (block.getTerminator()->getNumSuccessors() > 1) add_sources(block.getTerminator(), seen, sources);
  }
  for (const Instruction* source : sources) sites.at(source).gives_condition = true;
}

// The steps from a pointer back to its array.
std::vector<const llvm::GEPOperator*> steps_to(const Value* pointer) {
  std::vector<const llvm::GEPOperator*> steps;
  for (;;) {
    if (const auto* step = dyn_cast<llvm::GEPOperator>(pointer)) steps.push_back(step);
    if (!isa<llvm::GEPOperator, llvm::BitCastOperator>(pointer)) return steps;
    pointer = llvm::cast<llvm::User>(pointer)->getOperand(0);
  }
}

// From the first pointer among a built-in's mangled parameters, such as PU3AS3Dv4_f. It counts a 3-vector
// as 4.
std::size_t pointee_bytes(const llvm::CallInst& call) {
  static const std::regex pointer(R"(P(?:U3AS\d)?V?K?(?:Dv(\d+)_)?(Dh|[a-z]))");
  const std::string name = call.getCalledOperand()->getName().str();
  std::smatch found;
  if (!std::regex_search(name, found, pointer)) return sizeof(float);
  const auto is_among = [&](std::string_view letters) {
    return letters.find(*found[2].first) != std::string_view::npos;
  };
  const std::size_t lanes = found[1].matched ? std::stoul(found[1]) : 1;
  return (lanes == 3 ? 4 : lanes) * (is_among("ach") ? 1 : is_among("stD") ? 2 : is_among("lmd") ? 8 : 4);
}

// An access is as wide as its promised alignment allows: vload4 of floats is four accesses of one.
void set_widths(const Instruction& instruction, Site& site) {
  std::size_t alignment = 0;
  if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
    alignment = load->getAlign().value();
    site.value_bytes = oclgrind::getTypeSize(load->getType()->getScalarType());
  } else if (const auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
    alignment = store->getAlign().value();
    site.value_bytes = oclgrind::getTypeSize(store->getValueOperand()->getType()->getScalarType());
  } else if (const auto* whole = dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    alignment = whole->getDestAlign().valueOrOne().value();
    if (const auto* copy = dyn_cast<llvm::MemTransferInst>(whole))
      alignment = std::min<std::size_t>(alignment, copy->getSourceAlign().valueOrOne().value());
    site.value_bytes = std::min(alignment, sizeof(float));
  } else {
    alignment = pointee_bytes(llvm::cast<llvm::CallInst>(instruction));
    site.value_bytes = std::min(alignment, alignment > sizeof(double) ? sizeof(float) : sizeof(double));
    if (callee_name(instruction).starts_with("async_work_group")) site.copied_bytes = alignment;
  }
  site.access_bytes = std::min(alignment, kWidestAccess);
}

std::uint64_t unused_words(const Instruction& load) {
  const auto* vector = dyn_cast<llvm::FixedVectorType>(load.getType());
  if (vector == nullptr || vector->getScalarSizeInBits() < 32) return 0;
  const unsigned words = vector->getScalarSizeInBits() / 32;
  const unsigned lanes = vector->getNumElements();
  std::uint64_t unused = (std::uint64_t{1} << (words * lanes)) - 1;
  const auto use = [&](std::size_t lane) {
    unused &= ~(((std::uint64_t{1} << words) - 1) << (words * (lane % lanes)));
  };
  for (const llvm::User* user : load.users()) {
    if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(user)) {
      for (const int lane : shuffle->getShuffleMask()) use(lane < 0 ? shuffle->getMaskValue(0) : lane);
    } else if (isa<llvm::ExtractElementInst>(user) && isa<llvm::ConstantInt>(user->getOperand(1))) {
      use(llvm::cast<llvm::ConstantInt>(user->getOperand(1))->getZExtValue());
    } else {
      return 0;
    }
  }
  return unused;
}

// Clang names a kernel's own array kernel.array, and inlining appends .i to a function's.
std::string source_name(const Value& array) {
  const llvm::StringRef name = array.getName();
  return (isa<llvm::GlobalVariable>(array) && name.contains('.') ? name.split('.').second : name)
      .split('.')
      .first.str();
}

Target target_of(const Value* pointer, const Site& site) {
  const Value* array = array_of(pointer);
  Target target{.address_space = pointer->getType()->getPointerAddressSpace(),
                .name = source_name(*array),
                .is_member = site.unused_words != 0,
                .element_bytes = site.value_bytes};
  for (const llvm::GEPOperator* step : steps_to(pointer)) {
    const llvm::Type* type = step->getSourceElementType();
    target.is_member |=
        (type->isStructTy() || type->isVectorTy()) && oclgrind::getTypeSize(type) > site.access_bytes;
  }
  if (const auto* variable = dyn_cast<llvm::GlobalVariable>(array)) {
    target.is_table = true;
    for (const llvm::Type* type = variable->getValueType(); type->isArrayTy();
         type = type->getArrayElementType()) {
      target.element_bytes = oclgrind::getTypeSize(type->getArrayElementType());
      if (type != variable->getValueType()) target.row_bytes = oclgrind::getTypeSize(type);
    }
  }
  return target;
}

// The loads of a block overlap, unless one needs another's value or follows a store that might change its
// own.
void share_waits(const llvm::BasicBlock& block, const llvm::Loop* loop, Sites& sites) {
  std::map<const Instruction*, int> rounds;
  int after_store = 0;
  int last = 0;
  bool can_run_ahead = loop != nullptr && loop->isInnermost() && !is_kept_rolled(*loop);
  const auto start_afresh = [&] {
    after_store = last;
    can_run_ahead = false;
  };
  for (const Instruction& instruction : block) {
    const Site& site = sites.at(&instruction);
    if (site.each.barriers > 0) start_afresh();
    if (site.targets.empty() || site.targets.back().address_space != oclgrind::AddrSpaceGlobal) continue;
    const auto* argument = dyn_cast<llvm::Argument>(array_of(pointers_of(instruction).back()));
    if (isa<llvm::StoreInst>(instruction) && (argument == nullptr || !argument->hasNoAliasAttr()))
      start_afresh();
    if (!loads(instruction) && site.copied_bytes == 0) continue;
    int round = after_store + 1;
    for (const Instruction* source : address_sources(instruction)) {
      can_run_ahead &= source != &instruction;
      if (rounds.contains(source)) round = std::max(round, rounds.at(source) + 1);
    }
    last = std::max(last, rounds[&instruction] = round);
  }
  const auto count = static_cast<double>(rounds.size());
  const double trips = std::max(last / (can_run_ahead ? kUsualUnrolling : 1), count / kMostLoadsInFlight);
  for (const auto& round : rounds) sites.at(round.first).wait = trips / count;
}

}  // namespace

void describe_accesses(const llvm::Function& function, const llvm::LoopInfo& loops, Sites& sites) {
  std::set<const Value*> indexed;
  for (const Instruction& instruction : instructions(function)) {
    const auto* step = dyn_cast<llvm::GetElementPtrInst>(&instruction);
    if (step != nullptr && !step->hasAllConstantIndices()) indexed.insert(array_of(step));
  }
  for (const Instruction& instruction : instructions(function)) {
    Site& site = sites.at(&instruction);
    const std::vector<const Value*> pointers = pointers_of(instruction);
    if (site.flow != Flow::straight || pointers.empty()) continue;
    set_widths(instruction, site);
    if (loads(instruction)) site.unused_words = unused_words(instruction);
    const std::vector<const Instruction*> sources = address_sources(instruction);
    for (const Instruction* source : sources) sites.at(source).gives_index = true;
    for (const Value* pointer : pointers) {
      Target& target = site.targets.emplace_back(target_of(pointer, site));
      target.is_gather = is_gather(instruction, sources, loops.getLoopFor(instruction.getParent()));
      target.is_indexed = indexed.contains(array_of(pointer));
    }
  }
  mark_conditions(function, sites);
  for (const llvm::BasicBlock& block : function) share_waits(block, loops.getLoopFor(&block), sites);
}

}  // namespace clwhy

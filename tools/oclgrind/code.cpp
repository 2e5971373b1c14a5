#include "code.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <oclgrind/common.h>

#include <algorithm>
#include <filesystem>

namespace clwhy {
namespace {

using llvm::Instruction;

// Without the mangling, which is _Z, the name's length, the name, and the parameters' types.
llvm::StringRef callee_name(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr) return "";
  llvm::StringRef name = call->getCalledOperand()->stripPointerCasts()->getName();
  std::size_t length = 0;
  return name.consume_front("_Z") && !name.consumeInteger(10, length) ? name.take_front(length) : name;
}

Flow flow_of(const Instruction& instruction) {
  if (llvm::isa<llvm::ReturnInst>(instruction)) return Flow::leave;
  if (instruction.isTerminator()) return Flow::branch;
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr) return Flow::straight;
  const auto* callee = llvm::cast<llvm::Function>(call->getCalledOperand()->stripPointerCasts());
  return callee->isDeclaration() ? Flow::straight : Flow::call;
}

// What the compiler made from several lines has none, so it takes that of something it uses.
const llvm::DILocation* location_of(const llvm::Value* value, int depth = 3) {
  const auto* instruction = llvm::dyn_cast<Instruction>(value);
  if (instruction == nullptr || depth < 0) return nullptr;
  if (const llvm::DILocation* own = instruction->getDebugLoc(); own != nullptr && own->getLine() > 0)
    return own;
  for (const llvm::Value* operand : llvm::reverse(instruction->operands())) {
    if (const llvm::DILocation* found = location_of(operand, depth - 1)) return found;
  }
  return nullptr;
}

SourceLine place_at(llvm::StringRef file, std::size_t line) {
  return {std::filesystem::path(file.str()).lexically_normal(), line};
}

bool is_double_arithmetic(const Instruction& instruction, llvm::StringRef callee) {
  const bool computes = instruction.isBinaryOp() || llvm::isa<llvm::CastInst, llvm::FCmpInst>(instruction) ||
                        (!callee.empty() && !callee.startswith("vload") && !callee.startswith("vstore"));
  const auto is_double = [](const llvm::Value* value) {
    return value->getType()->getScalarType()->isDoubleTy();
  };
  return computes && (is_double(&instruction) || llvm::any_of(instruction.operands(), is_double));
}

// Compilers multiply instead, for any constant integer divisor and for a float one that is a power of two.
bool is_division(const Instruction& instruction, llvm::StringRef callee) {
  if (instruction.isIntDivRem()) return !llvm::isa<llvm::Constant>(instruction.getOperand(1));
  if (instruction.getOpcode() != Instruction::FDiv) return callee == "fmod" || callee == "remainder";
  const llvm::APFloat* divisor = nullptr;
  return !match(instruction.getOperand(1), llvm::PatternMatch::m_APFloat(divisor)) ||
         !divisor->getExactInverse(nullptr);
}

Counts operations_of(const Instruction& instruction, Flow flow) {
  const llvm::StringRef callee = callee_name(instruction);
  if (llvm::isa<llvm::PHINode, llvm::BitCastInst, llvm::AllocaInst>(instruction) || flow == Flow::call ||
      flow == Flow::leave || callee.startswith("llvm.lifetime") || callee.startswith("llvm.dbg")) {
    return {};
  }
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
  const double values = vector != nullptr ? vector->getNumElements() : 1;
  return {.instructions = 1,
          .doubles = is_double_arithmetic(instruction, callee) ? values : 0,
          .divisions = is_division(instruction, callee) ? values : 0,
          .barriers = callee.endswith("barrier") ? 1.0 : 0,
          .atomics = callee.startswith("atom") ? 1.0 : 0,
          .pixels = callee.startswith("read_image") || callee.startswith("write_image") ? 1.0 : 0};
}

// An access is as wide as its promised alignment allows: vload4 of floats is four accesses of one.
void describe_access(const Instruction& instruction, Site& site) {
  const llvm::Type* element = nullptr;
  for (const llvm::Value* operand : instruction.operands()) {
    const llvm::Type* type = operand->getType();
    if (!type->isPointerTy() || type->getPointerAddressSpace() == oclgrind::AddrSpacePrivate) continue;
    site.reads_constant |= type->getPointerAddressSpace() == oclgrind::AddrSpaceConstant;
    element = type->getPointerElementType();
  }
  if (element == nullptr || !element->isSized()) return;
  std::size_t alignment = oclgrind::getTypeAlignment(element);
  site.value_bytes = oclgrind::getTypeSize(element->getScalarType());
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) alignment = load->getAlign().value();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    alignment = store->getAlign().value();
  if (const auto* whole = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    alignment = whole->getDestAlign().valueOrOne().value();
    if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(whole))
      alignment = std::min<std::size_t>(alignment, copy->getSourceAlign().valueOrOne().value());
    site.value_bytes = std::min(alignment, sizeof(float));
  }
  site.access_bytes = std::min(alignment, Model::kWidestAccess);
  site.is_async_copy = callee_name(instruction).startswith("async_work_group");
}

// Numbers instructions so that each comes after all that lead to it, and a loop's exits after the whole loop.
class Ranking {
 public:
  Ranking(const llvm::Function& function, std::unordered_map<const Instruction*, Site>& sites)
      : loops_(llvm::DominatorTree(const_cast<llvm::Function&>(function))), sites_(sites) {
    visit(&function.getEntryBlock());
  }

 private:
  void visit(const llvm::BasicBlock* block) {
    if (!seen_.insert(block).second) return;
    llvm::SmallVector<llvm::BasicBlock*> exits;
    if (loops_.isLoopHeader(block)) loops_.getLoopFor(block)->getExitBlocks(exits);
    for (const llvm::BasicBlock* exit : exits) visit(exit);
    sites_[&block->front()].rank_on_repeat = --rank_;
    for (const llvm::BasicBlock* next : llvm::successors(block)) visit(next);
    for (const Instruction& instruction : llvm::reverse(*block)) sites_[&instruction].rank = --rank_;
  }

  llvm::LoopInfo loops_;
  std::unordered_map<const Instruction*, Site>& sites_;
  std::set<const llvm::BasicBlock*> seen_;
  int rank_ = 0;
};

}  // namespace

Site& Code::site(const Instruction* instruction) {
  if (const auto known = sites_.find(instruction); known != sites_.end()) return known->second;
  learn(*instruction->getFunction());
  return sites_.at(instruction);
}

void Code::learn(const llvm::Function& function) {
  const llvm::DISubprogram* start = function.getSubprogram();
  SourceLine place = start != nullptr ? place_at(start->getFilename(), start->getLine()) : SourceLine{};
  for (const llvm::BasicBlock& block : function) {
    for (const Instruction& instruction : block) {
      if (const llvm::DILocation* at = location_of(&instruction))
        place = place_at(at->getFilename(), at->getLine());
      Site& site = sites_[&instruction];
      site.place = place;
      site.flow = flow_of(instruction);
      site.each = operations_of(instruction, site.flow);
      if (site.flow == Flow::straight) describe_access(instruction, site);
    }
  }
  const Ranking ranking(function, sites_);
}

std::map<SourceLine, Counts> Code::counts_by_line() const {
  std::map<SourceLine, Counts> lines;
  for (const auto& [instruction, site] : sites_) {
    if (site.counts.instructions > 0) lines[site.place].add(site.counts);
  }
  return lines;
}

}  // namespace clwhy

#include "code.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <filesystem>
#include <set>

#include "accesses.hpp"
#include "loops.hpp"
#include "operations.hpp"

namespace clwhy {
namespace {

using llvm::Instruction;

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

// Numbers instructions so that each comes after all that lead to it, and a loop's exits after the whole loop.
class Ranking {
 public:
  Ranking(const llvm::Function& function, const llvm::LoopInfo& loops, Sites& sites)
      : loops_(loops), sites_(sites) {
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

  const llvm::LoopInfo& loops_;
  Sites& sites_;
  std::set<const llvm::BasicBlock*> seen_;
  int rank_ = 0;
};

}  // namespace

// A mangled name is _Z, the name's length, the name, and the parameters' types.
std::string_view callee_name(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  if (call == nullptr) return "";
  llvm::StringRef name = call->getCalledOperand()->stripPointerCasts()->getName();
  std::size_t length = 0;
  return name.consume_front("_Z") && !name.consumeInteger(10, length) ? name.take_front(length) : name;
}

Site& Code::site(const Instruction* instruction) {
  if (const auto known = sites_.find(instruction); known != sites_.end()) return known->second;
  learn(*instruction->getFunction());
  return sites_.at(instruction);
}

void Code::learn(const llvm::Function& function) {
  const llvm::DISubprogram* start = function.getSubprogram();
  const llvm::LoopInfo loops(llvm::DominatorTree(const_cast<llvm::Function&>(function)));
  SourceLine place = start != nullptr ? place_at(start->getFilename(), start->getLine()) : SourceLine{};
  for (const llvm::BasicBlock& block : function) {
    for (const Instruction& instruction : block) {
      if (const llvm::DILocation* at = location_of(&instruction))
        place = place_at(at->getFilename(), at->getLine());
      Site& site = sites_[&instruction];
      site.place = place;
      site.flow = flow_of(instruction);
      describe_operation(instruction, loops.getLoopFor(&block), site);
      in_order_.push_back(&site);
    }
  }
  const Ranking ranking(function, loops, sites_);
  describe_accesses(function, loops, sites_);
  std::ranges::move(describe_loops(loops, sites_), std::back_inserter(loops_));
}

std::vector<Tally*> Code::tallies() {
  std::vector<Tally*> all;
  for (Site* site : in_order_) {
    for (auto& tally : site->tallies) all.push_back(&tally.second);
  }
  return all;
}

std::map<SourceLine, Counts> Code::counts_by_line() const {
  std::map<SourceLine, Counts> lines;
  for (const auto& [instruction, site] : sites_) {
    if (site.counts.instructions > 0) lines[site.place].add(site.counts);
  }
  return lines;
}

}  // namespace clwhy

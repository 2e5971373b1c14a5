// What can be known of a kernel's instructions before they run.
#pragma once

#include <unordered_map>

#include "diagnose/explain/counts.hpp"

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace clwhy {

enum class Flow { straight, branch, call, leave };

struct Site {
  SourceLine place;
  Flow flow = Flow::straight;

  // Of a warp's lanes, those of the lowest rank run first, so that the others wait where they will meet.
  int rank = 0;
  int rank_on_repeat = 0;  // for a lane that comes back to a loop's start: after all of the loop's body

  Counts each;  // what one lane adds; `instructions` is 0 for what a GPU does not execute
  std::size_t access_bytes = 1;
  std::size_t value_bytes = 1;
  bool reads_constant = false;
  bool is_async_copy = false;

  Counts counts;
};

class Code {
 public:
  Site& site(const llvm::Instruction* instruction);
  [[nodiscard]] std::map<SourceLine, Counts> counts_by_line() const;

 private:
  void learn(const llvm::Function& function);

  std::unordered_map<const llvm::Instruction*, Site> sites_;
};

}  // namespace clwhy

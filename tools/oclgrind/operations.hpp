// What an instruction computes, and about how many of a GPU's it stands for.
#pragma once

#include "code.hpp"

namespace llvm {
class Loop;
}

namespace clwhy {

// Sets `each`, `operation` and `operations`, once `flow` is known. `loop` is the innermost around it, or
// null.
void describe_operation(const llvm::Instruction& instruction, const llvm::Loop* loop, Site& site);

}  // namespace clwhy

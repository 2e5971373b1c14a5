// What the code says of its memory instructions: their widths, their arrays, and what depends on what.
#pragma once

#include "code.hpp"

namespace llvm {
class LoopInfo;
}

namespace clwhy {

void describe_accesses(const llvm::Function& function, const llvm::LoopInfo& loops, Sites& sites);

}  // namespace clwhy

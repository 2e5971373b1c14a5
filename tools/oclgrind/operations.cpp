#include "operations.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <set>

#include "loops.hpp"

namespace clwhy {
namespace {

using llvm::Instruction;
using llvm::isa;

bool is_double(const llvm::Value* value) { return value->getType()->getScalarType()->isDoubleTy(); }

bool is_double_arithmetic(const Instruction& instruction, std::string_view callee) {
  const bool computes = instruction.isBinaryOp() || isa<llvm::CastInst, llvm::FCmpInst>(instruction) ||
                        (!callee.empty() && !callee.starts_with("vload") && !callee.starts_with("vstore"));
  return computes && (is_double(&instruction) || llvm::any_of(instruction.operands(), is_double));
}

// Compilers multiply instead, for any constant integer divisor and for a float one that is a power of two.
bool is_division(const Instruction& instruction, std::string_view callee) {
  if (instruction.isIntDivRem()) return !isa<llvm::Constant>(instruction.getOperand(1));
  if (instruction.getOpcode() != Instruction::FDiv) return callee == "fmod" || callee == "remainder";
  const llvm::APFloat* divisor = nullptr;
  return !match(instruction.getOperand(1), llvm::PatternMatch::m_APFloat(divisor)) ||
         !divisor->getExactInverse(nullptr);
}

Operation built_in_operation(std::string_view name) {
  static const std::map<Operation, std::set<std::string_view>> kinds{
      {kPower, {"pow", "powr", "pown", "rootn", "tgamma", "lgamma", "erfc"}},
      {kTrigonometric, {"sin",   "cos",  "tan",   "sincos", "sinpi", "cospi", "tanpi", "asin",
                        "acos",  "atan", "atan2", "sinh",   "cosh",  "tanh",  "asinh", "acosh",
                        "atanh", "erf",  "cbrt",  "log",    "log2",  "log10", "log1p", "expm1"}},
      {kExponential, {"exp", "exp2", "exp10"}},
      {kRoot, {"sqrt", "hypot", "length", "distance", "normalize"}}};
  for (const auto& [kind, names] : kinds) {
    if (names.contains(name)) return kind;
  }
  const bool is_native = name.starts_with("native_") || name.starts_with("half_") ||
                         name.starts_with("fast_") || name == "rsqrt";
  return is_native ? kNative : kPlain;
}

Operation operation_of(const Instruction& instruction, const Site& site, bool is_in_loop) {
  const std::string_view callee = callee_name(instruction);
  if (site.each.barriers > 0) return is_in_loop ? kBarrierInLoop : kBarrier;
  const Operation built_in = built_in_operation(callee);
  if (site.each.doubles > 0) {
    if (built_in != kPlain || site.each.divisions > 0) return kDoubleBuiltIn;
    return isa<llvm::CastInst>(instruction) || callee.starts_with("convert_") ? kDoubleConversion
                                                                              : kDoubleArithmetic;
  }
  if (site.each.divisions == 0) return built_in;
  if (!instruction.isIntDivRem()) return kFloatDivision;
  return instruction.getType()->getScalarSizeInBits() > 32 ? kWideDivision : kIntegerDivision;
}

bool only_makes_addresses(const llvm::Value* value) {
  return llvm::all_of(value->users(), [](const llvm::User* user) {
    return isa<llvm::GetElementPtrInst>(user) ||
           (isa<llvm::SExtInst, llvm::ZExtInst>(user) && only_makes_addresses(user));
  });
}

// For one lane of a vector. Registers have no lanes or widths, and addresses have offsets built in.
double plain_instructions(const Instruction& instruction) {
  if (isa<llvm::SExtInst, llvm::ZExtInst, llvm::TruncInst, llvm::ExtractElementInst, llvm::InsertElementInst,
          llvm::ShuffleVectorInst>(instruction))
    return 0;
  if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return address->hasAllConstantIndices() ? 0 : 0.3;
  if (const auto* jump = llvm::dyn_cast<llvm::BranchInst>(&instruction)) return jump->isConditional() ? 1 : 0;
  if (callee_name(instruction).starts_with("get_")) return 0.3;
  if (instruction.getOpcode() == Instruction::Add && only_makes_addresses(&instruction)) return 0.2;
  const bool is_wide = instruction.getType()->isIntegerTy(64);
  if (instruction.isIntDivRem() && !match(instruction.getOperand(1), llvm::PatternMatch::m_Power2()))
    return is_wide ? 20 : 3;
  return is_wide && instruction.getOpcode() == Instruction::Mul ? 2 : 1;
}

bool controls(const Instruction& instruction, const llvm::Loop& loop) {
  const llvm::BasicBlock* latch = loop.getLoopLatch();
  if (latch == nullptr || !loop.isInnermost()) return false;
  const auto is_jump = [&](const llvm::User* user) { return user == latch->getTerminator(); };
  const auto is_test = [&](const llvm::User* user) {
    return isa<llvm::ICmpInst>(user) && llvm::any_of(user->users(), is_jump);
  };
  return is_jump(&instruction) || is_test(&instruction) ||
         (instruction.getOpcode() == Instruction::Add && llvm::any_of(instruction.users(), is_test));
}

}  // namespace

void describe_operation(const Instruction& instruction, const llvm::Loop* loop, Site& site) {
  const std::string_view callee = callee_name(instruction);
  if (isa<llvm::PHINode, llvm::BitCastInst, llvm::AllocaInst>(instruction) || site.flow == Flow::call ||
      site.flow == Flow::leave || callee.starts_with("llvm.lifetime") || callee.starts_with("llvm.dbg")) {
    return;
  }
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
  const double values = vector != nullptr ? vector->getNumElements() : 1;
  site.each = {.instructions = 1,
               .doubles = is_double_arithmetic(instruction, callee) ? values : 0,
               .divisions = is_division(instruction, callee) ? values : 0,
               .barriers = callee.ends_with("barrier") ? 1.0 : 0,
               .atomics = callee.starts_with("atom") ? 1.0 : 0,
               .pixels = callee.starts_with("read_image") || callee.starts_with("write_image") ? 1.0 : 0};
  site.operation = operation_of(instruction, site, loop != nullptr);
  site.operations = isa<llvm::LoadInst>(instruction) || callee == "normalize" ? 1 : values;
  if (site.operation == kPlain) site.operations *= plain_instructions(instruction);
  if (loop == nullptr) return;
  // Most of a division is the divisor's reciprocal, which can be made before the loop.
  if (site.operation == kIntegerDivision && loop->isLoopInvariant(instruction.getOperand(1)))
    site.operations *= 0.4;
  if (!controls(instruction, *loop)) return;
  if (is_kept_rolled(*loop)) {
    site.operation = kRolledLoop;
  } else {
    site.operations /= kUsualUnrolling;
  }
}

}  // namespace clwhy

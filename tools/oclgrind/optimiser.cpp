// Makes Oclgrind's compiler optimise as a GPU's would. Left alone, it splits vector accesses, merges those of
// different lines, and makes intrinsics and odd integer widths that Oclgrind rejects or gets wrong.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <array>

namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::Value;

// It runs twice, because unrolling makes indices and inner trip counts constant.
constexpr const char* kSimplify =
    "function(sroa,early-cse,sccp,instsimplify,simplifycfg,loop-mssa(loop-rotate,licm),loop-unroll<O3;no-"
    "partial;no-runtime;no-peeling>)";
constexpr const char* kTidy = "function(sroa,instsimplify,simplifycfg,reassociate,gvn,dse)";

// Clang writes `p[i].x = value` as a load and a store of the whole vector.
void store_one_component(Instruction& instruction) {
  auto* store = dyn_cast<llvm::StoreInst>(&instruction);
  if (store == nullptr || store->getPointerAddressSpace() == 0) return;
  const auto* insertion = dyn_cast<llvm::InsertElementInst>(store->getValueOperand());
  Value* vector = store->getPointerOperand();
  if (insertion == nullptr || llvm::getLoadStorePointerOperand(insertion->getOperand(0)) != vector) return;
  llvm::IRBuilder<> builder(store);
  Value* value = insertion->getOperand(1);
#if LLVM_VERSION_MAJOR < 15  // pointers had types
  vector = builder.CreateBitCast(vector, value->getType()->getPointerTo(store->getPointerAddressSpace()));
#endif
  builder.CreateStore(value, builder.CreateGEP(value->getType(), vector, insertion->getOperand(2)));
  store->eraseFromParent();
}

// Oclgrind takes the store of an assembled vector apart, unless something stands between the two.
void keep_vector_store(Instruction& instruction) {
  auto* store = dyn_cast<llvm::StoreInst>(&instruction);
  if (store == nullptr || !store->getValueOperand()->getType()->isVectorTy()) return;
  Value* vector = store->getValueOperand();
  store->setOperand(0, llvm::IRBuilder<>(store).Insert(new llvm::BitCastInst(vector, vector->getType())));
}

// The float that a double stands for, or null.
Value* as_float(Value* value) {
  llvm::Type* single = llvm::Type::getFloatTy(value->getContext());
  if (auto* widened = dyn_cast<llvm::FPExtInst>(value))
    return widened->getSrcTy() == single ? widened->getOperand(0) : nullptr;
  const auto* literal = dyn_cast<llvm::ConstantFP>(value);
  if (literal == nullptr || !literal->getType()->isDoubleTy()) return nullptr;
  const double number = literal->getValue().convertToDouble();
  return static_cast<float>(number) == number ? llvm::ConstantFP::get(single, number) : nullptr;
}

// One operation on floats gives the same float either way, so compilers do `x * 0.5` without doubles.
void narrow_doubles(Instruction& instruction) {
  const bool is_narrowing = llvm::isa<llvm::FPTruncInst>(instruction) && instruction.getType()->isFloatTy();
  const auto* operation = is_narrowing ? dyn_cast<llvm::BinaryOperator>(instruction.getOperand(0)) : nullptr;
  const auto* comparison = dyn_cast<llvm::FCmpInst>(&instruction);
  const Instruction* wide = operation != nullptr ? static_cast<const Instruction*>(operation) : comparison;
  if (wide == nullptr) return;
  Value* left = as_float(wide->getOperand(0));
  Value* right = as_float(wide->getOperand(1));
  if (left == nullptr || right == nullptr) return;
  llvm::IRBuilder<> builder(&instruction);
  instruction.replaceAllUsesWith(operation != nullptr
                                     ? builder.CreateBinOp(operation->getOpcode(), left, right)
                                     : builder.CreateFCmp(comparison->getPredicate(), left, right));
}

void for_each_instruction(llvm::Function& function, void (*rewrite)(Instruction&)) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) rewrite(instruction);
}

void before_simplifying(llvm::Function& function) {
  function.removeFnAttr(llvm::Attribute::MinSize);
  function.removeFnAttr(llvm::Attribute::OptimizeForSize);
  if (!function.hasFnAttribute(llvm::Attribute::NoInline)) function.addFnAttr(llvm::Attribute::AlwaysInline);
  for_each_instruction(function, store_one_component);
}

void after_simplifying(llvm::Function& function) { for_each_instruction(function, narrow_doubles); }

// The compiler's own passes come after ours, and leave such a function alone.
void seal(llvm::Function& function) {
  for_each_instruction(function, keep_vector_store);
  function.removeFnAttr(llvm::Attribute::AlwaysInline);
  function.addFnAttr(llvm::Attribute::NoInline);
  function.addFnAttr(llvm::Attribute::OptimizeNone);
}

struct Rewrite : llvm::PassInfoMixin<Rewrite> {
  void (*apply)(llvm::Function&);

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) const {
    apply(function);
    return llvm::PreservedAnalyses::none();
  }
};

void add_passes(llvm::PassBuilder& builder) {
  static constexpr std::array kFlags{"clwhy", "-use-noalias-intrinsic-during-inlining=false"};
  [[maybe_unused]] static const bool is_set = llvm::cl::ParseCommandLineOptions(kFlags.size(), kFlags.data());
  builder.registerPipelineStartEPCallback([&builder](llvm::ModulePassManager& passes, auto /*level*/) {
    passes.addPass(createModuleToFunctionPassAdaptor(Rewrite{{}, before_simplifying}));
    for (const char* pipeline : {"always-inline", kSimplify, kSimplify, kTidy})
      cantFail(builder.parsePassPipeline(passes, pipeline));
    passes.addPass(createModuleToFunctionPassAdaptor(Rewrite{{}, after_simplifying}));
    cantFail(builder.parsePassPipeline(passes, "function(load-store-vectorizer,adce)"));
    passes.addPass(createModuleToFunctionPassAdaptor(Rewrite{{}, seal}));
  });
}

}  // namespace

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "clwhy", "1", add_passes};
}

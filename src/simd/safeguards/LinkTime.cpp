#include "simd/safeguards/LinkTime.h"

#include "simd/Marks.h"
#include "simd/Opaque.h"
#include "simd/Target.h"
#include "simd/safeguards/BackEndFaults.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace lanewise::simd {

static constexpr StringLiteral Alarm = "lanewise.needs_plugin_at_link";
/// Marks the `asm` that hides the masks.
static constexpr StringLiteral Veil = "# lanewise";

static void hideStoreMasks(Function &F) {
  IRBuilder<> B(F.getContext());
  Value *True = nullptr;
  for (Instruction &I : instructions(F)) {
    auto *Store = dyn_cast<IntrinsicInst>(&I);
    if (!Store || Store->getIntrinsicID() != Intrinsic::masked_store ||
        isa<Constant>(Store->getArgOperand(2)))
      continue;
    if (!True) {
      B.SetInsertPointPastAllocas(&F);
      True = B.CreateIsNotNull(opaqueCopy(B, B.getInt32(1), Veil));
    }
    B.SetInsertPoint(Store);
    Use &Mask = Store->getArgOperandUse(2);
    ElementCount Lanes = cast<VectorType>(Mask->getType())->getElementCount();
    Mask.set(B.CreateAnd(Mask, B.CreateVectorSplat(Lanes, True)));
  }
}

/// Adds a function that the back end refuses if an optimizer has been over it.
/// A link at -O0 runs no pass, neither ours nor any that could do harm.
static void layTripwire(Module &M) {
  IRBuilder<> B(M.getContext());
  auto *Procedure = FunctionType::get(B.getVoidTy(), false);
  Function *Refused =
      Function::Create(Procedure, Function::ExternalWeakLinkage, Alarm, M);
  Refused->addFnAttr(
      "dontcall-error",
      "link-time optimization of SVE or SME code needs the Lanewise plugin: "
      "link with lanewise-cc or lanewise-c++, and no linker but LLD");

  Function *Wire = Function::Create(Procedure, Function::InternalLinkage,
                                    "lanewise.tripwire", M);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Wire));
  Value *Slot = B.CreateAlloca(B.getInt8Ty());
  B.CreateStore(B.getInt8(0), Slot);
  Value *Optimized = B.CreateUnaryIntrinsic(Intrinsic::is_constant,
                                            B.CreateLoad(B.getInt8Ty(), Slot));
  B.SetInsertPoint(SplitBlockAndInsertIfThen(Optimized, B.CreateRetVoid(),
                                             /*Unreachable=*/false));
  B.CreateCall(Refused);
  appendToCompilerUsed(M, Wire);
}

PreservedAnalyses TakePrecautionsPass::run(Module &M,
                                           ModuleAnalysisManager &AM) {
  if (none_of(M, isVectorized))
    return PreservedAnalyses::all();
  auto &Analyses =
      AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  if (M.getTargetTriple().isX86())
    for_each(make_filter_range(M, isVectorized), hideStoreMasks);
  else if (!M.getFunction(Alarm) && any_of(M, [&](Function &F) {
             return isVectorized(F) && goesBeyondNEON(F, Analyses);
           }))
    layTripwire(M);
  return PreservedAnalyses::none();
}

PreservedAnalyses LiftPrecautionsPass::run(Module &M, ModuleAnalysisManager &) {
  // The tripwire stays when the code that it was laid for has been deleted.
  if (!M.getFunction(Alarm) && none_of(M, isVectorized))
    return PreservedAnalyses::all();
  Value *Hiding = identityAsm(Type::getInt32Ty(M.getContext()), Veil);
  for (User *Copy : to_vector(Hiding->users()))
    if (auto *Call = cast<CallInst>(Copy); Call->getModule() == &M)
      replaceAndRecursivelySimplify(Call, Call->getArgOperand(0));

  if (Function *Refused = M.getFunction(Alarm)) {
    auto Wires = map_to_vector(Refused->users(), [](User *Call) {
      return cast<CallInst>(Call)->getFunction();
    });
    removeFromUsedLists(M, [&](Constant *C) { return is_contained(Wires, C); });
    for (Function *Wire : Wires)
      Wire->eraseFromParent();
    Refused->eraseFromParent();
  }
  return PreservedAnalyses::none();
}

} // namespace lanewise::simd

#include "target/aarch64/faults/Tripwire.h"

#include "support/Marks.h"
#include "target/aarch64/faults/Faults.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace lanewise::aarch64 {

static constexpr StringLiteral Alarm = "lanewise.needs_plugin_at_link";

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

PreservedAnalyses LayTripwirePass::run(Module &M, ModuleAnalysisManager &AM) {
  auto &Analyses =
      AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  if (M.getFunction(Alarm) || none_of(M, [&](Function &F) {
        return isVectorized(F) && goesBeyondNEON(F, Analyses);
      }))
    return PreservedAnalyses::all();
  layTripwire(M);
  return PreservedAnalyses::none();
}

PreservedAnalyses RemoveTripwirePass::run(Module &M, ModuleAnalysisManager &) {
  Function *Refused = M.getFunction(Alarm);
  if (!Refused)
    return PreservedAnalyses::all();
  auto Wires = map_to_vector(Refused->users(), [](User *Call) {
    return cast<CallInst>(Call)->getFunction();
  });
  removeFromUsedLists(M, [&](Constant *C) { return is_contained(Wires, C); });
  for (Function *Wire : Wires)
    Wire->eraseFromParent();
  Refused->eraseFromParent();
  return PreservedAnalyses::none();
}

} // namespace lanewise::aarch64

#include "target/wasm/Faults.h"

#include "support/Marks.h"
#include "support/Vectors.h"
#include "target/Target.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::wasm {

namespace {

/// The instruction keeps a NaN, so the other operand first takes its place.
Value *chooseNumber(IRBuilderBase &B, Intrinsic::ID KeepsNaN, Value *X,
                    Value *Y) {
  Value *First = B.CreateSelect(B.CreateFCmpUNO(X, X), Y, X);
  Value *Second = B.CreateSelect(B.CreateFCmpUNO(Y, Y), X, Y);
  return B.CreateBinaryIntrinsic(KeepsNaN, First, Second);
}

Value *addSlices(IRBuilderBase &B, Value *Sum, Value *Terms) {
  for (unsigned First = 0; First < widthOf(Terms); First += widthOf(Sum))
    Sum = B.CreateAdd(Sum, sliceOf(B, Terms, First, widthOf(Sum)));
  return Sum;
}

/// Null if \p Call may stay.
Value *restate(IntrinsicInst &Call, bool IsRelaxed) {
  IRBuilder<> B(&Call);
  auto Arg = [&](unsigned Index) { return Call.getArgOperand(Index); };
  switch (Call.getIntrinsicID()) {
  case Intrinsic::minnum:
  case Intrinsic::minimumnum:
    return chooseNumber(B, Intrinsic::minimum, Arg(0), Arg(1));
  case Intrinsic::maxnum:
  case Intrinsic::maximumnum:
    return chooseNumber(B, Intrinsic::maximum, Arg(0), Arg(1));
  case Intrinsic::fmuladd:
    return IsRelaxed ? B.CreateFAdd(B.CreateFMul(Arg(0), Arg(1)), Arg(2))
                     : nullptr;
  case Intrinsic::vector_partial_reduce_add:
    return IsRelaxed ? addSlices(B, Arg(0), Arg(1)) : nullptr;
  default:
    return nullptr;
  }
}

} // namespace

PreservedAnalyses AvoidFaultsPass::run(Module &M, ModuleAnalysisManager &) {
  // The back end gives each function the features of all.
  bool IsRelaxed = any_of(
      M, [](const Function &F) { return hasFeature(F, "+relaxed-simd"); });
  bool Changed = false;
  for (Function &F : M) {
    if (!IsRelaxed && !isVectorized(F))
      continue;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (!I.getType()->isVectorTy())
        continue;
      Changed = true;
      if (isa<FPMathOperator>(I) && IsRelaxed)
        I.setHasAllowContract(false);
      auto *Call = dyn_cast<IntrinsicInst>(&I);
      if (Value *New = Call ? restate(*Call, IsRelaxed) : nullptr) {
        I.replaceAllUsesWith(New);
        I.eraseFromParent();
      }
    }
  }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace lanewise::wasm

#include "simd/Refine.h"

#include "simd/EvenOdd.h"
#include "simd/Groups.h"
#include "simd/Marks.h"
#include "simd/Narrow.h"
#include "simd/Reloads.h"
#include "simd/Sums.h"
#include "simd/Tails.h"
#include "simd/WideSVE.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::simd {

PreservedAnalyses RefinePass::run(Function &F,
                                  FunctionAnalysisManager &AM) const {
  if (!isVectorized(F) || none_of(instructions(F), [](const Instruction &I) {
        return any_of(I.operand_values(), [](const Value *Operand) {
          return isa<FixedVectorType>(Operand->getType());
        });
      }))
    return PreservedAnalyses::all();
  EliminateUnreachableBlocks(F);
  AM.invalidate(F, PreservedAnalyses::none());
  Target Machine = Target(F, AM.getResult<TargetIRAnalysis>(F)).reserved(F);

  bool Optimizes = Optimize && !F.hasOptNone();
  auto CleanUpIf = [&](bool Changed) {
    if (!Changed || !Optimizes)
      return;
    AM.invalidate(F, PreservedAnalyses::none());
    FunctionPassManager Passes;
    Passes.addPass(ADCEPass());
    Passes.addPass(EarlyCSEPass());
    Passes.addPass(InstCombinePass());
    Passes.addPass(SimplifyCFGPass());
    Passes.run(F, AM);
  };
  CleanUpIf(Optimizes && relaxReloads(F));
  CleanUpIf(lowerStridedAccesses(F, AM, Machine, Pass));
  if (Optimizes && F.getDataLayout().isLittleEndian()) {
    // Sums come first, as narrowing would hide their products.
    CleanUpIf(condenseSums(F, Machine));
    CleanUpIf(narrowArithmetic(F, Machine));
    CleanUpIf(splitEvenAndOdd(F, AM, Machine));
    CleanUpIf(useWideSVE(F, Machine));
  }
  CleanUpIf(lowerMaskedAccesses(F, Machine));
  return PreservedAnalyses::none();
}

} // namespace lanewise::simd

#include "simd/refine/Refine.h"

#include "pssa/Verify.h"
#include "simd/Marks.h"
#include "simd/refine/EvenOdd.h"
#include "simd/refine/Groups.h"
#include "simd/refine/Narrow.h"
#include "simd/refine/Reloads.h"
#include "simd/refine/Sums.h"
#include "simd/refine/Tails.h"
#include "simd/refine/WideSVE.h"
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
  auto Finish = [&](StringRef Step, bool Changed) {
    if (Changed && Verify)
      pssa::verifyAfter(Step, F);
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
  Finish("relaxing reloads", Optimizes && relaxReloads(F));
  Finish("grouping", lowerStridedAccesses(F, AM, Machine, Pass));
  if (Optimizes && F.getDataLayout().isLittleEndian()) {
    // Sums come first, as narrowing would hide their products.
    Finish("condensing sums", condenseSums(F, Machine));
    Finish("narrowing", narrowArithmetic(F, Machine));
    Finish("splitting even and odd", splitEvenAndOdd(F, AM, Machine));
    Finish("using wide SVE", useWideSVE(F, Machine));
  }
  Finish("lowering masks", lowerMaskedAccesses(F, Machine));
  return PreservedAnalyses::none();
}

} // namespace lanewise::simd

#include "simd/tune/Spills.h"

#include "simd/Marks.h"
#include "simd/Target.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace lanewise::simd {

/// What the ABI aligns the stack to.
static constexpr unsigned StackAlignmentBits = 128;

/// How many wide vectors are live from one iteration of \p L to the next.
static unsigned carriedVectors(const Loop &L) {
  SmallPtrSet<const Value *, 32> Carried;
  auto Note = [&](const Value *V) {
    if (V->getType()->getPrimitiveSizeInBits() > StackAlignmentBits)
      Carried.insert(V);
  };
  for (const PHINode &Phi : L.getHeader()->phis())
    Note(&Phi);
  for (const BasicBlock *Code : L.blocks())
    for (const Instruction &I :
         make_range(Code->getFirstNonPHIIt(), Code->end()))
      for (const Value *Operand : I.operand_values())
        if (isa<Instruction>(Operand) && L.isLoopInvariant(Operand))
          Note(Operand);
  return Carried.size();
}

PreservedAnalyses AlignSpillsPass::run(Function &F,
                                       FunctionAnalysisManager &AM) {
  if (!isVectorized(F))
    return PreservedAnalyses::all();
  const TargetTransformInfo &TTI = AM.getResult<TargetIRAnalysis>(F);
  unsigned Registers =
      TTI.getNumberOfRegisters(TTI.getRegisterClassForType(/*Vector=*/true));
  if (Target Machine(F, TTI);
      Machine.isX86() && Machine.registerBits() > StackAlignmentBits &&
      any_of(AM.getResult<LoopAnalysis>(F).getLoopsInPreorder(),
             [&](const Loop *L) { return carriedVectors(*L) >= Registers; }))
    F.addFnAttr("stackrealign");
  return PreservedAnalyses::all();
}

} // namespace lanewise::simd

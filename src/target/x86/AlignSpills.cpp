#include "target/x86/AlignSpills.h"

#include "support/Marks.h"
#include "target/Target.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace lanewise::x86 {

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
  std::unique_ptr<Target> Machine = Target::of(F, AM);
  unsigned Registers = Machine->registers();
  if (Machine->registerBits() > StackAlignmentBits &&
      any_of(AM.getResult<LoopAnalysis>(F).getLoopsInPreorder(),
             [&](const Loop *L) { return carriedVectors(*L) >= Registers; }))
    F.addFnAttr("stackrealign");
  return PreservedAnalyses::all();
}

} // namespace lanewise::x86

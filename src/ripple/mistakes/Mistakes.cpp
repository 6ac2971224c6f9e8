#include "ripple/mistakes/Mistakes.h"

#include "ripple/Constructs.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::ripple {

void checkMistakes(pssa::Function &Body, const Inferred &Facts,
                   Diagnostics &Diags) {
  Nesting Code(Body, Facts);
  for (const AnnotatedLoop &Loop : Code.annotatedLoops()) {
    checkCarriedLocals(Loop, Code, Diags);
    checkMemoryOrder(Loop, Code, Diags);
    checkEffectCounts(Loop, Code, Diags);
  }
  for (const Instruction &I : instructions(Body.source())) {
    std::optional<Construct> Kind = constructOf(&I);
    if (Kind == Construct::Reduce)
      checkReducedSum(cast<CallBase>(I), Code, Diags);
    else if (Kind == Construct::Shuffle || Kind == Construct::ShufflePair ||
             Kind == Construct::Rotate || Kind == Construct::Permute)
      checkMovedLanes(cast<CallBase>(I), Code, Diags);
  }
}

} // namespace lanewise::ripple

/// \file
/// Moves the arithmetic that gives a value to an earlier place.

#ifndef LANEWISE_SUPPORT_HOIST_H
#define LANEWISE_SUPPORT_HOIST_H

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instruction.h"

namespace lanewise {

/// \p V, if it is computed in the block of \p First and not
/// before it.
inline llvm::Instruction *computedFrom(llvm::Value *V,
                                       const llvm::Instruction &First) {
  auto *I = llvm::dyn_cast<llvm::Instruction>(V);
  return I && I->getParent() == First.getParent() && !I->comesBefore(&First)
             ? I
             : nullptr;
}

/// Whether \p V can be computed before \p First.
/// Requires: it is available later in that block.
inline bool canHoist(llvm::Value *V, const llvm::Instruction &First,
                     unsigned Depth = 12) {
  llvm::Instruction *I = computedFrom(V, First);
  return !I || (Depth != 0 && !I->mayReadOrWriteMemory() &&
                llvm::isSafeToSpeculativelyExecute(I) &&
                llvm::all_of(I->operand_values(), [&](llvm::Value *Operand) {
                  return canHoist(Operand, First, Depth - 1);
                }));
}

/// Computes it before \p To, which is \p First or dominates it.
inline void hoist(llvm::Value *V, const llvm::Instruction &First,
                  llvm::Instruction &To) {
  llvm::Instruction *I = computedFrom(V, First);
  if (!I)
    return;
  for (llvm::Value *Operand : I->operand_values())
    hoist(Operand, First, To);
  I->moveBefore(To.getIterator());
}

} // namespace lanewise

#endif

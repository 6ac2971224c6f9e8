/// \file
/// Gives the addresses of a loop pointers that walk, where LLVM's strength
/// reduction would come too late or choose badly.

#ifndef LANEWISE_LOWER_LOOPS_INDUCTIONS_H
#define LANEWISE_LOWER_LOOPS_INDUCTIONS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace lanewise::lower {

/// An address that moves by the same amount in each iteration.
struct Walk {
  llvm::Use *Address;
  const llvm::SCEVAddRecExpr *Steps;
};

/// Walks that stay a constant apart, with the lowest in front.
using Group = llvm::SmallVector<Walk>;

llvm::SmallVector<Group> groupsOf(llvm::ArrayRef<Walk> Walks,
                                  llvm::ScalarEvolution &SE);

/// The operand that says where \p I loads or stores, or null.
llvm::Use *addressOf(llvm::Instruction &I);

/// Whether \p S can be computed ahead of \p L.
bool isKnownAhead(const llvm::SCEV *S, const llvm::Loop &L,
                  llvm::ScalarEvolution &SE);

/// Whether \p Steps is a walk in \p L.
bool isWalk(const llvm::SCEVAddRecExpr *Steps, const llvm::Loop &L,
            llvm::ScalarEvolution &SE);

/// Adds an integer or a pointer to \p L that goes from \p Start by \p Step.
llvm::PHINode *addCounter(llvm::Loop &L, llvm::Value *Start, llvm::Value *Step);

/// Replaces each frozen index that walks by a counter of \p L, which hides
/// nothing from \p SE.
void thawIndices(llvm::Loop &L, llvm::ScalarEvolution &SE);

/// Replaces each address by a pointer of \p L plus a constant that is not
/// negative. Returns the pointers, of which there are as few as can be.
llvm::SmallVector<llvm::PHINode *> addPointers(llvm::Loop &L,
                                               llvm::ArrayRef<Walk> Walks,
                                               llvm::ScalarEvolution &SE);

} // namespace lanewise::lower

#endif

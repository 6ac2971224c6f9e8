/// \file
/// Keeps in registers, for the length of a loop, the vectors that it updates in
/// memory which nothing else can see. LLVM's LICM gives up on as many as a
/// large block has.

#ifndef LANEWISE_LOWER_STRIPS_SLOTS_H
#define LANEWISE_LOWER_STRIPS_SLOTS_H

#include "llvm/Analysis/LoopInfo.h"

namespace lanewise::lower {

/// What is left of the accesses to one vector.
struct Slot {
  /// In the preheader.
  llvm::LoadInst *Before;
  /// In the exit block.
  llvm::StoreInst *After;
};

/// Whether \p I writes only where promoteSlots might take it out of \p L.
bool writesSlot(const llvm::Instruction &I, const llvm::Loop &L);

/// Takes all the stores out of \p L, or does nothing and returns no slots.
/// Requires: \p L is simplified and has one exit block, and writesSlot holds of
///           each instruction with a side effect.
llvm::SmallVector<Slot> promoteSlots(llvm::Loop &L, llvm::DominatorTree &Tree);

} // namespace lanewise::lower

#endif

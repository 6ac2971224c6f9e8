/// \file
/// Questions about the form of a loop.

#ifndef LANEWISE_SUPPORT_LOOPS_H
#define LANEWISE_SUPPORT_LOOPS_H

#include "llvm/Analysis/LoopInfo.h"

namespace lanewise {

/// Whether one block of \p L both goes round again and leaves, and no other
/// does either.
inline bool leavesOnlyAtLatch(const llvm::Loop &L) {
  const llvm::BasicBlock *Latch = L.getLoopLatch();
  return Latch && L.getExitingBlock() == Latch;
}

} // namespace lanewise

#endif

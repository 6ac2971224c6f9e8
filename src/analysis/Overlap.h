/// \file
/// Whether two accesses meet: decided now where their distance is known, and
/// otherwise by a check at run time. Loops, groups of statements and groups of
/// fields all ask here.

#ifndef LANEWISE_ANALYSIS_OVERLAP_H
#define LANEWISE_ANALYSIS_OVERLAP_H

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise {

/// Whether \p FirstSize bytes may meet \p SecondSize bytes that start
/// \p Distance after them, give or take any multiple of \p Period.
bool mayMeet(int64_t FirstSize, int64_t SecondSize, int64_t Distance,
             int64_t Period = 0);

/// Some addresses or offsets, as i64 values. Both ends are included.
struct Extent {
  /// With all that it passes on a way of \p Steps, which is not negative, times
  /// \p Stride.
  Extent swept(llvm::IRBuilderBase &B, llvm::Value *Stride,
               llvm::Value *Steps) const;
  Extent moved(llvm::IRBuilderBase &B, llvm::Value *By) const;
  /// The bytes from \p From up to \p To past each of its addresses.
  Extent bytes(llvm::IRBuilderBase &B, int64_t From, int64_t To) const;

  llvm::Value *Low;
  llvm::Value *High;
};

/// All that lies between two addresses or offsets, which do not wrap round.
Extent between(llvm::IRBuilderBase &B, llvm::Value *First, llvm::Value *Last);

/// The distance between two pointers in the first iteration of \p L and in its
/// last, if it moves evenly and can be computed ahead of the loop.
std::optional<std::array<const llvm::SCEV *, 2>>
distancesIn(const llvm::Loop &L, const llvm::SCEV *From, const llvm::SCEV *To,
            llvm::ScalarEvolution &SE);

/// A Boolean: that the two have nothing in common. It does not matter where
/// addresses wrap round, provided that their lengths together do not.
llvm::Value *emitDisjoint(llvm::IRBuilderBase &B, Extent First, Extent Second);

/// Has \p From, which has one successor, go to \p Otherwise unless \p Checks
/// holds. Each term of a conjunction gets a branch and a block of its own, or
/// LLVM would make poor vector code of them. So does the second of two
/// alternatives. Requires: no term is poison, and neither block that it leads
/// to has a phi.
void branchOnEach(llvm::BasicBlock &From, llvm::Value *Checks,
                  llvm::BasicBlock &Otherwise);

} // namespace lanewise

#endif

/// \file
/// Whether two accesses meet: decided now where their distance is known, and
/// otherwise by a check at run time. Loops, groups of statements and groups of
/// fields all ask here.

#ifndef LANEWISE_ANALYSIS_OVERLAP_H
#define LANEWISE_ANALYSIS_OVERLAP_H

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

/// A Boolean: that the two have nothing in common. It does not matter where
/// addresses wrap round, provided that their lengths together do not.
llvm::Value *emitDisjoint(llvm::IRBuilderBase &B, Extent First, Extent Second);

} // namespace lanewise

#endif

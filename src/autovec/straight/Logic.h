/// \file
/// Reasons about the conditions of flat code, by truth tables. Whatever is not
/// made of `and`, `or` and `not` may have either value.

#ifndef LANEWISE_AUTOVEC_STRAIGHT_LOGIC_H
#define LANEWISE_AUTOVEC_STRAIGHT_LOGIC_H

#include "llvm/IR/Value.h"

namespace lanewise::autovec::straight {

/// Whether it is certain that one of \p Conditions holds wherever \p Given
/// does. That may be null, for everywhere.
bool anyHolds(llvm::ArrayRef<llvm::Value *> Conditions,
              llvm::Value *Given = nullptr);

/// Whether it is certain that they never both hold.
bool areExclusive(llvm::Value *First, llvm::Value *Second);

} // namespace lanewise::autovec::straight

#endif

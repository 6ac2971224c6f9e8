/// \file
/// Undoes the spellings that InstCombine has chosen for each statement by
/// itself, so that alike statements are alike again:
///
///     (x << 16) >> 17                       =>    sext(trunc x) >> 1
///     zext x, where the high bits are lost  =>    sext x, if its like are so
///     lshr x, likewise                      =>    ashr x

#ifndef LANEWISE_AUTOVEC_STRAIGHT_RESPELL_H
#define LANEWISE_AUTOVEC_STRAIGHT_RESPELL_H

#include "autovec/straight/Flatten.h"

namespace lanewise::autovec::straight {

/// Erases nothing.
void respell(FlatCode &Code, llvm::ArrayRef<llvm::Value *> HiddenUses);

} // namespace lanewise::autovec::straight

#endif

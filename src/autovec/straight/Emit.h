/// \file
/// Writes out packs as block IR. Each is computed when a store or a result
/// first needs it, which keeps few registers live.

#ifndef LANEWISE_AUTOVEC_STRAIGHT_EMIT_H
#define LANEWISE_AUTOVEC_STRAIGHT_EMIT_H

#include "autovec/straight/Checks.h"
#include "autovec/straight/Packs.h"

namespace lanewise::autovec::straight {

/// Appends to \p Block, which has no terminator. Returns what takes the place
/// of each of \p Code's results.
llvm::SmallVector<llvm::Value *>
emitPacks(const Packs &Chosen, const Graph &Values, const FlatCode &Code,
          const Places &Where, const Effects &Memory, const Prologue &Start,
          const Target &Machine, llvm::BasicBlock &Block);

} // namespace lanewise::autovec::straight

#endif

/// \file
/// Orders straight-line code on large blocks register by register:
///
///     x0 = load, x1 = load, ...          x0 = load, y0 = f(x0), store y0,
///     y0 = f(x0), y1 = f(x1), ...   =>   x1 = load, y1 = f(x1), store y1, ...
///     store y0, store y1, ...
///
/// Side effects keep their order, and a load stays ahead of those that may
/// write what it reads.

#ifndef LANEWISE_LOWER_STRIPS_REORDER_H
#define LANEWISE_LOWER_STRIPS_REORDER_H

#include "target/Target.h"
#include "llvm/Analysis/AliasAnalysis.h"

namespace lanewise::lower {

/// Does nothing unless \p Block spills as it is, and would spill less.
void reorderForRegisters(llvm::BasicBlock &Block, const Target &Machine,
                         llvm::AAResults &Aliases);

} // namespace lanewise::lower

#endif

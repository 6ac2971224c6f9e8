/// \file
/// The form in which the builder takes a control-flow graph.

#ifndef LANEWISE_PSSA_CANONICALIZE_H
#define LANEWISE_PSSA_CANONICALIZE_H

#include "llvm/IR/Function.h"

namespace lanewise::pssa {

/// Ensures: every block is reachable; every invoke has its own landing pad and
///          unwoundFlag(); every cycle has one entry, unless an indirect branch
///          or an asm goto leads into it.
void canonicalize(llvm::Function &F);

/// Puts a new block on the edges from \p From to \p To, and returns it.
llvm::BasicBlock *splitEdges(llvm::BasicBlock *From, llvm::BasicBlock *To);

} // namespace lanewise::pssa

#endif

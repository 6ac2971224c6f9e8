/// \file
/// The last step of lowering.

#ifndef LANEWISE_PSSA_TIDY_H
#define LANEWISE_PSSA_TIDY_H

#include "llvm/IR/BasicBlock.h"

namespace lanewise::pssa {

/// Removes those of \p Blocks that lowering made for an edge and left empty,
/// and lets invokes that meet at once share a landing pad again.
///
/// Requires: but for back edges, \p Blocks are in topological order.
void tidy(llvm::ArrayRef<llvm::BasicBlock *> Blocks);

} // namespace lanewise::pssa

#endif

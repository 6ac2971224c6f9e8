/// \file
/// From a control-flow graph to Predicated SSA.

#ifndef LANEWISE_PSSA_BUILD_H
#define LANEWISE_PSSA_BUILD_H

#include "pssa/IR.h"

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace lanewise::pssa {

/// Converts all of \p F, first putting its graph in a canonical form.
///
/// Requires: findObstacle(F) finds nothing.
/// Ensures:  the use lists of the instructions are intact. The blocks only
///           store them: \p F is not valid LLVM IR again until it is lowered.
std::unique_ptr<Function> build(llvm::Function &F);

/// Converts the blocks of \p Region, which is entered only at the first.
///
/// Requires: the function is canonical; the region is left only by plain jumps
///           to blocks without phis; none of its values is used outside it.
std::unique_ptr<Function> build(llvm::ArrayRef<llvm::BasicBlock *> Region,
                                const llvm::LoopInfo &Loops);

} // namespace lanewise::pssa

#endif

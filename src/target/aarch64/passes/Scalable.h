/// \file
/// Restates fixed vectors as scalable ones where SVE's length is known, since
/// the back end is far better at those. It keeps a fixed mask in a data
/// register, and packs a narrow fixed vector into the front of one. The
/// scalable forms stay in predicates and in wide lanes:
///
///     fixed                                   scalable
///     fcmgt, mov, cmpne, sel                  fcmgt, sel
///     uzp1, uzp1, st1b {z.b}                  st1b {z.s}
///
/// A vector that fills whole registers changes form for free. A mask or a
/// narrower vector does not, so it changes only if all that touch it can.

#ifndef LANEWISE_TARGET_AARCH64_PASSES_SCALABLE_H
#define LANEWISE_TARGET_AARCH64_PASSES_SCALABLE_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// No optimizer may follow: it understands the fixed forms better.
struct ScalablePass : llvm::PassInfoMixin<ScalablePass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::aarch64

#endif

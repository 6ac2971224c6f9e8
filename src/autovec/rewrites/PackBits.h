/// \file
/// Makes one vector comparison of flags that are packed into a word:
///
///     bits = (x[0] > t) | (x[1] > t) << 1 | ...   =>   bits = mask(x[0..7] >
///     t)
///
/// So it does of a loop that packs a fixed number of them.

#ifndef LANEWISE_AUTOVEC_REWRITES_PACKBITS_H
#define LANEWISE_AUTOVEC_REWRITES_PACKBITS_H

#include "autovec/Pass.h"
#include "target/Target.h"

namespace lanewise::autovec {

/// Returns whether \p F has changed.
bool packBits(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
              const Target &Machine, const Options &Opts);

} // namespace lanewise::autovec

#endif

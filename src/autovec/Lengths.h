/// \file
/// Gives a function whose loops we vectorize its versions for longer vectors.
/// Our code for the shortest would otherwise lose to LLVM's, which is for any
/// length. Some loops gain only at the longer ones.

#ifndef LANEWISE_AUTOVEC_LENGTHS_H
#define LANEWISE_AUTOVEC_LENGTHS_H

#include "target/Lengths.h"

#include "llvm/IR/PassManager.h"

namespace lanewise::autovec {

/// Copies of \p F, if a loop in it could fill longer vectors. They join the end
/// of the module, where the passes that are running will come to them.
LengthVersions copyIfWorthLengths(llvm::Function &F,
                                  llvm::FunctionAnalysisManager &AM);

} // namespace lanewise::autovec

#endif

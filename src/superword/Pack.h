/// \file
/// The half of the automatic vectorizer whose lanes are separate statements:
/// bottom-up SLP across branches and loops.
///
/// | File            | Step                                                   |
/// |-----------------|--------------------------------------------------------|
/// | PackSeeds       | finds adjacent stores and chains, in LLVM IR           |
/// | PackChain       | reads a chain, link by link                            |
/// | Pack            | converts a copy of the function, and forms groups      |
/// | PackTemplate    | rerolls a group into one scalar statement              |
/// | PackWiden       | widens that                                            |
/// | PackDependences | proves the new order, or checks it at run time         |
/// | PackCost        | weighs the vector code against what it replaces        |
/// | PackGroup       | runs the last four, and rewrites the list              |

#ifndef LANEWISE_SUPERWORD_PACK_H
#define LANEWISE_SUPERWORD_PACK_H

#include "simd/Target.h"
#include "superword/SuperVectorize.h"

namespace lanewise::superword {

/// Returns whether \p F changed; if not, it has only been read.
///
/// Requires: the analyses that \p AM has cached for \p F are up to date.
bool packStatements(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                    const simd::Target &Machine, const Options &Opts);

} // namespace lanewise::superword

#endif

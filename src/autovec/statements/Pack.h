/// \file
/// The half of the automatic vectorizer whose lanes are separate statements:
/// bottom-up SLP across branches and loops.
///
/// | File     | Step                                              |
/// |----------|---------------------------------------------------|
/// | Seeds    | finds adjacent stores and chains, in LLVM IR      |
/// | Chain    | reads a chain, link by link                       |
/// | Pack     | converts a copy of the function, and forms groups |
/// | Template | rerolls a group into one scalar statement         |
/// | Widen    | widens that                                       |
/// | Legality | proves the new order, or checks it at run time    |
/// | Cost     | weighs the vector code against what it replaces   |
/// | Group    | runs the last four, and rewrites the list         |

#ifndef LANEWISE_AUTOVEC_STATEMENTS_PACK_H
#define LANEWISE_AUTOVEC_STATEMENTS_PACK_H

#include "autovec/Pass.h"
#include "target/Target.h"

namespace lanewise::autovec {

/// Where the statements of a group are.
enum class Lying : uint8_t { InSiblingLoops, SideBySide };

/// Returns whether \p F changed; if not, it has only been read.
///
/// Requires: the analyses that \p AM has cached for \p F are up to date.
bool packStatements(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                    const Target &Machine, const Options &Opts, Lying Which);

} // namespace lanewise::autovec

#endif

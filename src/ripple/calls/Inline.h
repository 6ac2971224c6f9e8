/// \file
/// Inlines the calls that block values reach, so that they are vectorized with
/// their caller.

#ifndef LANEWISE_RIPPLE_CALLS_INLINE_H
#define LANEWISE_RIPPLE_CALLS_INLINE_H

#include "ripple/calls/Candidates.h"
#include "ripple/calls/Sources.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace lanewise::ripple {

/// What earlier attempts at a function found out, by CallSiteMD.
struct CallChoices {
  /// Plain calls that must not be inlined, since they have to run lane by lane.
  llvm::SmallPtrSet<const llvm::MDNode *, 4> LaneByLane;
  /// Calls whose namesakes among the candidates do not fit.
  llvm::SmallPtrSet<const llvm::MDNode *, 4> NoCandidate;
};

struct Inliner {
  enum class Outcome : uint8_t { Done, Retry, Failed };

  /// Inlines and simplifies \p F until no such call is left, and tags the code
  /// of plain functions. Asks for a retry after adding to \p Choices.
  Outcome run(llvm::Function &F, CallChoices &Choices,
              Diagnostics &Diags) const;

  Sources &Functions;
  const Candidates &Vectors;
  /// Functions that make sense only as part of a caller.
  const llvm::SmallPtrSetImpl<llvm::Function *> &Incomplete;
};

/// Whether the code of \p Callee means the same in \p Caller.
bool isCompatible(const llvm::Function &Caller, const llvm::Function &Callee);

/// Inlines \p Body in place of \p Call. Returns the blocks that it has become,
/// if it could.
llvm::SmallVector<llvm::BasicBlock *>
inlineBody(llvm::CallBase &Call, llvm::Function &Body,
           llvm::InlineFunctionInfo &Info);

/// Extends each PlainCallMD to the instructions added beside it since.
void spreadPlainCallTags(llvm::Function &F);

} // namespace lanewise::ripple

#endif

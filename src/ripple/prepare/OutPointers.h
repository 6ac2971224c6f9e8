/// \file
/// What a call that is not inlined does to the locals whose addresses it gets.
///
/// A call that runs lane by lane may use one as a result, of which each lane
/// needs its own, or as state that the lanes update in turn:
///
///     sincosf(a[v], &s, &c)        results
///     append(list, &count, a[v])   state

#ifndef LANEWISE_RIPPLE_PREPARE_OUTPOINTERS_H
#define LANEWISE_RIPPLE_PREPARE_OUTPOINTERS_H

#include "ripple/calls/Sources.h"
#include "llvm/IR/Instructions.h"

namespace lanewise::ripple {

struct WrittenLocal {
  const llvm::AllocaInst *Local;
  /// It is a number, a pointer or a struct of numbers, and the call is not seen
  /// to read what was in it. Or the call returns its value there.
  bool IsResult;
};

/// The locals that \p Call may write, passed directly or captured by a closure.
llvm::SmallVector<WrittenLocal> localsWrittenBy(const llvm::CallBase &Call,
                                                Sources &Functions);

} // namespace lanewise::ripple

#endif

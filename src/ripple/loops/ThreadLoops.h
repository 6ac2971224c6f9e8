/// \file
/// Expands the loops that threads share. Each thread walks its own chunks:
///
///     for (c = first; c < chunks; c = next)
///       for (k = c * size; k < min(c * size + size, trips); ++k)
///         counter = start + k * step, body
///
/// A static schedule is arithmetic on the thread's position. A dynamic one asks
/// the runtime for each `c`.

#ifndef LANEWISE_RIPPLE_LOOPS_THREADLOOPS_H
#define LANEWISE_RIPPLE_LOOPS_THREADLOOPS_H

#include "ripple/loops/LoopHeader.h"

namespace lanewise::ripple {

/// Reports the mistakes in the thread annotations of a loop, if it has any.
/// Requires: the loops in its body are expanded.
bool checkThreadAnnotations(const LoopHeader &Header, Diagnostics &Diags);

/// Emits the iterations from \p From up to \p To, at the builder in use.
using RangeEmitter =
    llvm::function_ref<void(llvm::Value *From, llvm::Value *To)>;

/// Runs \p Emit for each of this thread's chunks of \p Trips iterations: for
/// all of them at once, if threads do not share the loop. A chunk's size is
/// rounded up to a multiple of \p Granule, unless that is null.
void emitChunks(const LoopHeader &Header, llvm::IRBuilderBase &B,
                llvm::Value *Trips, llvm::Value *Granule, RangeEmitter Emit);

/// Expands a loop that has thread annotations and no others. Its body is not
/// copied, so may hold anything that scalar code may.
bool expandThreadLoop(LoopHeader &Header, Diagnostics &Diags);

/// Expands the thread loops of each function that has no other constructs,
/// which then is plain, and compiles as it would without Ripple.
void expandPlainThreadLoops(llvm::Module &M, Diagnostics &Diags);

} // namespace lanewise::ripple

#endif

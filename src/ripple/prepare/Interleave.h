/// \file
/// Prepares local arrays to have their per-lane copies interleaved, so that
/// `t[k]` with a scalar k is one contiguous access and not a gather:
///
///     element k of lane v  is at  (k * copies + v) * size

#ifndef LANEWISE_RIPPLE_PREPARE_INTERLEAVE_H
#define LANEWISE_RIPPLE_PREPARE_INTERLEAVE_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Function.h"

namespace lanewise::ripple {

/// Scales the offsets into each local that may get copies, and that is only
/// accessed in place. Returns the sizes of their elements.
llvm::DenseMap<const llvm::Value *, uint64_t>
interleaveLocals(llvm::Function &F);

} // namespace lanewise::ripple

#endif

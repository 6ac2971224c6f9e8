/// \file
/// Widens a call of a function that is under `omp declare simd`.

#ifndef LANEWISE_AUTOVEC_OPENMP_CALLVARIANT_H
#define LANEWISE_AUTOVEC_OPENMP_CALLVARIANT_H

#include "block/build/Mask.h"
#include "block/widen/Values.h"

namespace lanewise::autovec {

/// Emits calls of the variant that suits the arguments best, and defines the
/// result in \p Values. Returns that variant, or null if none suits.
llvm::Function *callVariant(llvm::CallInst &Call, const block::Shape &Whole,
                            const block::Mask &Active, block::Builder &B,
                            block::ValueTable &Values);

} // namespace lanewise::autovec

#endif

/// \file
/// Defines a variant as a loop over its lanes, for the vectorizer to take like
/// any other:
///
///     put each vector argument in an array
///     #pragma omp simd
///     for (lane = 0; lane < lanes; ++lane)
///       if (mask[lane])
///         result[lane] = f(x[lane], uniform, linear + lane * step)

#ifndef LANEWISE_AUTOVEC_OPENMP_DEFINEVARIANT_H
#define LANEWISE_AUTOVEC_OPENMP_DEFINEVARIANT_H

#include "autovec/openmp/Variant.h"

namespace lanewise::autovec {

llvm::Function *defineVariant(const Variant &Own, llvm::Function &Scalar);

} // namespace lanewise::autovec

#endif

/// \file
/// Decides which masked code is worth a branch for when no lane is active.

#ifndef LANEWISE_SIMD_SKIPS_H
#define LANEWISE_SIMD_SKIPS_H

#include "simd/Values.h"

namespace lanewise::simd {

using PredicateSet = llvm::SmallPtrSet<const pssa::Predicate *, 8>;

/// The predicates that, with their descendants, cover more work in \p Items
/// than a branch that is sometimes mispredicted.
PredicateSet costlyPredicates(const pssa::ItemList &Items, const Shapes &Lanes);

} // namespace lanewise::simd

#endif

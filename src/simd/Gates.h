/// \file
/// What decides between the values of a gated phi.

#ifndef LANEWISE_SIMD_GATES_H
#define LANEWISE_SIMD_GATES_H

#include "pssa/IR.h"

namespace lanewise::simd {

/// One value that a phi can yield, and when it does.
struct Arm {
  llvm::Value *Value;
  const pssa::Predicate *Gate;
};

/// One arm for each distinct value that is not undefined.
llvm::SmallVector<Arm, 2> armsOf(const pssa::GatedPhi &Phi,
                                 pssa::PredicatePool &Pool);

/// The predicate under which the gates part ways. Requires: there is an arm.
const pssa::Predicate *forkOf(llvm::ArrayRef<Arm> Arms);

/// Visits the conditions that \p P tests beyond its ancestor \p Base.
void forEachCondition(const pssa::Predicate *P, const pssa::Predicate *Base,
                      llvm::function_ref<void(llvm::Value *)> Visit);

} // namespace lanewise::simd

#endif

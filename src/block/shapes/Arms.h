/// \file
/// What decides between the values of a gated phi.

#ifndef LANEWISE_BLOCK_SHAPES_ARMS_H
#define LANEWISE_BLOCK_SHAPES_ARMS_H

#include "pssa/IR.h"

namespace lanewise::block {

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

/// The ways in which \p P can fail where \p Base holds, if it only adds tests
/// to that.
std::optional<llvm::SmallVector<const pssa::Predicate *>>
failuresOf(const pssa::Predicate *P, const pssa::Predicate *Base,
           pssa::PredicatePool &Pool);

/// The one way in which \p Or can fail where its parent holds, or null.
const pssa::Predicate *complementOf(const pssa::Predicate *Or,
                                    pssa::PredicatePool &Pool);

} // namespace lanewise::block

#endif

/// \file
/// Sums of narrow products, by the target's best instructions.

#ifndef LANEWISE_LOWER_DOTPRODUCT_H
#define LANEWISE_LOWER_DOTPRODUCT_H

#include "target/Target.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::lower {

/// \p Sum, a vector of i32 of any length, plus four adjacent products of \p
/// Left and \p Right in each lane. They are exact, and the sum wraps round. A
/// \p Loose product may go to any of an aligned four lanes.
llvm::Value *addByteProducts(llvm::IRBuilderBase &B, const Target &Machine,
                             llvm::Value *Sum, Bytes Left, Bytes Right,
                             bool Loose = false);

/// Likewise by Target::addByteTiles.
llvm::Value *addByteTiles(llvm::IRBuilderBase &B, const Target &Machine,
                          llvm::Value *Sum, Bytes Rows, Bytes Columns);

using AddFn = llvm::function_ref<llvm::Value *(
    llvm::Value *Sum, llvm::Value *Left, llvm::Value *Right)>;

/// Applies \p Add to each register of \p Sum and its share of the operands.
llvm::Value *addByRegister(llvm::IRBuilderBase &B, const Target &Machine,
                           llvm::Value *Sum, llvm::Value *Left,
                           llvm::Value *Right, AddFn Add);

} // namespace lanewise::lower

#endif

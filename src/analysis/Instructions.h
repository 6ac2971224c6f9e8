/// \file
/// What the automatic vectorizer asks of a single instruction.

#ifndef LANEWISE_ANALYSIS_INSTRUCTIONS_H
#define LANEWISE_ANALYSIS_INSTRUCTIONS_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"

namespace lanewise {

/// Whether a lane can hold a value of type \p Ty.
bool isLaneType(const llvm::Type *Ty);
/// Whether \p I is a plain load or store of something that a lane can hold.
bool isLaneAccess(const llvm::Instruction &I);

/// Whether \p I only tells the optimizer something, and may be dropped.
bool isHint(const llvm::Instruction &I);

/// The `llvm.vector.reduce` intrinsic for \p V, if that is a floating-point
/// sum, or an integer operator whose operands may come in any order.
llvm::Intrinsic::ID reductionOf(const llvm::Value *V);

} // namespace lanewise

#endif

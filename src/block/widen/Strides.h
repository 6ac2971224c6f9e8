/// \file
/// Stride analysis: integers and pointers that step evenly from lane to lane.

#ifndef LANEWISE_BLOCK_WIDEN_STRIDES_H
#define LANEWISE_BLOCK_WIDEN_STRIDES_H

#include "block/build/CrossLane.h"

namespace lanewise::block {

/// An operand as the analysis sees it.
struct AffineOperand {
  const Block &Value;
  /// Null if it has none.
  const Affine *Form;
};

/// The form of the result of \p I, of shape \p Whole, if it has one.
std::optional<Affine> deriveAffine(Builder &B, const llvm::Instruction &I,
                                   llvm::ArrayRef<AffineOperand> Operands,
                                   const Shape &Whole);

/// The lanes where \p Test holds of the two operands, if they are a prefix.
std::optional<Prefix> derivePrefix(Builder &B, llvm::CmpInst::Predicate Test,
                                   llvm::ArrayRef<AffineOperand> Operands);

} // namespace lanewise::block

#endif

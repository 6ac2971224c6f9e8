/// \file
/// Moves fixed vectors into and out of SVE's registers.

#ifndef LANEWISE_TARGET_AARCH64_REGISTERS_H
#define LANEWISE_TARGET_AARCH64_REGISTERS_H

#include "support/Vectors.h"

namespace lanewise::aarch64 {

/// The type of an SVE register of \p Element.
inline llvm::ScalableVectorType *scalableOf(llvm::Type *Element) {
  return llvm::ScalableVectorType::get(Element,
                                       128 / Element->getScalarSizeInBits());
}

/// An SVE register that starts with \p Vector.
inline llvm::Value *toScalable(llvm::IRBuilderBase &B, llvm::Value *Vector) {
  llvm::Type *Ty = scalableOf(Vector->getType()->getScalarType());
  return B.CreateInsertVector(Ty, llvm::PoisonValue::get(Ty), Vector,
                              uint64_t{0});
}

/// SVE's predicate for the first \p Count lanes of type \p Element, where
/// \p Mask holds unless it is null.
inline llvm::Value *toPredicate(llvm::IRBuilderBase &B, llvm::Value *Mask,
                                llvm::Type *Element, unsigned Count) {
  llvm::Value *Real = B.CreateIntrinsic(
      llvm::Intrinsic::get_active_lane_mask,
      {scalableOf(Element)->getWithNewType(B.getInt1Ty()), B.getInt64Ty()},
      {B.getInt64(0), B.getInt64(Count)});
  if (!Mask)
    return Real;
  llvm::Value *Spread = B.CreateSExt(Mask, Mask->getType()->getWithNewBitWidth(
                                               Element->getScalarSizeInBits()));
  return B.CreateLogicalAnd(Real, B.CreateIsNotNull(toScalable(B, Spread)));
}

/// A predicate for lanes of 32 bits, as one for all their bytes.
inline llvm::Value *predicateOfBytes(llvm::IRBuilderBase &B,
                                     llvm::Value *Words) {
  return B.CreateIsNotNull(
      B.CreateBitCast(B.CreateSExt(Words, scalableOf(B.getInt32Ty())),
                      scalableOf(B.getInt8Ty())));
}

/// The first \p Count lanes of an SVE register.
inline llvm::Value *fromScalable(llvm::IRBuilderBase &B, llvm::Value *Register,
                                 unsigned Count) {
  return B.CreateExtractVector(
      llvm::FixedVectorType::get(Register->getType()->getScalarType(), Count),
      Register, uint64_t{0});
}

/// How many lanes of a predicate are true, as an i64.
llvm::Value *countActive(llvm::IRBuilderBase &B, llvm::Value *Predicate);

} // namespace lanewise::aarch64

#endif

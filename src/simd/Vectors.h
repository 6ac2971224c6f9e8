/// \file
/// Cutting, joining and converting plain LLVM vectors.

#ifndef LANEWISE_SIMD_VECTORS_H
#define LANEWISE_SIMD_VECTORS_H

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::simd {

inline unsigned widthOf(const llvm::Value *Vector) {
  return llvm::cast<llvm::FixedVectorType>(Vector->getType())->getNumElements();
}

inline unsigned elementBits(const llvm::Value *V) {
  return V->getType()->getScalarSizeInBits();
}

/// \p Count lanes from \p Start. Those past the end are poison.
inline llvm::Value *sliceOf(llvm::IRBuilderBase &B, llvm::Value *Vector,
                            unsigned Start, unsigned Count) {
  if (Start == 0 && Count == widthOf(Vector))
    return Vector;
  unsigned Real = std::min(Count, widthOf(Vector) - Start);
  return B.CreateShuffleVector(
      Vector, llvm::createSequentialMask(Start, Real, Count - Real));
}

inline llvm::Value *join(llvm::IRBuilderBase &B,
                         llvm::ArrayRef<llvm::Value *> Parts) {
  return Parts.size() == 1 ? Parts.front() : llvm::concatenateVectors(B, Parts);
}

/// The same bits, as integers of \p Bits each.
inline llvm::Value *asIntegers(llvm::IRBuilderBase &B, llvm::Value *Vector,
                               unsigned Bits) {
  return B.CreateBitCast(
      Vector,
      llvm::FixedVectorType::get(B.getIntNTy(Bits),
                                 widthOf(Vector) * elementBits(Vector) / Bits));
}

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

/// The first \p Count lanes of an SVE register.
inline llvm::Value *fromScalable(llvm::IRBuilderBase &B, llvm::Value *Register,
                                 unsigned Count) {
  return B.CreateExtractVector(
      llvm::FixedVectorType::get(Register->getType()->getScalarType(), Count),
      Register, uint64_t{0});
}

} // namespace lanewise::simd

#endif

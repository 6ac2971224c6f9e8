/// \file
/// Cutting, joining and converting plain LLVM vectors.

#ifndef LANEWISE_SUPPORT_VECTORS_H
#define LANEWISE_SUPPORT_VECTORS_H

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise {

/// A scalar, or one lane of a vector. With no value, any lane will do.
struct LaneRef {
  static constexpr int Whole = -1;
  auto operator<=>(const LaneRef &) const = default;

  llvm::Value *Source = nullptr;
  int Lane = Whole;
};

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

/// Any lanes as one vector, by a shuffle of all their sources laid end to end.
llvm::Value *shuffleLanes(llvm::IRBuilderBase &B, llvm::ArrayRef<LaneRef> Lanes,
                          llvm::Type *Element);

/// The operands of \p I, without any callee.
inline auto inputsOf(llvm::Instruction &I) {
  return llvm::drop_end(I.operand_values(), llvm::isa<llvm::CallInst>(I));
}

/// \p I again, which treats each lane alone, on other \p Operands and with a
/// result of type \p Ty. The callee of an intrinsic may be left out.
llvm::Value *repeatOn(llvm::IRBuilderBase &B, const llvm::Instruction &I,
                      llvm::ArrayRef<llvm::Value *> Operands, llvm::Type *Ty);

/// For each lane of \p Vector, the index of the one that is \p Count further
/// on, round its end.
llvm::Value *rotatedIndices(llvm::IRBuilderBase &B, llvm::Value *Vector,
                            llvm::Value *Count);

/// The \p Chosen lanes of one register and then \p Filler, by LLVM's intrinsic.
llvm::Value *compressRegister(llvm::IRBuilderBase &B, llvm::Value *Source,
                              llvm::Value *Chosen, llvm::Constant *Filler);

/// A partial reduction, spelt out: \p Sum plus each slice of \p Terms.
llvm::Value *addSlices(llvm::IRBuilderBase &B, llvm::Value *Sum,
                       llvm::Value *Terms);

/// The constant array \p Name, which is made of \p Bytes if \p M lacks it. It
/// is aligned to 16 bytes.
llvm::GlobalVariable *byteTable(llvm::Module &M, llvm::StringRef Name,
                                llvm::ArrayRef<uint8_t> Bytes);

} // namespace lanewise

#endif

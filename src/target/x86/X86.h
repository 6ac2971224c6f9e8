/// \file
/// x86-64: SSE2 to AVX-512.

#ifndef LANEWISE_TARGET_X86_X86_H
#define LANEWISE_TARGET_X86_X86_H

#include "target/Architecture.h"

namespace lanewise::x86 {

const Architecture &architecture();

class X86Target final : public Target {
public:
  X86Target(const llvm::Function &F, const llvm::TargetTransformInfo &TTI);

  unsigned byteRegisterBits() const override;
  void reserveRegisters(llvm::Function &F) const override;

  bool hasMaskRegisters(llvm::Type *Data) const override { return isZMM(Data); }
  bool keepsMasksApart() const override { return has("+avx512vl"); }
  bool extractsMaskBits() const override { return true; }
  MaskBits maskBits(Builder &B, Value *Mask) const override;

  bool prefersNarrowIndices() const override { return true; }
  bool broadcastsFromMemory() const override { return RegisterBits > 128; }
  unsigned readableBytes() const override { return byteRegisterBits() / 8; }
  bool shufflesRecords(unsigned FieldBytes, unsigned Fields) const override;

  unsigned permutedRegisters(unsigned Bits) const override;
  Value *permute(Builder &B, Value *Source, Value *Indices) const override;
  std::optional<Permuter> permuterFor(unsigned CellBits) const override;
  Value *lookUp(Builder &B, const Permuter &Using,
                llvm::ArrayRef<Value *> Table, Value *Indices) const override;
  bool shufflesBytes() const override { return has("+ssse3"); }
  Value *shuffleBytes(Builder &B, Value *Source, Value *Indices) const override;
  unsigned rotationSteps(unsigned Bits) const override;
  Value *rotate(Builder &B, Value *Source, Value *Bits) const override;
  unsigned compressedLanes(unsigned Bits) const override;
  std::pair<Value *, Value *> compress(Builder &B, Value *Source,
                                       Value *Chosen) const override;
  bool compresses(llvm::FixedVectorType *Vector) const override;
  bool reduces(llvm::Intrinsic::ID Reduction,
               llvm::FastMathFlags Flags) const override;

  bool multipliesBytes() const override { return false; }
  bool multipliesHigh() const override { return true; }
  bool useOwnInstructions(llvm::Function &F) const override;
  Value *multiplyHigh(Builder &B, Value *Left, Value *Right) const override;
  bool prefersEvenAndOdd() const override { return true; }
  bool packsWithinParts() const override { return true; }
  Value *pack(Builder &B, Value *Low, Value *High, bool Signed) const override;
  bool addsByteProducts(unsigned Bits, bool Mixed) const override;
  bool prefersMixedSigns() const override { return true; }
  Value *addByteProducts(Builder &B, Value *Sum, Bytes Left, Bytes Right,
                         bool Loose) const override;
  bool addsPairsOf(unsigned Bits) const override {
    return Bits == 16 || has("+ssse3");
  }
  Value *addPairs(Builder &B, Value *Sum, Value *Left,
                  Value *Right) const override;
  bool addsDistances() const override { return true; }
  Value *addDistances(Builder &B, Value *Sum, Value *Left,
                      Value *Right) const override;
  Value *multiplyCarryless(Builder &B, Value *Left,
                           Value *Right) const override;

  bool hasFMA() const override { return has("+fma"); }
  bool addsRealPairs(llvm::Type *Short) const override {
    return Short->isBFloatTy() && has("+avx512bf16") && has("+avx512vl");
  }
  Value *addRealPairs(Builder &B, Value *Sum, Value *Left,
                      Value *Right) const override;
  bool roundsVectors() const override { return has("+sse4.1"); }
  bool convertsHalves() const override { return has("+f16c"); }
  bool flushesBFloats() const override {
    return has("+avx512bf16") || has("+avxneconvert");
  }
  unsigned realsToLookUp(llvm::Type *Reals) const override;
  Value *lookUpReals(Builder &B, llvm::Type *Reals,
                     llvm::ArrayRef<double> Entries,
                     Value *Indices) const override;
  Scaling scalingOf(llvm::Type *Reals) const override {
    return isZMM(Reals) ? Scaling::KeepsNaN : Scaling::None;
  }
  Value *scale(Builder &B, Value *X, Value *Power) const override;
  bool splitsReals(llvm::Type *Reals) const override { return isZMM(Reals); }
  std::pair<Value *, Value *> splitReals(Builder &B, Value *X) const override;
  Value *floatTrapsAreOff(Builder &B) const override;

private:
  bool keepsRegistersWhole(const llvm::Function &F) const override;
  static bool isZMM(const llvm::Type *Ty) {
    return Ty->getPrimitiveSizeInBits() == 512;
  }

  llvm::LLVMContext &Context;
};

} // namespace lanewise::x86

#endif

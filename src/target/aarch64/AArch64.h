/// \file
/// AArch64: NEON, SVE, and the streaming mode of SME.

#ifndef LANEWISE_TARGET_AARCH64_AARCH64_H
#define LANEWISE_TARGET_AARCH64_AARCH64_H

#include "target/Architecture.h"

namespace lanewise::aarch64 {

/// The length of an SVE register is a multiple of this.
inline constexpr unsigned SVEGranuleBits = 128;
inline constexpr unsigned NEONBits = 128;

const Architecture &architecture();

/// Whether the body of \p F runs in SME's streaming mode.
bool isStreaming(const llvm::Function &F);

/// Whether \p F can be called in either mode, and stays in it.
bool isStreamingCompatible(const llvm::Function &F);

/// Whether it is one of those two, and so must do without NEON.
inline bool mayBeStreaming(const llvm::Function &F) {
  return isStreaming(F) || isStreamingCompatible(F);
}

/// Whether \p F has SVE's registers.
bool hasScalableVectors(const llvm::Function &F);

class AArch64Target final : public Target {
public:
  AArch64Target(const llvm::Function &F, const llvm::TargetTransformInfo &TTI);

  bool vectorizesPlainCode() const override {
    return Target::vectorizesPlainCode() && !MayStream;
  }

  bool hasPrefixMasks() const override { return SVE; }
  bool keepsMasksApart() const override { return SVE; }
  Value *prefixMask(Builder &B, unsigned Lanes, unsigned Start,
                    Value *Count) const override;
  MaskBits maskBits(Builder &B, Value *Mask) const override;
  Value *hasLane(Builder &B, Value *Mask) const override;
  Value *maskToBits(Builder &B, Value *Mask) const override;

  bool prefersGathers() const override { return isWide() && !Streams; }
  /// NEON multiplies by a lane of a register directly.
  bool broadcastsFromMemory() const override { return isWide(); }
  unsigned mostInterleavedFields() const override { return 4; }
  bool accessesRecords(unsigned Fields, bool Masked) const override;
  llvm::SmallVector<Value *, 4> loadRecords(Builder &B, const Records &From,
                                            llvm::Align Alignment,
                                            bool EndsInGap) const override;
  void storeRecords(Builder &B, const Records &To, llvm::Align Alignment,
                    llvm::ArrayRef<Value *> Fields) const override;

  Value *permute(Builder &B, Value *Source, Value *Indices) const override;
  std::optional<Permuter> permuterFor(unsigned CellBits) const override;
  bool shufflesBytes() const override { return NEON && DL.isLittleEndian(); }
  Value *shuffleBytes(Builder &B, Value *Source, Value *Indices) const override;
  unsigned rotationSteps(unsigned Bits) const override {
    return NEON && Bits == NEONBits ? 4 : 0;
  }
  Value *rotate(Builder &B, Value *Source, Value *Bits) const override;
  unsigned compressedLanes(unsigned Bits) const override;
  std::pair<Value *, Value *> compress(Builder &B, Value *Source,
                                       Value *Chosen) const override;
  bool reduces(llvm::Intrinsic::ID Reduction,
               llvm::FastMathFlags Flags) const override;

  Value *multiplyHigh(Builder &B, Value *Left, Value *Right) const override;
  bool prefersEvenAndOdd() const override;
  bool addsByteProducts(unsigned Bits, bool Mixed) const override;
  Value *addByteProducts(Builder &B, Value *Sum, Bytes Left, Bytes Right,
                         bool Loose) const override;
  bool addsByteTiles() const override { return NEON && has("+i8mm"); }
  Value *addByteTiles(Builder &B, Value *Sum, Bytes Rows,
                      Bytes Columns) const override;
  bool looksUpNibbles() const override { return OwnsTable; }
  std::pair<Value *, Value *>
  lookUpNibbles(Builder &B, Value *Packed,
                llvm::Constant *Table) const override;
  Value *multiplyCarryless(Builder &B, Value *Left,
                           Value *Right) const override;

  bool hasFMA() const override { return true; }
  bool addsRealPairs(llvm::Type *Short) const override;
  Value *addRealPairs(Builder &B, Value *Sum, Value *Left,
                      Value *Right) const override;
  bool roundsVectors() const override { return true; }
  bool minimumKeepsNaN() const override { return true; }
  /// They use NEON.
  bool callsVectorLibraries() const override { return !MayStream; }
  Scaling scalingOf(llvm::Type *) const override {
    return SVE ? Scaling::LosesNaN : Scaling::None;
  }
  Value *scale(Builder &B, Value *X, Value *Power) const override;
  Value *floatTrapsAreOff(Builder &B) const override;

  std::unique_ptr<block::MatrixUnit>
  matrixUnitFor(block::Widener &Owner) const override;
  bool useOwnInstructions(llvm::Function &F) const override;

private:
  bool isWide() const { return RegisterBits > SVEGranuleBits; }
  bool hasNEONDot(unsigned Bits) const {
    return NEON && has("+dotprod") && Bits == NEONBits;
  }

  bool Streams;
  bool MayStream;
  /// Whether NEON's instructions may be used, as they may not when streaming.
  bool NEON;
  bool SVE;
  /// Whether it may put what it likes in ZT0, SME2's register for a table.
  bool OwnsTable;
};

} // namespace lanewise::aarch64

#endif

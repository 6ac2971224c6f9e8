/// \file
/// RISC-V with the vector extension, V.
///
/// An instruction works on a group of up to eight registers. What the rest of
/// the compiler calls a register is a group of two, as in LLVM. A function that
/// needs few of those is lowered to larger groups.

#ifndef LANEWISE_TARGET_RISCV_RISCV_H
#define LANEWISE_TARGET_RISCV_RISCV_H

#include "target/Architecture.h"

namespace lanewise::riscv {

/// LLVM's `vscale` counts pieces of this size.
inline constexpr unsigned BlockBits = 64;
/// What V itself promises.
inline constexpr unsigned ShortestBits = 128;

const Architecture &architecture();

/// The bits that a register of the machine has at least.
unsigned leastLength(const llvm::Function &F);

class RISCVTarget final : public Target {
public:
  RISCVTarget(const llvm::Function &F, const llvm::TargetTransformInfo &TTI,
              unsigned GroupSize = 2);

  unsigned registers() const override;
  unsigned joinedRegisters() const override;
  std::unique_ptr<Target> withJoinedRegisters(llvm::Function &F) const override;

  bool keepsMasksApart() const override { return true; }
  Value *hasLane(Builder &B, Value *Mask) const override {
    return B.CreateOrReduce(Mask);
  }

  bool accessesByCount() const override { return true; }
  bool accessesByStride() const override { return true; }
  llvm::Constant *idleLanes(llvm::Type *Vector) const override {
    return llvm::PoisonValue::get(Vector);
  }
  bool prefersGathers() const override { return true; }
  /// Most instructions take a scalar as it is.
  bool broadcastsFromMemory() const override { return true; }
  unsigned mostInterleavedFields() const override;
  bool accessesRecords(unsigned Fields, bool) const override {
    return Fields <= mostInterleavedFields();
  }
  llvm::SmallVector<Value *, 4> loadRecords(Builder &B, const Records &From,
                                            llvm::Align Alignment,
                                            bool EndsInGap) const override;
  void storeRecords(Builder &B, const Records &To, llvm::Align Alignment,
                    llvm::ArrayRef<Value *> Fields) const override;

  Value *permute(Builder &B, Value *Source, Value *Indices) const override;
  std::optional<Permuter> permuterFor(unsigned CellBits) const override {
    return Permuter{.CellBits = CellBits, .Reach = RegisterBits / CellBits};
  }
  unsigned permutedRegisters(unsigned) const override { return 1; }
  unsigned compressedLanes(unsigned Bits) const override {
    return RegisterBits / Bits;
  }
  std::pair<Value *, Value *> compress(Builder &B, Value *Source,
                                       Value *Chosen) const override;
  bool compresses(llvm::FixedVectorType *Vector) const override;

  bool multipliesHigh() const override { return true; }

  bool hasFMA() const override { return true; }
  bool roundsVectors() const override { return true; }
  bool convertsHalves() const override { return has("+zvfhmin"); }

private:
  unsigned GroupSize;
};

} // namespace lanewise::riscv

#endif

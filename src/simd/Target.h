/// \file
/// What the vector unit of one function can do.

#ifndef LANEWISE_SIMD_TARGET_H
#define LANEWISE_SIMD_TARGET_H

#include "llvm/Analysis/TargetTransformInfo.h"

namespace lanewise::simd {

/// The length of an SVE register is a multiple of this.
inline constexpr unsigned SVEGranuleBits = 128;
inline constexpr unsigned NEONBits = 128;

class Target {
public:
  Target(const llvm::Function &F, const llvm::TargetTransformInfo &TTI);

  /// The same, with registers no wider than LLVM would use unasked.
  Target preferred() const;
  /// The same, with registers no wider than the back end will keep whole in
  /// \p F as it stands.
  Target reserved(const llvm::Function &F) const;

  bool isX86() const { return X86; }
  /// Whether it has an extension, named as in "+avx2".
  bool has(llvm::StringRef Feature) const;
  /// Whether NEON's instructions may be used, as they may not when streaming.
  bool hasNEON() const { return NEON; }
  bool hasSVE() const { return Scalable; }
  /// The size of a register for arithmetic on bytes and shorts.
  unsigned byteRegisterBits() const;

  /// The size of a register, or as much of it as every machine will have.
  unsigned registerBits() const { return RegisterBits; }
  /// How many registers there are.
  unsigned registers() const {
    return TTI.getNumberOfRegisters(
        TTI.getRegisterClassForType(/*Vector=*/true));
  }
  /// How many values of type \p Element fill a register; a power of two.
  unsigned lanesOf(llvm::Type *Element) const;

  /// Whether loads and stores of \p Vector can be masked without branches.
  bool masksMemory(llvm::FixedVectorType *Vector) const;
  /// Whether a gather beats a load per lane even where the addresses are known
  /// as scalars, and need not be taken out of a register.
  bool prefersGathers() const { return FastGathers; }
  /// Whether one instruction moves chosen lanes of \p Vector to the front.
  bool compresses(llvm::FixedVectorType *Vector) const;
  /// Whether "the first n lanes" is one instruction, as with SVE's `whilelo`.
  bool hasLaneCountMasks() const { return Scalable; }
  /// Whether a scalar in memory is repeated across a register for the price of
  /// a load, which beats loading several at once and spreading each.
  bool broadcastsFromMemory() const { return BroadcastLoads; }

  /// The intrinsic that permutes a register by run-time indices, on a machine
  /// whose back end would not choose it unasked.
  llvm::Intrinsic::ID tableLookup() const { return TableLookup; }

  /// Keeps the back end from splitting registers of this size in \p F.
  void reserveRegisters(llvm::Function &F) const;

  const llvm::TargetTransformInfo &costs() const { return TTI; }

private:
  const llvm::TargetTransformInfo &TTI;
  const llvm::DataLayout &DL;
  llvm::StringRef Features;
  bool X86 = false;
  bool NEON = false;
  unsigned RegisterBits = 128;
  bool Scalable = false;
  bool BroadcastLoads = false;
  bool FastGathers = false;
  llvm::Intrinsic::ID TableLookup = llvm::Intrinsic::not_intrinsic;
};

/// \p Feature is as in `+avx2`.
bool hasFeature(const llvm::Function &F, llvm::StringRef Feature);

/// Whether the body of \p F runs in SME's streaming mode.
bool isStreaming(const llvm::Function &F);

/// Whether \p F can be called in either mode, and stays in it.
bool isStreamingCompatible(const llvm::Function &F);

/// Whether it is one of those two, and so must do without NEON.
inline bool mayBeStreaming(const llvm::Function &F) {
  return isStreaming(F) || isStreamingCompatible(F);
}

/// Whether \p F, which is for AArch64, has SVE's registers.
bool hasScalableVectors(const llvm::Function &F);

} // namespace lanewise::simd

#endif

/// \file
/// WebAssembly with SIMD, whose registers have 128 bits. An engine translates
/// each instruction to one or two of the machine that it runs on, so the
/// default costs serve.

#ifndef LANEWISE_TARGET_WASM_WEBASSEMBLY_H
#define LANEWISE_TARGET_WASM_WEBASSEMBLY_H

#include "target/Architecture.h"

namespace lanewise::wasm {

const Architecture &architecture();

class WebAssemblyTarget final : public Target {
public:
  using Target::Target;

  /// The code names as many as it likes, but an engine for x86 has these.
  unsigned registers() const override { return 16; }

  bool vectorizesPlainCode() const override { return true; }

  bool extractsMaskBits() const override { return true; }

  /// The memory is one range with no holes, and nothing lies at its start.
  bool readsAheadOfObjects() const override { return true; }
  bool broadcastsFromMemory() const override { return true; }

  Value *permute(Builder &B, Value *Source, Value *Indices) const override;
  std::optional<Permuter> permuterFor(unsigned CellBits) const override {
    return Permuter{.CellBits = CellBits, .Reach = RegisterBits / CellBits};
  }
  bool shufflesBytes() const override { return true; }
  Value *shuffleBytes(Builder &B, Value *Source, Value *Indices) const override;
  unsigned rotationSteps(unsigned Bits) const override {
    return Bits == RegisterBits ? 4 : 0;
  }
  Value *rotate(Builder &B, Value *Source, Value *Bits) const override;
  bool reduces(llvm::Intrinsic::ID Reduction,
               llvm::FastMathFlags Flags) const override;

  bool multipliesBytes() const override { return false; }
  bool prefersEvenAndOdd() const override { return true; }
  bool packsWithinParts() const override { return true; }
  Value *pack(Builder &B, Value *Low, Value *High, bool Signed) const override;
  Value *addByteProducts(Builder &B, Value *Sum, Bytes Left, Bytes Right,
                         bool Loose) const override;
  bool addsPairsOf(unsigned Bits) const override { return Bits == 16; }
  Value *addPairs(Builder &B, Value *Sum, Value *Left,
                  Value *Right) const override;

  bool roundsVectors() const override { return true; }
  bool minimumKeepsNaN() const override { return true; }
  bool convertsHalves() const override { return false; }
};

} // namespace lanewise::wasm

#endif

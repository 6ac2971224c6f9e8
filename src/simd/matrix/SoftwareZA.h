/// \file
/// A stand-in for SME's ZA on the other targets: 32x32 elements of 32 bits in
/// thread-local memory. Slots.h keeps them in registers during a loop.

#ifndef LANEWISE_SIMD_MATRIX_SOFTWAREZA_H
#define LANEWISE_SIMD_MATRIX_SOFTWAREZA_H

#include "simd/Block.h"

namespace lanewise::simd {

/// Whether \p Object is that memory. Nothing else has its address.
bool isSoftwareZA(const llvm::Value *Object);

/// That memory as a whole.
struct StoredZA {
  static constexpr unsigned Bytes = 33 * 32 * 4;
  static constexpr llvm::StringLiteral OwnersSymbol =
      "__ripple_accumulator_owners";

  static llvm::Value *address(llvm::IRBuilderBase &B, llvm::Module &M);
  /// The flag after those bytes: whether a new owner has anything to save.
  static llvm::Value *inUse(llvm::IRBuilderBase &B, llvm::Value *Address);
  /// A 32-bit count of the owners that the thread has entered and not left.
  static llvm::Value *owners(llvm::IRBuilderBase &B, llvm::Module &M);
  static void clear(llvm::IRBuilderBase &B, llvm::Value *Address);
};

/// Emits operations on the accumulator. Their operands lie along dimension 0.
class SoftwareZA {
public:
  explicit SoftwareZA(Emitter &E);

  void clear();
  /// Adds 32 integers to each row.
  void addToRows(const Block &Terms);
  /// Each operand has 128 bytes, of which row or column k takes the kth four.
  void addOuterProduct(const Block &Left, const Block &Right);

  /// \p Index wraps round.
  Block row(llvm::Value *Index, llvm::Type *Element);
  Block column(llvm::Value *Index, llvm::Type *Element);

private:
  using Update = llvm::function_ref<llvm::Value *(
      llvm::Value *Sum, llvm::Value *Left, llvm::Value *Right)>;

  Block asWords(const Block &Narrow);
  Block widenHalves(const Block &Halves, bool Odd);
  void update(llvm::Value *Address, llvm::Type *Vector,
              llvm::function_ref<llvm::Value *(llvm::Value *)> Change);
  void updateAll(const Block &Left, const Block &Right, Update Change);
  void addFloatProducts(const Block &Left, const Block &Right);
  void addByteProducts(const Block &Left, const Block &Right);
  llvm::Value *at(unsigned Row, llvm::Value *Column);

  Emitter &E;
  /// Of one row, in whole registers.
  Layout Line;
  llvm::Value *Memory;
};

} // namespace lanewise::simd

#endif

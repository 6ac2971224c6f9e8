/// \file
/// A stand-in for SME's ZA on the other targets: 32x32 elements of 32 bits in
/// thread-local memory. Slots.h keeps them in registers during a loop.

#ifndef LANEWISE_SIMD_MATRIX_SOFTWAREZA_H
#define LANEWISE_SIMD_MATRIX_SOFTWAREZA_H

#include "simd/Block.h"

namespace lanewise::simd {

/// Whether \p Object is that memory. Nothing else has its address.
bool isSoftwareZA(const llvm::Value *Object);

/// Gives \p F a cleared accumulator, and its caller's back on every way out.
void giveOwnZA(llvm::Function &F);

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

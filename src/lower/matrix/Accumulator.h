/// \file
/// The matrix library's sums, where no matrix unit holds them: 32x32 elements
/// of 32 bits in thread-local memory. Slots.h keeps them in registers during a
/// loop.

#ifndef LANEWISE_LOWER_MATRIX_ACCUMULATOR_H
#define LANEWISE_LOWER_MATRIX_ACCUMULATOR_H

#include "lower/Emitter.h"

namespace lanewise::lower {

/// Whether \p Object is that memory. Nothing else has its address.
bool isAccumulator(const llvm::Value *Object);

/// The address of a variable that starts as zeros in each thread, and that all
/// files share.
llvm::Value *threadLocal(llvm::IRBuilderBase &B, llvm::Module &M,
                         llvm::StringRef Name, llvm::Type *Ty,
                         llvm::Align Aligned);

/// The accumulator's memory as a whole.
struct StoredAccumulator {
  static constexpr unsigned Bytes = 33 * 32 * 4;
  static constexpr unsigned BytesWithStatus = Bytes + 1;
  static constexpr llvm::StringLiteral OwnersSymbol =
      "__ripple_accumulator_owners";

  static llvm::Value *address(llvm::IRBuilderBase &B, llvm::Module &M);
  /// The byte after the sums, which is saved and restored with them. It is 0 if
  /// a new owner has nothing to save. `clear` makes it 1, and a target may set
  /// the other bits.
  static llvm::Value *status(llvm::IRBuilderBase &B, llvm::Value *Address);
  /// A 32-bit count of the owners that the thread has entered and not left.
  static llvm::Value *owners(llvm::IRBuilderBase &B, llvm::Module &M);
  static void clear(llvm::IRBuilderBase &B, llvm::Value *Address);
};

/// Emits operations on the accumulator. Their operands lie along dimension 0.
class Accumulator {
public:
  /// \p Memory is what StoredAccumulator::address gives.
  Accumulator(Emitter &E, llvm::Value *Memory);

  /// Adds 32 integers to each row.
  void addToRows(const Grid &Terms);
  /// Each operand has 128 bytes, of which row or column k takes the kth four.
  void addOuterProduct(const Grid &Left, const Grid &Right);

  /// \p Index wraps round.
  Grid row(llvm::Value *Index, llvm::Type *Element);
  Grid column(llvm::Value *Index, llvm::Type *Element);

private:
  using Update = llvm::function_ref<llvm::Value *(
      llvm::Value *Sum, llvm::Value *Left, llvm::Value *Right)>;

  Grid asWords(const Grid &Narrow);
  Grid widenHalves(const Grid &Halves, bool Odd);
  void update(llvm::Value *Address, llvm::Type *Vector,
              llvm::function_ref<llvm::Value *(llvm::Value *)> Change);
  void updateAll(const Grid &Left, const Grid &Right, Update Change);
  void addFloatProducts(const Grid &Left, const Grid &Right);
  void addByteProducts(const Grid &Left, const Grid &Right);
  llvm::Value *at(unsigned Row, llvm::Value *Column);

  Emitter &E;
  /// Of one row, in whole registers.
  Layout Line;
  llvm::Value *Memory;
};

} // namespace lanewise::lower

#endif

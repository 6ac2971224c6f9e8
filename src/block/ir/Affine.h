/// \file
/// Integers and pointers that step evenly from lane to lane.

#ifndef LANEWISE_BLOCK_IR_AFFINE_H
#define LANEWISE_BLOCK_IR_AFFINE_H

#include "block/ir/Shape.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::block {

/// The lane at coordinates c holds
///
///     Bases[c] + sum over d of Strides[d] * c[d]
///
/// computed in 64 bits and cut to the width of its type. A pointer's strides
/// are in bytes.
struct Affine {
  /// Evenly spaced values from \p Base, in flat order.
  static Affine dense(llvm::Value *Base, const Shape &Whole, llvm::Value *Step,
                      llvm::IRBuilderBase &B);
  /// The index of each lane along \p Dim.
  static Affine laneIndex(llvm::LLVMContext &Context, unsigned Dim);

  /// The stride along \p Dim, if it is a constant that fits an int.
  std::optional<int> constantStride(unsigned Dim) const;
  /// The value of one lane.
  llvm::Value *at(llvm::IRBuilderBase &B, const Coord &At) const;
  /// Likewise, by its i64 index in \p Whole. Requires: there is one base.
  llvm::Value *at(llvm::IRBuilderBase &B, const Shape &Whole,
                  llvm::Value *Flat) const;

  /// The dimensions along which there is no pattern, as y in `rows[y][x]`.
  Shape Rows;
  /// One scalar for each lane of Rows, in flat order.
  llvm::SmallVector<llvm::Value *, 1> Bases;
  /// Null stands for 0.
  std::array<llvm::Value *, MaxRank> Strides{};
  /// Whether the sum, as a true integer, is the value read as signed or as
  /// unsigned: no lane has wrapped round, unless it is poison.
  bool Signed = false;
  bool Unsigned = false;
  /// If not null, all this holds only where this scalar is true.
  llvm::Value *Guard = nullptr;
};

/// Arithmetic on bases and strides. Null stands for 0, which keeps strides
/// comparable by address.
llvm::Value *plus(llvm::IRBuilderBase &B, llvm::Value *Left,
                  llvm::Value *Right);
llvm::Value *times(llvm::IRBuilderBase &B, llvm::Value *Left,
                   llvm::Value *Right);

/// What the strides of \p Form add in each lane of \p Whole, as a vector of
/// i64. Null if that is nothing.
llvm::Value *stepsOf(llvm::IRBuilderBase &B, const Affine &Form,
                     const Shape &Whole);

} // namespace lanewise::block

#endif

/// \file
/// Stride analysis: integers and pointers that step evenly from lane to lane.

#ifndef LANEWISE_SIMD_AFFINE_H
#define LANEWISE_SIMD_AFFINE_H

#include "simd/Block.h"
#include "simd/Mask.h"

namespace lanewise::simd {

/// The lane at coordinates c holds
///
///     Bases[c] + sum over d of Strides[d] * c[d]
///
/// computed in 64 bits and cut to the width of its type. A pointer's strides
/// are in bytes.
struct Affine {
  /// Evenly spaced values from \p Base, in flat order.
  static Affine dense(llvm::Value *Base, const Shape &Whole, llvm::Value *Step,
                      Emitter &E);
  /// The index of each lane along \p Dim.
  static Affine laneIndex(llvm::LLVMContext &Context, unsigned Dim);

  /// The stride along \p Dim, if it is a constant that fits an int.
  std::optional<int> constantStride(unsigned Dim) const;
  /// The value of one lane.
  llvm::Value *at(Emitter &E, const Coord &At) const;
  /// Likewise, by its i64 index in \p Whole. Requires: there is one base.
  llvm::Value *at(Emitter &E, const Shape &Whole, llvm::Value *Flat) const;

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

/// An operand as the analysis sees it.
struct AffineOperand {
  const Block &Value;
  /// Null if it has none.
  const Affine *Form;
};

/// The form of the result of \p I, of shape \p Whole, if it has one.
std::optional<Affine> deriveAffine(Emitter &E, const llvm::Instruction &I,
                                   llvm::ArrayRef<AffineOperand> Operands,
                                   const Shape &Whole);

/// The lanes where \p Test holds of the two operands, if they are a prefix.
std::optional<Prefix> derivePrefix(Emitter &E, llvm::CmpInst::Predicate Test,
                                   llvm::ArrayRef<AffineOperand> Operands);

/// The lanes of \p Form, as integers or pointers of type \p Element.
/// Requires: it has one base and no guard.
Block toBlock(Emitter &E, const Affine &Form, const Shape &Whole,
              llvm::Type *Element);

} // namespace lanewise::simd

#endif

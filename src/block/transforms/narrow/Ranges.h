/// \file
/// What values the lanes of each integer vector can take, and how narrow the
/// data is that it was computed from.

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_RANGES_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_RANGES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Function.h"

namespace lanewise::block {

/// The fewest bits from which extension gives a value back.
struct Fit {
  explicit Fit(const llvm::ConstantRange &Range);

  unsigned Bits;
  /// False if the value is never negative.
  bool Signed;
};

class Ranges {
public:
  /// The source of what depends on data of 64 bits.
  static constexpr unsigned Wide = 64;

  /// The \p Assumed ranges are taken on trust.
  explicit Ranges(
      llvm::Function &F,
      llvm::DenseMap<const llvm::Value *, llvm::ConstantRange> Assumed =
          llvm::DenseMap<const llvm::Value *, llvm::ConstantRange>());

  /// Covers every lane of the integer \p V that is not poison.
  llvm::ConstantRange operator[](const llvm::Value *V) const;

  /// The size in bits of the widest lanes that \p V is computed from: 8, 16, 32
  /// or Wide. Constants and scalars, which are as cheap in any size, count as
  /// 0.
  unsigned sourceOf(const llvm::Value *V) const;
  bool hasNarrowSource(const llvm::Value *V) const {
    return sourceOf(V) == 8 || sourceOf(V) == 16;
  }

private:
  llvm::ConstantRange rangeOf(const llvm::Instruction &I) const;
  unsigned findSource(const llvm::Instruction &I) const;

  llvm::DenseMap<const llvm::Value *, llvm::ConstantRange> Known;
  llvm::DenseMap<const llvm::Value *, unsigned> Sources;
};

} // namespace lanewise::block

#endif

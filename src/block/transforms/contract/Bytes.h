/// \file
/// Chooses the contractions for a sum of products of bytes, on a machine whose
/// instructions want one factor unsigned:
///
///     (q - 8) * y    =>    q * y - 8 * y
///
/// In a tile the second sum has the shape of `y` alone, and so costs little.
/// Where pairs of products are small, several are added as shorts, and the step
/// that widens those also multiplies by a scale.

#ifndef LANEWISE_BLOCK_TRANSFORMS_CONTRACT_BYTES_H
#define LANEWISE_BLOCK_TRANSFORMS_CONTRACT_BYTES_H

#include "block/transforms/contract/Views.h"
#include "target/Target.h"

#include "llvm/IR/ConstantRange.h"

namespace lanewise::block {

/// Bytes, four for each lane of a sum, and the values that they stand for.
struct ByteFactor {
  ByteFactor(View Lanes, const llvm::ConstantRange &Range);

  View Lanes;
  int Least, Most;
};

struct BytePair {
  ByteFactor Left, Right;
};

class ByteSum {
public:
  /// For a sum of i32 of shape \p Whole. If it is \p Loose, a product may go to
  /// any of an aligned four lanes.
  ByteSum(llvm::IRBuilderBase &B, const Target &Machine, const Shape &Whole,
          bool Loose, llvm::ArrayRef<BytePair> Given);

  /// Whether add is best given a scale.
  bool takesScale() const;
  /// \p Sum, which may be null, plus the products. If they are to be scaled,
  /// \p Scale has that as two shorts in each lane.
  llvm::Value *add(llvm::Value *Sum, llvm::Value *Scale = nullptr) const;

private:
  struct Term : BytePair {
    /// What has been added to Left.
    int Offset = 0;
  };

  void makeUnsigned(Term &Own) const;
  bool hasDot() const;
  bool fitsShorts() const;
  llvm::Value *addTerms(llvm::Value *Sum, llvm::ArrayRef<Term> Some,
                        bool InShorts) const;
  llvm::Value *step(llvm::Value *Sum, const BytePair &Own, const Shape &In,
                    bool InShorts) const;

  llvm::IRBuilderBase &B;
  const Target &Machine;
  Shape Whole;
  bool Loose;
  llvm::SmallVector<Term, 4> Terms;
};

/// \p Sum plus "byte_tiles", which the target must have.
llvm::Value *addTiles(llvm::IRBuilderBase &B, llvm::Value *Sum,
                      const Shape &Whole, const BytePair &RowsAndColumns);

} // namespace lanewise::block

#endif

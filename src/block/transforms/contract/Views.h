/// \file
/// Gets some lanes of some values in another order, as cheaply as it can. It
/// goes back through the arithmetic to the loads, and loads anew in the order
/// that is wanted:
///
///     x0 = load p[4i] & 15
///     ...                       =>    x = load p[0..4n) & 15
///     x3 = load p[4i + 3] & 15

#ifndef LANEWISE_BLOCK_TRANSFORMS_CONTRACT_VIEWS_H
#define LANEWISE_BLOCK_TRANSFORMS_CONTRACT_VIEWS_H

#include "block/ir/Op.h"
#include "support/Vectors.h"

#include "llvm/Analysis/ScalarEvolution.h"

#include <map>

namespace lanewise::block {

/// A block without the dimensions along which it only repeats itself.
struct View {
  /// Repeated to \p Whole.
  llvm::Value *in(llvm::IRBuilderBase &B, const Shape &Whole) const;

  /// A scalar if that leaves one lane.
  llvm::Value *Lanes;
  Shape Own;
};

class Views {
public:
  explicit Views(llvm::ScalarEvolution &SE) : SE(SE) {}

  /// Whether two lanes of \p V are sure to be equal.
  bool areEqual(llvm::Value *V, unsigned First, unsigned Second) {
    return classesOf(V)[First] == classesOf(V)[Second];
  }
  /// \p Lanes, which are in flat order, as a block of shape \p Whole.
  View pick(llvm::IRBuilderBase &B, llvm::ArrayRef<LaneRef> Lanes,
            const Shape &Whole);

private:
  /// A number for each lane. Lanes with the same number are equal.
  const std::vector<unsigned> &classesOf(llvm::Value *V, unsigned Depth = 0);
  llvm::Value *build(llvm::IRBuilderBase &B, llvm::SmallVector<LaneRef> Lanes,
                     const Shape &Whole, unsigned Depth);
  llvm::Value *reload(llvm::ArrayRef<LaneRef> Lanes, const Shape &Whole);

  llvm::ScalarEvolution &SE;
  std::map<const llvm::Value *, std::vector<unsigned>> Classes;
};

/// Where a lane comes from, behind any shuffles and broadcasts.
LaneRef originOf(LaneRef Lane);

/// Narrow lanes that lie side by side along dimension 0, as 32-bit words.
View asWords(llvm::IRBuilderBase &B, View Narrow);

/// Whether \p I looks up a table that never changes.
bool readsConstantTable(const llvm::Instruction &I);

} // namespace lanewise::block

#endif

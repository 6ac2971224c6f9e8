/// \file
/// Finds the terms of a sum that one instruction can multiply and add two at a
/// time, as the taps of a filter:
///
///     s + sext(a) * k + sext(b) * l    =>    contract s, zip(a, b), zip(k, l)

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_PAIRPRODUCTS_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_PAIRPRODUCTS_H

#include "block/transforms/narrow/Ranges.h"
#include "block/transforms/narrow/Terms.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace lanewise::block {

/// Whether \p V extends lanes of up to \p Bits to wider ones.
bool extendsFrom(const llvm::Value *V, unsigned Bits);

/// Whether \p I is a product of shorts of which only the top is used. That is
/// one instruction too, if it stays as it is.
bool isHighProduct(const llvm::Instruction &I, const Ranges &Known);

struct Product {
  Term Whole;
  /// It extends narrow lanes.
  llvm::Instruction *Data;
  /// Likewise, or made from scalars and constants alone; or null.
  llvm::Value *Weight;
  int64_t Times;
  /// Whether the weight is of the first kind. Then Times is 1.
  bool WeightIsData = false;
  /// Whether the data are unsigned shorts, which have to be lowered by half
  /// their range to be signed.
  bool IsLowered = false;
};

struct PairedSum {
  struct Pair {
    bool hasDataWeights() const {
      return Low.WeightIsData || High.WeightIsData;
    }

    Product Low, High;
    /// Whether each lane of High's data lies just after that of Low's.
    bool AreNeighbours = false;
    /// If they are the two fields of some records, the load of those.
    llvm::Instruction *Records = nullptr;
  };

  llvm::SmallVector<Pair, 4> Pairs;
  /// A product of shorts with no partner, which may be paired with nothing.
  std::optional<Product> Odd;
  llvm::SmallVector<Term, 4> Rest;
};

/// The factors have half the bits of \p Sum. Products of bytes are paired only
/// if their sum fits a signed short.
PairedSum pairProducts(llvm::Instruction &Sum, const Ranges &Known,
                       llvm::ScalarEvolution &SE);

} // namespace lanewise::block

#endif

/// \file
/// Chooses the new lanes for one set of partial sums that are connected to each
/// other.
///
/// It first puts the old lanes in an order in which those that a total adds
/// together come one after another. Each new lane then stands for several of
/// those.

#ifndef LANEWISE_BLOCK_TRANSFORMS_CONTRACT_SUMPLAN_H
#define LANEWISE_BLOCK_TRANSFORMS_CONTRACT_SUMPLAN_H

#include "block/transforms/contract/Products.h"
#include "block/transforms/contract/Views.h"

namespace lanewise::block {

/// Whether \p I adds up wide integers or floats along some dimensions.
bool isTotal(const llvm::Instruction &I);

/// If \p V is `c ? sum + term : sum`, as under a mask, the addition.
llvm::Instruction *maskedUpdateOf(llvm::Value *V);

/// One term of a sum of floats: `±Core * Scales`.
struct RealTerm {
  enum class Kind : uint8_t { Plain, Integers, Pairs };

  Kind Is = Kind::Plain;
  /// Its factors, the integers that are converted, or two short reals.
  llvm::SmallVector<llvm::Value *, 2> Core = {};
  llvm::SmallVector<llvm::Value *, 2> Scales = {};
  llvm::Value *Condition = nullptr;
  bool IsNegated = false;
};

class SumPlan {
public:
  /// \p Members is in an order where only phis precede their operands.
  SumPlan(llvm::ArrayRef<llvm::Instruction *> Members, const Ranges &Known,
          Views &Lanes, const Target &Machine)
      : Members(Members), Known(Known), Lanes(Lanes), Machine(Machine) {}

protected:
  /// The products that go into each lane of a tile.
  static constexpr unsigned TileDepth = 8;

  /// Sets the fields below. Fails if fewer lanes would gain nothing.
  bool choose();

  /// Whether \p V is a partial sum in its own right, and no mere part of one.
  bool isShared(llvm::Value *V) const { return Shared.contains(V); }
  /// A root is taken apart even if it is shared.
  llvm::SmallVector<Product> productsOf(llvm::Value *V, bool IsRoot) const;
  void readReals(llvm::Value *V, RealTerm Around, bool IsRoot,
                 llvm::SmallVectorImpl<RealTerm> &Found) const;
  llvm::ConstantRange rangeOf(llvm::ArrayRef<Product> Some,
                              llvm::Value *Product::*Side) const;

  llvm::ArrayRef<llvm::Instruction *> Members;
  const Ranges &Known;
  Views &Lanes;
  const Target &Machine;

  /// The old lanes, row after row. A total adds up each row.
  llvm::SmallVector<unsigned> Order;
  /// Within so many lanes of a row, every scale is the same.
  unsigned Span = 0;
  /// How many old lanes a new one stands for, and the shape of the new.
  unsigned Ratio = 1;
  Shape Whole;
  bool InTiles = false;
  /// So many terms lie side by side, where one alone would not fill a register.
  unsigned Stack = 1;

private:
  bool findOrder();
  bool isEven(llvm::Value *V, unsigned Count) const;
  void readFactors(llvm::SmallVector<llvm::Value *, 2> Factors, RealTerm Around,
                   llvm::SmallVectorImpl<RealTerm> &Found) const;
  void survey(llvm::Value *V, bool IsRoot);
  bool chooseShape();
  bool chooseTiles();
  void chooseStack();

  llvm::SmallPtrSet<llvm::Value *, 16> Shared;
  unsigned Row = 0;
  /// The extents that the totals keep, from dimension 1 on.
  Shape Kept;
  llvm::SmallVector<Product> Surveyed;
  /// Divides the number of products in each sum. It is 1 unless all are alike.
  unsigned Together = 0;
  /// The greatest magnitude of an integer that is converted to a float.
  double Converted = 0;
  /// Whether it has products of short reals, which may go to any of four lanes.
  bool HasPairs = false;
  bool Refuses = false;
};

} // namespace lanewise::block

#endif

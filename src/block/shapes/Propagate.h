/// \file
/// Spreads shapes through Predicated SSA: from operands to results, and from
/// conditions to what merges under them.

#ifndef LANEWISE_BLOCK_SHAPES_PROPAGATE_H
#define LANEWISE_BLOCK_SHAPES_PROPAGATE_H

#include "block/shapes/Arms.h"
#include "block/shapes/Shapes.h"

namespace lanewise::block {

/// The block conditions around an item.
struct MaskShape {
  Shape All;
  /// Without the conditions that add no dimensions to a merge.
  Shape Written;
  /// For each dimension of All, a condition that has it.
  std::array<llvm::Value *, MaxRank> Sources{};
};

struct Propagated {
  Shapes Lanes;
  llvm::DenseMap<const llvm::Instruction *, MaskShape> Masks;
  /// The conditions whose dimensions a phi or an output takes on.
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<llvm::Value *, 2>>
      Deciders;
  /// Nested or alternative conditions that cannot be broadcast together.
  llvm::SmallVector<std::pair<llvm::Value *, llvm::Value *>> MaskConflicts;
};

/// Finds the least solution. Where extents conflict, it takes the larger.
class Propagation {
public:
  Propagation(pssa::Function &Body, Propagated &Facts)
      : Body(Body), Facts(Facts) {}
  virtual ~Propagation() = default;

  /// Visits the body until no shape grows.
  void settle();

protected:
  /// Gives \p I its shape; by default, that of its operands.
  virtual void visitOperation(llvm::Instruction &I, const MaskShape &) {
    raise(&I, shapeOfOperands(I));
  }
  /// What a merge under \p Condition takes on.
  virtual Shape writtenShapeOf(const llvm::Value *Condition) const {
    return shapeOf(Condition);
  }
  /// The dimensions along which a phi yields \p Incoming if any lane would.
  virtual DimSet exemptDims(const llvm::Value * /*Incoming*/) const {
    return 0;
  }

  Shape shapeOf(const llvm::Value *V) const { return Facts.Lanes[V]; }
  Shape shapeOfOperands(const llvm::Instruction &I) const;
  void raise(const llvm::Value *V, const Shape &By);

  pssa::Function &Body;
  /// Whether a shape has grown since they last settled.
  bool Changed = false;

private:
  using MaskCache = llvm::DenseMap<const pssa::Predicate *, MaskShape>;

  void addCondition(MaskShape &Mask, llvm::Value *Condition);
  MaskShape maskOf(const pssa::Predicate *P, MaskCache &Known);
  llvm::ArrayRef<llvm::Value *> decidersOf(const llvm::Value *Merge,
                                           llvm::ArrayRef<Arm> Arms,
                                           const pssa::Predicate *Fork);
  void visitList(pssa::ItemList &Items, const MaskShape &Root);
  void visitLoop(pssa::Loop &Loop, MaskShape Mask);
  void visitPhi(pssa::GatedPhi &Phi);

  Propagated &Facts;
};

} // namespace lanewise::block

#endif

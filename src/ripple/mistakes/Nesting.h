/// \file
/// Where each value of a function is: in which loops, and under which tests.

#ifndef LANEWISE_RIPPLE_MISTAKES_NESTING_H
#define LANEWISE_RIPPLE_MISTAKES_NESTING_H

#include "ripple/shapes/Inference.h"

namespace lanewise::ripple {

/// The loop over the full blocks of an annotated loop. A partial block is a
/// copy of the same body, and so has no mistakes of its own.
struct AnnotatedLoop {
  const pssa::Loop *Blocks;
  block::DimSet Dims;
  /// The first iteration of a block, the position in it, and the iterations in
  /// all.
  const llvm::PHINode *Base;
  const llvm::Value *Lane;
  const llvm::Value *Trips;
  /// In order, with those of inner loops.
  llvm::SmallVector<const llvm::Instruction *, 0> Operations = {};
};

class Nesting {
public:
  Nesting(pssa::Function &Body, const Inferred &Facts);

  llvm::ArrayRef<AnnotatedLoop> annotatedLoops() const { return Annotated; }
  /// The values that exit paths take from the lane that leaves.
  llvm::ArrayRef<const llvm::CallInst *> picks() const { return Picks; }
  /// The dimensions that \p L is spread over, if any.
  block::DimSet spreadDims(const pssa::Loop *L) const;

  /// For a mu or an output, that is its loop. Null for what no item defines.
  const pssa::Item *itemOf(const llvm::Value *V) const {
    return Items.lookup(V);
  }
  /// The loop whose list holds \p I, or null.
  const pssa::Loop *parentOf(const pssa::Item *I) const {
    return Parents.lookup(I);
  }
  /// The innermost loop in which \p V is computed anew, or null.
  const pssa::Loop *loopOf(const llvm::Value *V) const;
  /// Whether \p Inner is \p Outer or in it. Null stands for the function.
  bool isWithin(const pssa::Loop *Inner, const pssa::Loop *Outer) const;
  bool isMu(const llvm::Value *V) const { return Mus.contains(V); }

  /// The predicates of \p I and of the loops around it, as far out as \p Outer.
  llvm::SmallVector<const pssa::Predicate *, 2>
  predicatesOf(const pssa::Item *I, const pssa::Loop *Outer = nullptr) const;
  /// The conditions that those test.
  llvm::SmallVector<const llvm::Value *>
  conditionsOf(const pssa::Item *I, const pssa::Loop *Outer = nullptr) const;

  block::DimSet dimsOf(const llvm::Value *V) const {
    return Facts.Lanes[V].dims();
  }
  /// Whether \p V is computed from what \p Accepts, by values that vary along
  /// \p Dims, and without passing through memory or round a loop.
  bool comesFrom(const llvm::Value *V, block::DimSet Dims,
                 llvm::function_ref<bool(const llvm::Value *)> Accepts) const;
  /// Whether \p Address is computed from a `ripple_id` along \p Dims.
  bool isIndexedByLane(const llvm::Value *Address, block::DimSet Dims) const;
  /// Whether it is in a local or an allocation of which each lane along \p Dims
  /// has its own.
  bool isIterationsOwn(const llvm::Value *Address, block::DimSet Dims) const;

  const llvm::DataLayout &dataLayout() const { return Layout; }

  const Inferred &Facts;

private:
  void add(const pssa::ItemList &List, const pssa::Loop *Parent);

  const llvm::DataLayout &Layout;
  const pssa::Predicate *True;
  llvm::DenseMap<const llvm::Value *, const pssa::Item *> Items;
  llvm::DenseMap<const pssa::Item *, const pssa::Loop *> Parents;
  llvm::SmallPtrSet<const llvm::Value *, 16> Mus;
  llvm::SmallVector<AnnotatedLoop, 0> Annotated;
  llvm::SmallVector<const llvm::CallInst *, 0> Picks;
  /// Those that `add` is in, by their index.
  llvm::SmallVector<unsigned, 2> Open;
};

/// What every check of one annotated loop works with.
struct LoopChecker {
  /// Whether \p V differs between the iterations of a block.
  bool varies(const llvm::Value *V) const {
    return (Code.dimsOf(V) & Loop.Dims) != 0;
  }
  /// Whether the programmer has put \p I under a condition that does.
  bool isMasked(const llvm::Instruction &I) const {
    return (Code.Facts.Masks.lookup(&I).Written.dims() & Loop.Dims) != 0;
  }

  const AnnotatedLoop &Loop;
  const Nesting &Code;
};

} // namespace lanewise::ripple

#endif

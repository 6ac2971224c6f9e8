/// \file
/// A quick estimate of where block code is, for the stages that have to run
/// before shapes can be inferred. It errs towards saying that a value varies.

#ifndef LANEWISE_RIPPLE_SHAPES_VARIANCE_H
#define LANEWISE_RIPPLE_SHAPES_VARIANCE_H

#include "block/ir/Shape.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Instructions.h"

namespace lanewise::ripple {

class Variance {
public:
  explicit Variance(llvm::Function &F);

  /// Whether \p V may be a block value or a `ripple_block_t`, or point to a
  /// local that holds one.
  bool varies(const llvm::Value *V) const { return Dims.lookup(V) != 0; }
  /// The dimensions along which \p V may vary.
  block::DimSet dimsOf(const llvm::Value *V) const {
    return Dims.lookup(V) & block::AllDims;
  }
  bool hasVaryingOperand(const llvm::Instruction &I) const;

  /// Whether \p Block may run for only some lanes.
  bool isMasked(const llvm::BasicBlock *Block) const {
    return Masks.lookup(Block) != 0;
  }
  /// Whether every path from \p Block aborts or throws.
  bool isDeadEnd(const llvm::BasicBlock *Block) const {
    return !Returning.contains(Block);
  }

private:
  void findReturning(llvm::Function &F);
  void findJoins(llvm::Function &F);
  void visit(const llvm::Instruction &I);
  block::DimSet ofConstruct(const llvm::CallBase &Call, block::DimSet Operands);
  void spreadMask(const llvm::BasicBlock &Fork);
  void raiseLocals(const llvm::Value *Address, block::DimSet IfShared,
                   block::DimSet IfOwn);
  template <typename Map, typename Key>
  void raise(Map &In, Key At, block::DimSet By);
  llvm::SmallVector<const llvm::BasicBlock *, 2>
  ordinarySuccessors(const llvm::BasicBlock *Block) const;

  llvm::SmallPtrSet<const llvm::BasicBlock *, 32> Returning;
  /// Where the paths from a block meet again, if they do.
  llvm::DenseMap<const llvm::BasicBlock *, const llvm::BasicBlock *> Joins;
  llvm::DenseMap<const llvm::Value *, block::DimSet> Dims;
  /// The dimensions of all the conditions around a block, of those that the
  /// programmer wrote, and of those whose paths may merge in it.
  llvm::DenseMap<const llvm::BasicBlock *, block::DimSet> Masks, Written,
      Merged;
  bool Changed = false;
};

} // namespace lanewise::ripple

#endif

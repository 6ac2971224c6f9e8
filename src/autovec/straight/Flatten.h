/// \file
/// Writes a region out as one basic block. Each loop is unrolled, and both arms
/// of each branch run:
///
///     if (c) { y = x + 1; *p = y; }         y = x + 1
///     else y = 0;                     =>    store y, p      if c
///                                           y' = select c, y, 0

#ifndef LANEWISE_AUTOVEC_STRAIGHT_FLATTEN_H
#define LANEWISE_AUTOVEC_STRAIGHT_FLATTEN_H

#include "autovec/straight/Region.h"
#include "llvm/IR/ValueHandle.h"

namespace lanewise::autovec::straight {

struct FlatCode {
  struct Access {
    llvm::Instruction *Inst;
    const llvm::Instruction *Original;
    /// A Boolean that is never poison.
    llvm::WeakTrackingVH Condition;
    /// What the users of a load have been given instead, or null.
    llvm::Value *Replacement = nullptr;
  };

  /// \p F gets a block that nothing leads to, for as long as this lives.
  explicit FlatCode(llvm::Function &F);
  FlatCode(const FlatCode &) = delete;
  FlatCode &operator=(const FlatCode &) = delete;
  ~FlatCode();

  /// \p V, if it is computed here.
  llvm::Instruction *own(llvm::Value *V) const {
    auto *I = llvm::dyn_cast<llvm::Instruction>(V);
    return I && I->getParent() == Block ? I : nullptr;
  }

  llvm::BasicBlock *Block;
  /// In the order of the program.
  std::vector<Access> Accesses;
  /// Each value of the region that is used after it, and its last copy.
  llvm::SmallVector<std::pair<llvm::Instruction *, llvm::WeakTrackingVH>>
      Results;
  /// Whether scoped no-alias metadata holds among all the accesses.
  bool ScopesHold = true;
};

std::optional<Refusal> flatten(const Region &Source, const Analyses &With,
                               const llvm::PostDominatorTree &After,
                               FlatCode &Result);

} // namespace lanewise::autovec::straight

#endif

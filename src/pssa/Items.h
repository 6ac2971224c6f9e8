/// \file
/// What an item uses and yields, and the predicates that it runs under.

#ifndef LANEWISE_PSSA_ITEMS_H
#define LANEWISE_PSSA_ITEMS_H

#include "pssa/IR.h"

namespace lanewise::pssa {

/// The predicate of \p I, and then its gates if it is a phi.
llvm::SmallVector<const Predicate **, 3> predicatesOf(Item &I);

/// Visits the values that items use, as operands or as conditions, with all
/// that their loops use. A predicate is read once.
class UseWalker {
public:
  using Filter = std::function<bool(const Predicate *)>;
  /// Does not read the predicates that \p Skips.
  explicit UseWalker(Filter Skips = nullptr) : Skips(std::move(Skips)) {}

  using Visitor = llvm::function_ref<void(llvm::Value *)>;
  void walk(const Item &I, Visitor Visit);
  void walk(const Predicate *Root, Visitor Visit);

private:
  Filter Skips;
  llvm::SmallPtrSet<const Predicate *, 16> Seen;
};

/// The values that later items of the same list may use.
llvm::SmallVector<llvm::Instruction *, 2> resultsOf(const Item &I);

/// Moves items from one predicate to another.
class Rebaser {
public:
  /// \p From and its ancestors become \p To.
  Rebaser(PredicatePool &Pool, const Predicate *From, const Predicate *To)
      : Pool(Pool), From(From), To(To) {}

  const Predicate *rebased(const Predicate *P);
  void rebase(Item &I);

private:
  PredicatePool &Pool;
  const Predicate *From, *To;
  llvm::DenseMap<const Predicate *, const Predicate *> Known;
};

} // namespace lanewise::pssa

#endif

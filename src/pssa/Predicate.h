/// \file
/// Predicates: the condition under which an item runs, relative to one
/// iteration of the loop around it.

#ifndef LANEWISE_PSSA_PREDICATE_H
#define LANEWISE_PSSA_PREDICATE_H

#include "pssa/Tree.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/FoldingSet.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/Allocator.h"

namespace lanewise::pssa {

/// One test of one value. With no cases, the value is a Boolean and the test
/// is that it is true. Otherwise the test is that it equals one of the cases.
struct Literal {
  llvm::Value *Condition = nullptr;
  bool Negated = false;
  llvm::ArrayRef<llvm::ConstantInt *> Cases = {};
  /// The branch that made this test, if any, for its location and weights.
  /// Tests of cases from two switches are two predicates, so that each switch
  /// can be put together again; tests of one Boolean are one.
  llvm::Instruction *Origin = nullptr;
  /// The weights of a Boolean that no branch has tested, if they are known.
  llvm::MDNode *Weights = nullptr;
};

/// `true`, `parent and literal`, or an `or` of terms. A literal is read only if
/// its parent holds; terms are read in any order. Predicates are uniqued:
/// compare them by address.
///
/// The parent of a predicate is a weaker one that it implies: the left side of
/// an `and`, or the common ancestor of the terms of an `or`. The root is
/// `true`.
class Predicate : public llvm::FoldingSetNode, public TreeNode<Predicate> {
public:
  enum class Kind : uint8_t { True, And, Or };

  Kind kind() const { return TheKind; }
  bool isTrue() const { return TheKind == Kind::True; }
  bool isFalse() const { return TheKind == Kind::Or && Terms.empty(); }

  /// The order of creation. Unlike an address, it is the same in every run.
  unsigned id() const { return Id; }

  const Literal &literal() const { return Test; }
  llvm::ArrayRef<const Predicate *> terms() const { return Terms; }

  void Profile(llvm::FoldingSetNodeID &ID) const;

private:
  friend class PredicatePool;
  Predicate() = default;

  Kind TheKind = Kind::True;
  unsigned Id = 0;
  Literal Test;
  llvm::ArrayRef<const Predicate *> Terms;
};

/// Creates and owns predicates.
class PredicatePool {
public:
  const Predicate *getTrue() const { return &True; }
  /// Copies the cases of \p Test.
  const Predicate *getAnd(const Predicate *Parent, Literal Test);
  /// The terms may overlap; no terms means `false`. Terms that cover all the
  /// outcomes of one test are merged: `(p and c) or (p and not c)` is `p`.
  const Predicate *getOr(llvm::ArrayRef<const Predicate *> Terms);

  /// Divides the parent of \p P, an `and`, by the value that \p P tests: the
  /// outcomes are disjoint, cover the parent and include \p P. The last is the
  /// only negated one. Other known tests from the same switch get outcomes of
  /// their own, so that one switch serves them all.
  llvm::SmallVector<const Predicate *, 2> getOutcomes(const Predicate *P);

private:
  const Predicate *intern(Predicate Wanted);

  Predicate True;
  llvm::BumpPtrAllocator Arena;
  llvm::FoldingSet<Predicate> Uniqued;
  /// The predicates that test for cases, by parent, condition and origin.
  llvm::DenseMap<std::tuple<const Predicate *, llvm::Value *, llvm::Value *>,
                 llvm::SmallVector<const Predicate *, 2>>
      CaseTests;
};

/// The deepest predicate that is \p A or one of its parents, and also \p B or
/// one of its parents.
inline const Predicate *commonAncestor(const Predicate *A, const Predicate *B) {
  return Predicate::meet(A, B);
}

/// Whether \p A and \p B never hold together. False if that is not evident.
bool areExclusive(const Predicate *A, const Predicate *B);

/// Calls \p Visit on \p Root and the predicates that it is made of, parts
/// first. Skips those in \p Seen, and adds the rest to it.
void visitParts(const Predicate *Root,
                llvm::SmallPtrSetImpl<const Predicate *> &Seen,
                llvm::function_ref<void(const Predicate *)> Visit);

} // namespace lanewise::pssa

#endif

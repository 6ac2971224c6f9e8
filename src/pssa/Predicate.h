/// \file
/// Predicates: the condition under which an item runs, relative to one
/// iteration of the loop around it.

#ifndef LANEWISE_PSSA_PREDICATE_H
#define LANEWISE_PSSA_PREDICATE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/FoldingSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/Allocator.h"

namespace lanewise::pssa {

/// One test of one value. With no cases, the value is a Boolean and the test
/// is that it is true. Otherwise the test is that it equals one of the cases.
struct Literal {
  llvm::Value *Condition = nullptr;
  bool Negated = false;
  llvm::ArrayRef<llvm::ConstantInt *> Cases = {};
};

/// `true`, `parent and literal`, or an `or` of terms. Evaluation goes from
/// left to right and short-circuits, so a literal is read only if its parent
/// holds. Predicates are uniqued: compare them by address.
class Predicate : public llvm::FoldingSetNode {
public:
  enum class Kind : uint8_t { True, And, Or };

  Kind kind() const { return TheKind; }
  bool isTrue() const { return TheKind == Kind::True; }

  /// A weaker predicate that this one implies: the left side of an `and`, or
  /// the common ancestor of the terms of an `or`. Null for `true`.
  const Predicate *parent() const { return Parent; }
  /// The number of parents up to `true`.
  unsigned depth() const { return Depth; }
  /// The order of creation. Unlike an address, it is the same in every run.
  unsigned id() const { return Id; }

  const Literal &literal() const { return Test; }
  llvm::ArrayRef<const Predicate *> terms() const { return Terms; }

  void Profile(llvm::FoldingSetNodeID &ID) const;

private:
  friend class PredicatePool;
  Predicate() = default;

  Kind TheKind = Kind::True;
  unsigned Depth = 0;
  unsigned Id = 0;
  const Predicate *Parent = nullptr;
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

private:
  Predicate True;
  llvm::BumpPtrAllocator Arena;
  llvm::FoldingSet<Predicate> Uniqued;
};

/// The deepest predicate that is \p A or one of its parents, and also \p B or
/// one of its parents.
const Predicate *commonAncestor(const Predicate *A, const Predicate *B);

} // namespace lanewise::pssa

#endif

/// \file
/// Rerolls a group of statements into one scalar *template*, which does in lane
/// k what statement k did. Tuples of like operations become one operation, and
/// so do tuples of predicates, of gated phis and of loops:
///
///     store a[0], x0 * 2   if c0
///     store a[1], x1 * 3   if c1    =>    store a[lane], x * <2, 3>   if c
///
/// A *leaf* stands for a tuple of scalars that are used as they are. In a
/// tuple, null marks a lane whose value does not matter, or whose predicate is
/// false.
///
/// Ensures: a lane loads, stores, divides and loops exactly where its statement
///          did. Whether the new order is legal is not this file's concern.

#ifndef LANEWISE_AUTOVEC_STATEMENTS_TEMPLATE_H
#define LANEWISE_AUTOVEC_STATEMENTS_TEMPLATE_H

#include "autovec/statements/List.h"
#include "block/ir/Combiner.h"
#include "block/shapes/Arms.h"

namespace lanewise::autovec::pack {

template <typename T> using PerLane = llvm::SmallVector<T, 4>;
using Tuple = PerLane<llvm::Value *>;
/// A value as a choice between others.
using Arms = llvm::SmallVector<block::Arm, 2>;

/// A chain of one operator, flattened.
struct Reduction {
  /// The last link, whose value is to be replaced.
  llvm::Instruction *Total;
  /// That of its last operation; a phi has none.
  llvm::DebugLoc At;
  block::Combiner Operator;
  /// Whether the terms must be combined in order, after the one scalar.
  bool Ordered;
  PerLane<Arms> Terms = {};
  /// The terms that stay scalar.
  llvm::SmallVector<llvm::Value *, 2> Scalars = {};
};

/// What is to be packed.
struct Group {
  unsigned Lanes;
  /// Tuples of stores, or of loops that store.
  llvm::SmallVector<PerLane<pssa::Item *>, 2> Roots = {};
  std::optional<Reduction> Chain = {};
  /// Holds wherever a root runs. It is the template's `true`.
  const pssa::Predicate *Guard;
  /// The positions of the first item that may be packed, of the first root and
  /// of the last, where the vector code goes.
  unsigned Start, FirstRoot, End;
};

struct Template {
  /// An instruction that the template does again.
  struct Member {
    llvm::Instruction *Original;
    unsigned Lane;
    /// Of the template's operation that does it.
    unsigned Order;
    /// The outermost loop of the template around that operation, or null.
    const pssa::Loop *Within;
  };

  pssa::ItemList Items;
  llvm::DenseMap<const llvm::Value *, Tuple> Leaves;
  std::vector<Member> Members;
  /// The terms of the chain.
  llvm::Value *Terms = nullptr;
  /// Whether it guards a load or a store.
  bool GuardsMemory = false;
};

/// Fills \p Result, with instructions that it puts in \p Scratch. An item that
/// \p MayPack refuses, by its position, is left to be a leaf.
std::optional<Refusal> buildTemplate(const Group &Statements,
                                     const ListIndex &List,
                                     llvm::function_ref<bool(unsigned)> MayPack,
                                     llvm::BasicBlock &Scratch,
                                     Template &Result);

} // namespace lanewise::autovec::pack

#endif

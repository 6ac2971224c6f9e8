/// \file
/// What flat code computes, in a form in which alike statements look alike.
/// LLVM orders the terms of each sum in a way of its own, and shares what it
/// can. Here a sum is one node, with a factor for each term:
///
///     t = a + 2;  u = b << 1;  x = (t + u) + c     =>    x = a + 2b + c + 2
///
/// So lanes that add and lanes that subtract differ only in their factors.

#ifndef LANEWISE_AUTOVEC_STRAIGHT_GRAPH_H
#define LANEWISE_AUTOVEC_STRAIGHT_GRAPH_H

#include "autovec/straight/Effects.h"
#include "block/ir/Combiner.h"
#include <deque>

namespace lanewise::autovec::straight {

struct Node {
  enum class Kind : uint8_t {
    /// A constant, or a value from before the region.
    Given,
    Load,
    /// A load that may be made only if its operand holds.
    GuardedLoad,
    /// A load from a table. Its operands are the index, and any such condition.
    LookUp,
    /// An instruction, with its own operands.
    Operation,
    /// Any number of integers, combined by one operator.
    Combination,
  };
  static constexpr unsigned LikenessDepths = 8;

  bool isLeaf() const { return Is <= Kind::Load; }
  bool isSum() const {
    return Is == Kind::Combination &&
           Operator.Reduction == llvm::Intrinsic::vector_reduce_add;
  }
  llvm::Type *type() const { return V->getType(); }

  llvm::Value *V;
  Kind Is;
  unsigned Number;
  llvm::SmallVector<const Node *, 3> In = {};
  /// For a combination; a factor for each operand, and a constant term. Only a
  /// sum has factors other than 1.
  block::Combiner Operator = {};
  llvm::SmallVector<int64_t, 3> Times = {};
  int64_t Plus = 0;
  /// For a load or a look-up, its index among the accesses.
  unsigned Access = 0;

  /// The length of the longest way to a leaf.
  unsigned Height = 0;
  /// The lowest row, and offset in it, of any load that it depends on.
  std::pair<unsigned, int64_t> Origin = {UINT_MAX, 0};
  /// The loads that it depends on, if they are few and of different objects.
  std::optional<llvm::SmallVector<const Node *, 3>> Sources = {};
  /// Nodes that agree in entry 0 can be lanes of one operation. In entry 1 they
  /// have the same constants too, and after that ever deeper operands agree.
  std::array<uint64_t, LikenessDepths> Likeness = {};
};

/// Puts nodes in the order of memory, and else in that of the program.
inline auto rankOf(const Node *Own) {
  return std::pair(Own->Origin, Own->Number);
}

class Graph {
public:
  /// \p Unshares tells to write out short sums of loads in each sum that uses
  /// them. That undoes a butterfly, but makes the taps of a filter alike again.
  Graph(const FlatCode &Code, const Places &Where, const Effects &Memory,
        bool Unshares);

  /// Requires: \p V is stored, is the condition of a store, or is a result.
  const Node *operator[](const llvm::Value *V) const { return Known.at(V); }

  /// Operands come first. Some have been taken into others, and are not used.
  std::deque<Node> Nodes;
  /// How many instructions the scalar code has.
  unsigned Operations = 0;
  /// Whether a sum uses a short sum of loads that others use too.
  bool SharesShortSums = false;

private:
  friend class GraphBuilder;
  llvm::DenseMap<const llvm::Value *, Node *> Known;
};

} // namespace lanewise::autovec::straight

#endif

/// \file
/// A tree that grows at its leaves and finds ancestors in logarithmic time.
/// Predicates and dominators nest as deeply as the user's branches do, so a
/// walk from parent to parent would make conversion quadratic.

#ifndef LANEWISE_PSSA_TREE_H
#define LANEWISE_PSSA_TREE_H

#include <tuple>
#include <utility>

namespace lanewise::pssa {

/// The base of a node of type \p T. Beside its parent, a node points to one
/// farther ancestor, at a distance that follows the skew-binary numbers.
template <typename T> class TreeNode {
public:
  /// Null for the root.
  const T *parent() const { return Parent; }
  /// The number of parents up to the root.
  unsigned depth() const { return Depth; }

  /// Makes this node, which has no children yet, a child of \p Above.
  void attachTo(const T *Above) {
    Parent = Above;
    Depth = Above->Depth + 1;
    const T *Far = Above->Jump;
    bool EqualLeaps =
        Far && Far->Jump &&
        Above->Depth - Far->Depth == Far->Depth - Far->Jump->Depth;
    Jump = EqualLeaps ? Far->Jump : Above;
  }

  /// Climbs to each ancestor that \p Accepts and returns the last. Once it
  /// refuses a node, \p Accepts must refuse all above it.
  template <typename Test> const T *climbWhile(Test Accepts) const {
    const T *Node = static_cast<const T *>(this);
    while (Node->Parent && Accepts(*Node->Parent))
      Node = Accepts(*Node->Jump) ? Node->Jump : Node->Parent;
    return Node;
  }

  /// Whether this node is \p Other or lies below it.
  bool isWithin(const T *Other) const { return atDepth(Other->Depth) == Other; }

  /// The deepest node that both \p A and \p B are within.
  static const T *meet(const T *A, const T *B) {
    A = A->atDepth(B->Depth);
    B = B->atDepth(A->Depth);
    while (A != B)
      std::tie(A, B) = A->Jump != B->Jump ? std::pair(A->Jump, B->Jump)
                                          : std::pair(A->Parent, B->Parent);
    return A;
  }

private:
  friend T;
  TreeNode() = default;

  const T *atDepth(unsigned Wanted) const {
    return climbWhile([&](const T &Node) { return Node.Depth >= Wanted; });
  }

  const T *Parent = nullptr;
  const T *Jump = nullptr;
  unsigned Depth = 0;
};

} // namespace lanewise::pssa

#endif

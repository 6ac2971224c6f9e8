/// \file
/// Turns predicates into branches.

#ifndef LANEWISE_PSSA_FRONTIER_H
#define LANEWISE_PSSA_FRONTIER_H

#include "pssa/FlowGraph.h"
#include "pssa/Predicate.h"

namespace lanewise::pssa {

/// The *open* blocks of one list while it is lowered: those without a
/// terminator. Any run that is still going is in exactly one of them.
///
/// The blocks are the leaves of a tree. A node *tracks* a predicate if the run
/// is in a block below it exactly when the predicate holds. A test is emitted
/// only for a predicate that no node tracks, and blocks are joined only when an
/// item needs them to be. So a list that came from a graph gives that graph
/// back, and the exits of a loop go straight to their targets.
class Frontier {
public:
  Frontier(FlowGraph &Graph, PredicatePool &Pool, Block &Start);

  /// The block that runs exactly when \p P holds; null if no run gets there.
  Block *open(const Predicate *P);
  /// Records that the block just opened for \p P now ends, and that runs go on
  /// in \p Successors.
  void advance(const Predicate *P, llvm::ArrayRef<Block *> Successors);
  /// All the open blocks.
  llvm::ArrayRef<Block *> rest() { return gather(Nodes.front()); }

private:
  struct Node {
    const Predicate *Pred;
    Node *Above;
    unsigned Depth;
    bool Tracks = true;
    llvm::SmallVector<Node *, 2> Children = {};
    llvm::SmallVector<Block *, 1> Blocks = {};
  };

  Node &track(const Predicate *P);
  bool tracksTerms(const Predicate *Or) const;
  void split(const Predicate *P);
  void branch(Node &Parent, const Variable &Condition, const Literal &Test,
              llvm::ArrayRef<const Predicate *> Outcomes);
  void unite(const Predicate *Or);

  Node &addNode(const Predicate *P, Node &Above);
  void forget(Node &N);
  llvm::SmallVectorImpl<Block *> &gather(Node &N);
  static Node *trackingAncestor(Node &N);

  FlowGraph &Graph;
  PredicatePool &Pool;
  std::deque<Node> Nodes;
  llvm::DenseMap<const Predicate *, Node *> Tracked;
  /// Whether each `or` evaluated so far held. It is never evaluated again,
  /// which keeps the code linear in the size of the predicates.
  llvm::DenseMap<const Predicate *, Variable *> Flags;
};

} // namespace lanewise::pssa

#endif

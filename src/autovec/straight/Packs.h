/// \file
/// Chooses which nodes become the lanes of one operation.
///
/// It starts from what is stored, and follows operands for as long as they are
/// alike, which takes no shuffle. Where they are not, it sorts all the nodes
/// that are wanted there into alike groups, and goes on from those. That finds
/// the transposition between the two passes of a transform, as it does a filter
/// whose results are stored several times.

#ifndef LANEWISE_AUTOVEC_STRAIGHT_PACKS_H
#define LANEWISE_AUTOVEC_STRAIGHT_PACKS_H

#include "autovec/straight/Graph.h"
#include "target/Target.h"
#include "llvm/ADT/MapVector.h"

namespace lanewise::autovec::straight {

/// A node for each lane, or null where any value will do.
using Tuple = llvm::SmallVector<const Node *, 8>;

/// Some operands, and for a sum the factor of each.
struct Terms {
  Tuple Lanes;
  llvm::SmallVector<int64_t, 8> Times = {};
};

/// Stores that lie side by side, and are made at once.
struct Run {
  llvm::ArrayRef<Effects::Store> Stores;
  Tuple Values;
  /// Empty if they are always made.
  Tuple Conditions;
  /// That of the last of them.
  unsigned Time;
};

struct Packs {
  struct Pack {
    /// They are a power of two, and the first is not null.
    Tuple Lanes;
    llvm::SmallVector<Terms, 2> In;
  };
  struct Home {
    const Pack *In;
    unsigned Lane;
  };

  /// The most lanes of any.
  unsigned Widest = 2;
  /// In the order of their times.
  std::vector<Run> Runs;
  std::deque<Pack> All;
  llvm::DenseMap<const Node *, Home> Homes;
  /// The combinations whose own terms are the lanes. A part may have only one.
  llvm::MapVector<const Node *, llvm::SmallVector<Terms, 0>> Totals;
  /// Whether another preferred width might have given other packs.
  bool HadChoice = false;
};

/// A group is split into more alike ones only if those have \p Preferred lanes.
Packs choosePacks(const Graph &Values, const FlatCode &Code,
                  const Places &Where, const Effects &Memory,
                  const Target &Machine, unsigned Preferred);

/// The node that is in every lane that matters, if there is one.
const Node *splatOf(llvm::ArrayRef<const Node *> Lanes);

} // namespace lanewise::autovec::straight

#endif

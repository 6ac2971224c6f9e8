/// \file
/// What a run of items costs, by the target's costs and a guess at how often
/// each item runs. Every guess leans towards leaving the code alone.

#ifndef LANEWISE_SUPERWORD_PACKCOST_H
#define LANEWISE_SUPERWORD_PACKCOST_H

#include "simd/Target.h"
#include "superword/PackDependences.h"

namespace lanewise::superword::pack {

struct Cost {
  double Total = 0;
  /// The branches and loops.
  unsigned Tests = 0;
};

/// What the items that packing removes would cost once LLVM is done with them.
Cost scalarCost(const DeadItems &Dead, const Group &Statements,
                const ListIndex &List, const simd::Target &Machine);

/// \p Items start from `true`. Infinite if the target cannot run them.
Cost vectorCost(const pssa::ItemList &Items, const simd::Target &Machine);

/// Whether the lanes of \p L, a loop of vector code, may leave it apart.
bool diverges(const pssa::Loop &L);

/// Whether \p L is of the kind that LLVM's loop vectorizer takes.
bool suitsLoopVectorizer(const pssa::Loop &L, const llvm::DataLayout &DL);

} // namespace lanewise::superword::pack

#endif

/// \file
/// What a group of statements costs, as it is and as vector code.

#ifndef LANEWISE_AUTOVEC_STATEMENTS_COST_H
#define LANEWISE_AUTOVEC_STATEMENTS_COST_H

#include "autovec/statements/Legality.h"
#include "target/Target.h"

namespace lanewise::autovec::pack {

struct ScalarCost {
  Cycles Total;
  /// The branches and loops.
  unsigned Tests = 0;
};

/// What the items that packing removes would cost once LLVM is done with them.
ScalarCost scalarCost(const DeadItems &Dead, const Group &Statements,
                      const ListIndex &List, const Target &Machine);

/// \p Items start from `true`.
Cycles vectorCost(const pssa::ItemList &Items, unsigned Lanes,
                  const Target &Machine);

/// Whether the lanes of \p L, a loop of vector code, may leave it apart.
bool diverges(const pssa::Loop &L);

/// Whether \p L is of the kind that LLVM's loop vectorizer takes.
bool suitsLoopVectorizer(const pssa::Loop &L, const llvm::DataLayout &DL);

} // namespace lanewise::autovec::pack

#endif

/// \file
/// Lines up the operands of alike nodes, where their order is free.

#ifndef LANEWISE_AUTOVEC_STRAIGHT_OPERANDS_H
#define LANEWISE_AUTOVEC_STRAIGHT_OPERANDS_H

#include "autovec/straight/Packs.h"

namespace lanewise::autovec::straight {

/// Reals do not, since their order may decide which NaN comes out.
bool commutes(const Node &Own);

/// The operands of a pack of \p Lanes, padded to \p Width. A sum that lacks a
/// term has one of its others there, with a factor of 0.
llvm::SmallVector<Terms, 2> operandsOf(llvm::ArrayRef<const Node *> Lanes,
                                       unsigned Width);

/// The terms of one combination, in alike parts of at most \p Widest lanes.
/// Where fewer than \p Fewest are alike, each is a part.
llvm::SmallVector<Terms, 0> termsOfTotal(const Node &Total, unsigned Fewest,
                                         unsigned Widest);

} // namespace lanewise::autovec::straight

#endif

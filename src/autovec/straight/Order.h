/// \file
/// Puts the lanes of each pack where their operands are. The order that is
/// stored would cost a butterfly two shuffles, and this costs one:
///
///     <a+b, c+d, a-b, c-d> = <a, c, a, c> + <b, d, b, d> * <1, 1, -1, -1>
///     <a+b, a-b, c+d, c-d> = <b, a, d, c> + <a, b, c, d> * <1, -1, 1, -1>
///
/// The shuffle that is left over is made once, or not at all ahead of a total.

#ifndef LANEWISE_AUTOVEC_STRAIGHT_ORDER_H
#define LANEWISE_AUTOVEC_STRAIGHT_ORDER_H

#include "autovec/straight/Packs.h"

namespace lanewise::autovec::straight {

void orderLanes(Packs &Chosen);

} // namespace lanewise::autovec::straight

#endif

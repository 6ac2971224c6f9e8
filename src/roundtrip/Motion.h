/// \file
/// Code motion. An item takes its predicate with it, so a move across any
/// amount of control flow is a splice in one list.

#ifndef LANEWISE_ROUNDTRIP_MOTION_H
#define LANEWISE_ROUNDTRIP_MOTION_H

#include "analysis/Footprint.h"

namespace lanewise::pssa {

/// The nearest item that stands in the way of a move.
struct Conflict {
  Item *With;
  Dependence Why;
};

/// Moves \p I to just before \p Earlier, an item before it in \p List, or else
/// says why not and changes nothing.
std::optional<Conflict> hoist(ItemList &List, Item &I, Item &Earlier,
                              Dependences &Query);

/// Moves \p I to just after \p Later, an item after it in \p List, or else says
/// why not and changes nothing.
std::optional<Conflict> sink(ItemList &List, Item &I, Item &Later,
                             Dependences &Query);

/// Makes legal moves at random in \p List and in its loops, to test the query
/// and whatever comes after it. Returns how many.
unsigned shuffle(ItemList &List, Dependences &Query, unsigned Seed);

} // namespace lanewise::pssa

#endif

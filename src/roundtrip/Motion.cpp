/// \file
/// A move is legal if the item may change places with each one that it passes.

#include "roundtrip/Motion.h"

#include <random>

using namespace llvm;

namespace lanewise::pssa {

std::optional<Conflict> hoist(ItemList &List, Item &I, Item &Earlier,
                              Dependences &Query) {
  Footprint Moved(I);
  for (Item &Passed :
       reverse(make_range(Earlier.getIterator(), I.getIterator())))
    if (Dependence Why = Query.between(Footprint(Passed), Moved);
        Why != Dependence::None)
      return Conflict{&Passed, Why};
  List.splice(Earlier.getIterator(), List, I.getIterator());
  return std::nullopt;
}

std::optional<Conflict> sink(ItemList &List, Item &I, Item &Later,
                             Dependences &Query) {
  Footprint Moved(I);
  auto End = std::next(Later.getIterator());
  for (Item &Passed : make_range(std::next(I.getIterator()), End))
    if (Dependence Why = Query.between(Moved, Footprint(Passed));
        Why != Dependence::None)
      return Conflict{&Passed, Why};
  List.splice(End, List, I.getIterator());
  return std::nullopt;
}

unsigned shuffle(ItemList &List, Dependences &Query, unsigned Seed) {
  constexpr unsigned MaxDistance = 32;
  std::mt19937 Random(Seed);
  unsigned Moves = 0;
  for (Item *I : to_vector(make_pointer_range(List))) {
    if (auto *L = dyn_cast<Loop>(I))
      Moves += shuffle(L->Items, Query, Random());

    bool Up = Random() % 2;
    auto Step = [&] {
      if (Up)
        return I != &List.front() &&
               !hoist(List, *I, *std::prev(I->getIterator()), Query);
      return I != &List.back() &&
             !sink(List, *I, *std::next(I->getIterator()), Query);
    };
    for (unsigned Left = Random() % MaxDistance; Left && Step(); --Left)
      ++Moves;
  }
  return Moves;
}

} // namespace lanewise::pssa

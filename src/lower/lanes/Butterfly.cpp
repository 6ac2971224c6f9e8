#include "lower/lanes/Butterfly.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

#include <map>

using namespace llvm;

namespace lanewise::lower {

namespace {

/// The vectors that \p Lanes come from, in order of first use.
std::vector<Value *> sourcesOf(const Recipe &Lanes) {
  SmallSetVector<Value *, 16> Sources;
  for (auto [Source, Lane] : Lanes)
    if (Source && Lane != LaneRef::Whole)
      Sources.insert(Source);
  return {Sources.begin(), Sources.end()};
}

/// Brings into one register the lanes that \p Group takes from two sources, if
/// they fit. In the order of their use, they make a transposition's stages
/// zips.
void mergePair(IRBuilderBase &B, ArrayRef<Recipe *> Group, Value *First,
               Value *Second, Type *Element) {
  size_t Width = Group.front()->size();
  Recipe Merged;
  SmallVector<std::pair<LaneRef *, int>, 16> Moves;
  for (Recipe *Lanes : Group)
    for (LaneRef &Ref : *Lanes) {
      if (Ref.Source != First && Ref.Source != Second)
        continue;
      auto Found = find(Merged, Ref);
      Moves.emplace_back(&Ref, Found - Merged.begin());
      if (Found == Merged.end())
        Merged.push_back(Ref);
      if (Merged.size() > Width)
        return;
    }
  Merged.resize(Width);
  Value *Register = assemble(B, Merged, Element);
  for (auto [Ref, Lane] : Moves)
    *Ref = {.Source = Register, .Lane = Lane};
}

/// Gives each half of \p Group half as many sources. They all have the same.
void addStages(IRBuilderBase &B, ArrayRef<Recipe *> Group, Type *Element) {
  std::vector<Value *> Sources = sourcesOf(*Group.front());
  if (Group.size() <= 2 || Sources.size() <= 2)
    return;
  size_t Pairs = Sources.size() / 2;
  for (ArrayRef<Recipe *> Half : {Group.take_front(Group.size() / 2),
                                  Group.drop_front(Group.size() / 2)}) {
    for (size_t Index : seq(Pairs))
      mergePair(B, Half, Sources[Index], Sources[Pairs + Index], Element);
    addStages(B, Half, Element);
  }
}

} // namespace

void shareShuffles(IRBuilderBase &B, MutableArrayRef<Recipe> Wanted,
                   Type *Element) {
  using Key = std::vector<Value *>;
  MapVector<Key, SmallVector<Recipe *>, std::map<Key, unsigned>> Groups;
  for (Recipe &Lanes : Wanted)
    if (Key Sources = sourcesOf(Lanes); Sources.size() > 2)
      Groups[Sources].push_back(&Lanes);
  for (ArrayRef<Recipe *> Group : make_second_range(Groups))
    addStages(B, Group, Element);
}

} // namespace lanewise::lower

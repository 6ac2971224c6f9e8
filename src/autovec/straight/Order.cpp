#include "autovec/straight/Order.h"

#include "autovec/straight/Operands.h"
#include "support/Sort.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::autovec::straight {

using Pack = Packs::Pack;

namespace {

/// The shuffles and the products that its operands take.
unsigned costOf(const Pack &Own, const Packs &Chosen) {
  unsigned Cost = 0;
  for (const auto &[Lanes, Times] : Own.In) {
    const Pack *From = Chosen.Homes.lookup(Lanes.front()).In;
    Cost += !all_equal(Times);
    Cost += !splatOf(Lanes) && (!From || From->Lanes != Lanes);
  }
  return Cost;
}

/// Gives each lane of a pack the place of one of its operands in another.
class Matcher {
public:
  Matcher(const Pack &Own, const Pack &Supplier, const Packs &Chosen);

  /// The pack in that order, with those operands as its \p Slot.
  std::optional<Pack> run(unsigned Slot);

private:
  struct Option {
    unsigned Place, Slot;
  };

  bool seat(unsigned Lane);

  const Pack &Own;
  SmallVector<SmallVector<Option, 2>> Options;
  /// For each place, the lane that has it and the slot that gave it.
  SmallVector<std::optional<std::pair<unsigned, unsigned>>> Seated;
  uint64_t Tried = 0;
};

Matcher::Matcher(const Pack &Own, const Pack &Supplier, const Packs &Chosen)
    : Own(Own), Options(Own.Lanes.size()), Seated(Own.Lanes.size()) {
  for (auto [Slot, Operand] : enumerate(Own.In))
    for (auto [Lane, Term] : enumerate(Operand.Lanes))
      if (Packs::Home At = Chosen.Homes.lookup(Term); At.In == &Supplier)
        Options[Lane].push_back({At.Lane, static_cast<unsigned>(Slot)});
  // The operand that stays in place may as well be the one that is multiplied.
  for (auto [Lane, Some] : enumerate(Options))
    sortBy(Some,
           [&](Option Next) { return Own.In[Next.Slot].Times[Lane] == 1; });
}

bool Matcher::seat(unsigned Lane) {
  for (bool Displaces : {false, true})
    for (auto [Place, Slot] : Options[Lane]) {
      auto &Holder = Seated[Place];
      if (Holder && (!Displaces || (Tried >> Place) & 1))
        continue;
      Tried |= uint64_t{1} << Place;
      if (!Holder || seat(Holder->first)) {
        Holder = {Lane, Slot};
        return true;
      }
    }
  return false;
}

std::optional<Pack> Matcher::run(unsigned Slot) {
  auto Lanes = to_vector(seq<unsigned>(Own.Lanes.size()));
  for (SmallVector<Option, 2> &Some : Options) {
    if (!commutes(*Own.Lanes.front()))
      erase_if(Some, [&](Option Next) { return Next.Slot != Slot; });
    if (Some.empty())
      return std::nullopt;
  }
  sortBy(Lanes, [&](unsigned Lane) {
    return Own.In[Options[Lane].front().Slot].Times[Lane] == 1;
  });
  for (unsigned Lane : Lanes)
    if (Tried = 0; !seat(Lane))
      return std::nullopt;
  Pack New = Own;
  for (auto [Place, Holder] : enumerate(Seated)) {
    auto [Lane, Given] = Holder.value();
    New.Lanes[Place] = Own.Lanes[Lane];
    for (auto [Index, To] : enumerate(New.In)) {
      const Terms &From = Own.In[Index == Slot    ? Given
                                 : Index == Given ? Slot
                                                  : Index];
      To.Lanes[Place] = From.Lanes[Lane];
      To.Times[Place] = From.Times[Lane];
    }
  }
  return New;
}

void reorder(Pack &Own, Packs &Chosen) {
  auto IsMovable = [&](const Terms &Operand) {
    return splatOf(Operand.Lanes) ||
           all_of(Operand.Lanes, [&](const Node *Lane) {
             return isa<Constant>(Lane->V) || Chosen.Homes.contains(Lane);
           });
  };
  if (!Own.Lanes.back() || Own.Lanes.front()->Is == Node::Kind::GuardedLoad ||
      !all_of(Own.In, IsMovable))
    return;
  std::optional<Pack> Best;
  for (auto [Slot, Operand] : enumerate(Own.In))
    if (const Pack *From = Chosen.Homes.lookup(Operand.Lanes.front()).In;
        From && From->Lanes.size() == Own.Lanes.size())
      if (std::optional<Pack> New = Matcher(Own, *From, Chosen).run(Slot);
          New && costOf(*New, Chosen) < costOf(Best ? *Best : Own, Chosen))
        Best = std::move(New);
  if (!Best)
    return;
  Own = std::move(*Best);
  for (auto [Lane, Member] : enumerate(Own.Lanes))
    Chosen.Homes[Member].Lane = Lane;
}

} // namespace

void orderLanes(Packs &Chosen) {
  for (Pack &Next : reverse(Chosen.All))
    reorder(Next, Chosen);
  for (auto &Parts : make_second_range(Chosen.Totals))
    for (Terms &Part : Parts) {
      const Pack *From = Chosen.Homes.lookup(Part.Lanes.front()).In;
      if (!From || !std::ranges::is_permutation(From->Lanes, Part.Lanes))
        continue;
      Part.Times = map_to_vector<8>(From->Lanes, [&](const Node *Lane) {
        return Part.Times[find(Part.Lanes, Lane) - Part.Lanes.begin()];
      });
      Part.Lanes = From->Lanes;
    }
}

} // namespace lanewise::autovec::straight

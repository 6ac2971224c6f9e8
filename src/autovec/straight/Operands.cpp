#include "autovec/straight/Operands.h"

#include "support/Sort.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::autovec::straight {

namespace {

struct Term {
  const Node *Of;
  int64_t Times;
};

SmallVector<Term, 4> termsOf(const Node &Own) {
  return map_to_vector<4>(seq(Own.In.size()), [&](size_t Index) {
    return Term{.Of = Own.In[Index],
                .Times = Own.Times.empty() ? 1 : Own.Times[Index]};
  });
}

/// How well \p Own would do in the same operand as \p Model.
unsigned fitOf(Term Own, Term Model) {
  auto Magnitude = [](Term T) { return AbsoluteValue(T.Times); };
  bool AreGiven =
      Own.Of->Is == Node::Kind::Given && Model.Of->Is == Node::Kind::Given;
  unsigned Fit = 8 * (Own.Of == Model.Of) + 4 * AreGiven +
                 4 * (Magnitude(Own) == Magnitude(Model)) +
                 (Own.Times == Model.Times);
  for (unsigned Depth : seq(3U))
    Fit += Own.Of->Likeness[Depth] == Model.Of->Likeness[Depth];
  return Fit;
}

/// For each of \p Model, the term of \p Own that goes with it. Those that fit
/// equally well keep their order.
SmallVector<Term, 4> lineUp(SmallVector<Term, 4> Own, ArrayRef<Term> Model) {
  SmallVector<Term, 4> Placed(Model.size(), {.Of = nullptr, .Times = 0});
  SmallVector<std::tuple<int, size_t, size_t>, 16> Pairs;
  for (auto [Slot, Wanted] : enumerate(Model))
    for (auto [Index, Next] : enumerate(Own))
      Pairs.emplace_back(-static_cast<int>(fitOf(Next, Wanted)), Slot, Index);
  sort(Pairs);
  const Node *Filler = Own.front().Of;
  for (auto [Fit, Slot, Index] : Pairs)
    if (!Placed[Slot].Of && Own[Index].Of)
      std::swap(Placed[Slot], Own[Index]);
  for (Term &Next : Placed)
    Next.Of = Filler = Next.Of ? Next.Of : Filler;
  return Placed;
}

} // namespace

bool commutes(const Node &Own) {
  return Own.Is == Node::Kind::Combination ||
         (Own.Is == Node::Kind::Operation && Own.In.size() == 2 &&
          cast<Instruction>(Own.V)->isCommutative() &&
          Own.In.front()->type()->isIntegerTy());
}

SmallVector<Terms, 2> operandsOf(ArrayRef<const Node *> Lanes, unsigned Width) {
  bool Commutes = commutes(*Lanes.front());
  auto Sorted = [&](const Node *Lane) {
    SmallVector<Term, 4> Own = termsOf(*Lane);
    if (Commutes)
      sortBy(Own, [](Term T) { return rankOf(T.Of); });
    return Own;
  };
  SmallVector<Term, 4> Model =
      Sorted(*max_element(Lanes, [](const Node *A, const Node *B) {
        return A->In.size() < B->In.size();
      }));
  SmallVector<Terms, 2> Operands(Model.size());
  for (const Node *Lane : Lanes)
    for (auto [To, Own] : zip_equal(
             Operands, Commutes ? lineUp(Sorted(Lane), Model) : Sorted(Lane))) {
      To.Lanes.push_back(Own.Of);
      To.Times.push_back(Own.Times);
    }
  // Padding must not trap.
  const auto *I = cast<Instruction>(Lanes.front()->V);
  bool Repeats = I->isIntDivRem() || isa<LoadInst>(I) ||
                 I->getType()->isFloatingPointTy() ||
                 Model.front().Of->type()->isFloatingPointTy();
  for (Terms &Next : Operands) {
    Next.Lanes.resize(Width, Repeats ? Next.Lanes.back() : nullptr);
    Next.Times.resize(Width, Next.Times.back());
  }
  return Operands;
}

SmallVector<Terms, 0> termsOfTotal(const Node &Total, unsigned Fewest,
                                   unsigned Widest) {
  SmallVector<Term, 4> All = termsOf(Total);
  sortBy(All, [](Term T) { return rankOf(T.Of); });
  SmallVector<Terms, 0> Parts;
  // Takes out those that agree in a key, if there are enough.
  auto Gather = [&](auto KeyOf) {
    MapVector<uint64_t, SmallVector<Term, 4>> Alike;
    for (Term Next : All)
      Alike[KeyOf(Next)].push_back(Next);
    All.clear();
    for (ArrayRef<Term> Rest : make_second_range(Alike)) {
      while (Rest.size() >= Fewest &&
             Rest.front().Of->Is != Node::Kind::Given) {
        Terms &Part = Parts.emplace_back();
        for (Term Next : Rest.take_front(Widest)) {
          Part.Lanes.push_back(Next.Of);
          Part.Times.push_back(Next.Times);
        }
        Rest = Rest.drop_front(Part.Lanes.size());
        Part.Lanes.resize(bit_ceil(Part.Lanes.size()));
        Part.Times.resize(Part.Lanes.size(), Part.Times.back());
      }
      append_range(All, Rest);
    }
    sortBy(All, [](Term T) { return rankOf(T.Of); });
  };
  Gather([](Term T) { return T.Of->Likeness[2] + T.Times; });
  Gather([](Term T) { return T.Of->Likeness[0]; });
  for (Term Next : All)
    Parts.push_back({.Lanes = {Next.Of}, .Times = {Next.Times}});
  return Parts;
}

} // namespace lanewise::autovec::straight

#include "target/aarch64/za/WidenZA.h"

#include "target/aarch64/AArch64.h"
#include "target/aarch64/za/Ownership.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::aarch64 {

ZAWidener::ZAWidener(Widener &Owner)
    : Owner(Owner), Obstacle(whyNotInZA(B.body().source())) {}

void ZAWidener::widenItem(pssa::Item &Next) {
  if (auto *L = dyn_cast<pssa::Loop>(&Next)) {
    widenAccumulating(*L);
  } else if (auto *Phi = dyn_cast<pssa::GatedPhi>(&Next)) {
    Owner.widenItem(Next);
    Rows.noteSource(Phi->Node, Next);
  } else if (auto &Op = cast<pssa::Operation>(Next); !widenUpdate(Op)) {
    Owner.widenItem(Next);
    if (Op.Inst->mayWriteToMemory())
      Rows.noteWrite();
  }
}

bool ZAWidener::widenBlock(pssa::Operation &Op) {
  if (runsPerLane(*Op.Inst) || isa<AllocaInst>(Op.Inst))
    return false;
  if (isa<StoreInst>(Op.Inst) && Rows.store(Op))
    return true;
  Rows.noteSource(Op.Inst, Op);
  return false;
}

/// Emits \p Op if it adds to a sum in ZA, and says so. If it adds an outer
/// product to any other sum, says why.
bool ZAWidener::widenUpdate(pssa::Operation &Op) {
  Instruction &I = *Op.Inst;
  auto Found = Placed.find(&I);
  if (Found == Placed.end()) {
    if (Refusals.contains(&I))
      Owner.Remarks.slow(I, "NotInZA",
                         "this outer product is not summed in ZA: " +
                             Refusals[&I]);
    return false;
  }
  const auto &[Step, Place] = Found->second;
  Owner.Remarks.passed(
      I, "InZA",
      formatv("summed this outer product of shape {0} in {1} {2} of ZA",
              Place.shape().str(), Place.count(),
              Place.count() == 1 ? "tile" : "tiles"));
  B.SetCurrentDebugLocation(I.getDebugLoc());
  auto [Guard, Active] = Owner.Current->of(Op.Pred);
  auto Scope = B.under(Guard);
  for (const OuterProduct &Term : Step.Terms)
    Place.accumulate(B, Term, Owner.Values[Term.Left].Value,
                     Owner.Values[Term.Right].Value, *Active, Step.Masked);
  return true;
}

std::optional<Tiles> ZAWidener::choosePlace(const Accumulator &Sum) {
  Type *Element = Sum.Carried.Node->getType();
  Shape Whole = Owner.Lanes[Sum.Carried.Node];
  std::string Reason = (Obstacle.empty() ? Sum.Obstacle : Obstacle).str();
  if (Reason.empty() && Element->isDoubleTy() &&
      !hasFeature(B.body().source(), "+sme-f64f64"))
    Reason = "double needs +sme-f64f64";
  if (Reason.empty()) {
    const Target &Machine = B.target();
    if (std::optional<Tiles> Place =
            Tiles::place(Whole, Element, Machine, Busy))
      return Place;
    Reason = Tiles::place(Whole, Element, Machine, 0)
                 ? "other sums have taken the tiles"
                 : formatv("shape {0} does not fit {1} tiles of {2}x{2}, at "
                           "a streaming length of {3} bits",
                           Whole.str(), Element->getScalarSizeInBits() / 8,
                           Machine.lanesOf(Element), Machine.registerBits())
                       .str();
  }
  // An inner loop may fare better, and has the last word.
  for (const Instruction *I : make_first_range(Sum.Updates))
    Refusals[I] = Reason;
  return std::nullopt;
}

void ZAWidener::initialize(const Tiles &Place, Value *Initial,
                           const pssa::Predicate *Where) {
  auto Evict = [&](function_ref<bool(const Tiles &)> Spared) {
    for (auto &[Old, Its] : make_early_inc_range(Rows.Held))
      if ((Its.occupied() & Place.occupied()) && !Spared(Its))
        Rows.Held.erase(Old);
  };
  // A row may be computed from what it replaces, but not from another row.
  Evict([&](const Tiles &Its) { return Its == Place; });
  auto Held = Rows.Held.find(Initial);
  if (auto *Known = dyn_cast<Constant>(Initial);
      Known && Known->isNullValue()) {
    auto Scope = B.under(Owner.Current->of(Where).Guard);
    Place.clear(B);
  } else if (Held == Rows.Held.end() || Held->second != Place) {
    Rows.fill(Place, Initial, Where);
  }
  Evict([](const Tiles &) { return false; });
}

void ZAWidener::widenAccumulating(pssa::Loop &L) {
  SaveAndRestore Released(Busy);
  SmallVector<std::pair<Value *, Tiles>, 2> Results;
  for (pssa::Mu Carried : SmallVector<pssa::Mu, 4>(L.Mus)) {
    if (popcount(Owner.Lanes[Carried.Node].dims()) != 2)
      continue;
    Accumulator Sum(L, Carried, Known);
    std::optional<Tiles> Place =
        Sum.Updates.empty() ? std::nullopt : choosePlace(Sum);
    if (!Place)
      continue;
    Busy |= Place->occupied();
    initialize(*Place, Carried.initial(), L.Pred);
    for (auto &[I, Step] : Sum.Updates)
      Placed.try_emplace(I, Step, *Place);
    for (Value *Out : Sum.removeFrom(L))
      Results.emplace_back(Out, *Place);
  }

  // An earlier iteration may have written to memory and to any free tile.
  Rows.Held.clear();
  Rows.noteWrite();
  Owner.widenItem(L);
  Rows.Held.clear();

  auto Scope = B.under(Owner.Current->of(L.Pred).Guard);
  for (auto &[Out, Place] : Results) {
    Owner.Values.define(Out, {Place.read(B)});
    Rows.Held.try_emplace(Out, Place);
  }
}

} // namespace lanewise::aarch64

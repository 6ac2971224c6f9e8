#include "simd/matrix/WidenZA.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

bool usesZA(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return Assembly->getConstraintString().contains("{za");
  if (isa<IntrinsicInst>(Call))
    return Call->getCalledFunction()->getName().starts_with(
               "llvm.aarch64.sme.") &&
           !Call->doesNotAccessMemory();
  return any_of(std::array{"aarch64_in_za", "aarch64_out_za",
                           "aarch64_inout_za", "aarch64_preserves_za"},
                [&](StringRef Sharing) { return Call->hasFnAttr(Sharing); });
}

StringRef obstacleOf(const Function &F) {
  if (!isStreaming(F) || !F.hasFnAttribute("aarch64_new_za"))
    return "the function is not both streaming and __arm_new(\"za\")";
  if (any_of(instructions(F), usesZA))
    return "the function has another use for ZA";
  return {};
}

} // namespace

ZAWidener::ZAWidener(pssa::Function &Body, const Shapes &Lanes,
                     const Target &Machine, Reporter Remarks)
    : Widener(Body, Lanes, Machine, std::move(Remarks)),
      HasZA(hasFeature(Body.source(), "+sme")),
      Obstacle(obstacleOf(Body.source())) {}

void ZAWidener::widenItem(pssa::Item &Next) {
  if (!HasZA) {
    Widener::widenItem(Next);
  } else if (auto *L = dyn_cast<pssa::Loop>(&Next)) {
    widenAccumulating(*L);
  } else if (auto *Phi = dyn_cast<pssa::GatedPhi>(&Next)) {
    Widener::widenItem(Next);
    Rows.noteSource(Phi->Node, Next);
  } else if (auto &Op = cast<pssa::Operation>(Next); !widenUpdate(Op)) {
    Widener::widenItem(Next);
    if (Op.Inst->mayWriteToMemory())
      Rows.noteWrite();
  }
}

void ZAWidener::widenBlock(pssa::Operation &Op, const Mask &Active) {
  if (HasZA && !runsPerLane(*Op.Inst) && !isa<AllocaInst>(Op.Inst)) {
    if (isa<StoreInst>(Op.Inst) && Rows.store(Op))
      return;
    Rows.noteSource(Op.Inst, Op);
  }
  Widener::widenBlock(Op, Active);
}

/// Emits \p Op if it adds to a sum in ZA, and says so. If it adds an outer
/// product to any other sum, says why.
bool ZAWidener::widenUpdate(pssa::Operation &Op) {
  Instruction &I = *Op.Inst;
  auto Found = Placed.find(&I);
  if (Found == Placed.end()) {
    if (Refusals.contains(&I))
      Remarks.slow(I, "NotInZA",
                   "this outer product is not summed in ZA: " + Refusals[&I]);
    return false;
  }
  const auto &[Step, Place] = Found->second;
  Remarks.passed(
      I, "InZA",
      formatv("summed this outer product of shape {0} in {1} {2} of ZA",
              Place.shape().str(), Place.count(),
              Place.count() == 1 ? "tile" : "tiles"));
  E.SetCurrentDebugLocation(I.getDebugLoc());
  auto [Guard, Active] = Current->of(Op.Pred);
  auto Scope = E.under(Guard);
  Place.accumulate(E, Step.Term, Values[Step.Term.Left].Value,
                   Values[Step.Term.Right].Value, *Active, Step.Masked);
  return true;
}

std::optional<Tiles> ZAWidener::choosePlace(const Accumulator &Sum) {
  Type *Element = Sum.Carried.Node->getType();
  Shape Whole = Lanes[Sum.Carried.Node];
  std::string Reason = (Obstacle.empty() ? Sum.Obstacle : Obstacle).str();
  if (Reason.empty() && Element->isDoubleTy() &&
      !hasFeature(E.body().source(), "+sme-f64f64"))
    Reason = "double needs +sme-f64f64";
  if (Reason.empty()) {
    const Target &Machine = E.target();
    if (std::optional<Tiles> Place =
            Tiles::place(Whole, Element, Machine, Busy))
      return Place;
    Reason = Tiles::place(Whole, Element, Machine, 0)
                 ? "other sums have taken the tiles"
                 : formatv("shape {0} does not fit {1} tiles of {2}x{2}, at "
                           "-msve-streaming-vector-bits={3}",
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
    auto Scope = E.under(Current->of(Where).Guard);
    Place.clear(E);
  } else if (Held == Rows.Held.end() || Held->second != Place) {
    Rows.fill(Place, Initial, Where);
  }
  Evict([](const Tiles &) { return false; });
}

void ZAWidener::widenAccumulating(pssa::Loop &L) {
  SaveAndRestore Released(Busy);
  SmallVector<std::pair<Value *, Tiles>, 2> Results;
  for (pssa::Mu Carried : SmallVector<pssa::Mu, 4>(L.Mus)) {
    if (popcount(Lanes[Carried.Node].dims()) != 2)
      continue;
    Accumulator Sum(L, Carried, Lanes);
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
  Widener::widenItem(L);
  Rows.Held.clear();

  auto Scope = E.under(Current->of(L.Pred).Guard);
  for (auto &[Out, Place] : Results) {
    Values.define(Out, {Place.read(E)});
    Rows.Held.try_emplace(Out, Place);
  }
}

} // namespace lanewise::simd

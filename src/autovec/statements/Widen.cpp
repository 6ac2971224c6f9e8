#include "autovec/statements/Widen.h"

#include "autovec/statements/Match.h"
#include "autovec/statements/SteadyMasks.h"
#include "block/shapes/Propagate.h"
#include "block/widen/Operations.h"
#include "block/widen/Widen.h"

using namespace llvm;

namespace lanewise::autovec::pack {

using namespace block;

namespace {

class TemplateWidener final : public Widener {
public:
  TemplateWidener(pssa::Function &Body, const Shapes &Lanes,
                  const Target &Machine, const Template &Rerolled)
      : Widener(Body, Lanes, Machine), Rerolled(Rerolled) {}

  Value *total(const Reduction &Chain, const Shape &Whole);

  void steadyMasks();

private:
  bool widenSpecial(Instruction &I, const Mask &Active) override;
  bool convertQuietly(CastInst &Convert, const Mask &Active);
  void noteDivergence(const pssa::Loop &Old, pssa::Loop &New,
                      const Block &Remaining) override {
    Divergent[&New] = {.Scalar = &Old, .Remaining = Remaining};
  }

  const Template &Rerolled;
  DenseMap<const pssa::Item *, DivergentLoop> Divergent;
};

/// Deletes what widening made in case it was wanted.
class Sweeper {
public:
  void run(pssa::ItemList &Items, Value *Result) {
    index(Items, nullptr);
    if (Result)
      need(Result);
    while (!Pending.empty())
      visit(*Pending.pop_back_val());
    sweep(Items);
  }

private:
  void index(pssa::ItemList &Items, pssa::Loop *Around);
  void need(Value *V);
  void visit(Instruction &I);
  void sweep(pssa::ItemList &Items);

  /// For a mu or an output, its loop.
  DenseMap<const Value *, pssa::Item *> Definitions;
  /// The loop around each item.
  DenseMap<const pssa::Item *, pssa::Item *> Holders;
  SmallPtrSet<const Value *, 32> Needed;
  SmallPtrSet<const pssa::Item *, 32> Kept;
  SmallVector<Instruction *> Pending;
  pssa::UseWalker Conditions;
};

} // namespace

/// A real that does not fit an integer would trap, if traps are enabled.
bool TemplateWidener::convertQuietly(CastInst &Convert, const Mask &Active) {
  Type *Real = Convert.getSrcTy();
  Shape Whole = Lanes[&Convert];
  if (Real->is16bitFPTy() || (Active.isAll() && has_single_bit(Whole.size())))
    return false;
  Block Quiet = quietReals(
      B, B.broadcast(Values[Convert.getOperand(0)].Value, Whole), Real, Active);
  Values.define(&Convert,
                {B.map(Quiet, Convert.getType(), [&](ArrayRef<Value *> Parts) {
                  return B.CreateCast(
                      Convert.getOpcode(), Parts[0],
                      Parts[0]->getType()->getWithNewType(Convert.getType()));
                })});
  return true;
}

bool TemplateWidener::widenSpecial(Instruction &I, const Mask &Active) {
  if (isa<FPToSIInst, FPToUIInst>(I))
    return convertQuietly(cast<CastInst>(I), Active);
  auto Found = Rerolled.Leaves.find(&I);
  if (Found == Rerolled.Leaves.end())
    return false;
  const Tuple &Scalars = Found->second;
  Type *Ty = I.getType();
  bool AreConstant = all_of(present(Scalars), IsaPred<Constant>);
  // A lane that lacks a real, or is padding, must hold a harmless one, or it
  // could trap.
  bool HasGaps =
      (Ty->isFloatTy() || Ty->isDoubleTy()) && !AreConstant &&
      (is_contained(Scalars, nullptr) || !has_single_bit(Scalars.size()));
  Widened Result;
  Result.Value = B.rearrange(Lanes[&I], Ty, [&](const Coord &At) {
    Value *Own = Scalars[At[0]];
    if (isa_and_present<UndefValue>(Own))
      Own = Constant::getNullValue(Ty);
    return LaneRef{
        .Source = Own || !(AreConstant || HasGaps) ? Own : firstOf(Scalars)};
  });
  if (HasGaps)
    Result.Value = quietReals(B, Result.Value, Ty, Mask());

  // Evenly spaced offsets are what makes an access contiguous.
  if (Ty->isIntegerTy(64) && all_of(present(Scalars), IsaPred<ConstantInt>)) {
    PerLane<std::optional<uint64_t>> Numbers;
    for (Value *V : Scalars)
      Numbers.push_back(V ? std::optional(cast<ConstantInt>(V)->getZExtValue())
                          : std::nullopt);
    if (std::optional<Line> Even = lineThrough(Numbers)) {
      Result.Form = Affine::dense(B.getInt64(Even->First), Lanes[&I],
                                  B.getInt64(Even->Stride), B);
      Result.Value = toBlock(B, *Result.Form, Lanes[&I], Ty);
    }
  }
  Values.define(&I, std::move(Result));
  return true;
}

Value *TemplateWidener::total(const Reduction &Chain, const Shape &Whole) {
  B.SetCurrentDebugLocation(Chain.Total->getDebugLoc());
  Block Terms = B.broadcast(Values[Rerolled.Terms].Value, Whole);
  SmallVector<Value *, 2> Parts = Chain.Scalars;
  append_range(Parts, B.scalarsOf(Chain.Ordered ? Terms
                                                : reduce(B, Terms, AllDims,
                                                         Chain.Operator)));
  Value *Total = Parts.front();
  for (Value *Part : drop_begin(Parts))
    Total = Chain.Operator.combine(B, Total, Part);
  return Total;
}

void TemplateWidener::steadyMasks() {
  pssa::ItemList Items;
  Items.swap(B.body().Items);
  while (!Items.empty()) {
    pssa::Item &Next = Items.front();
    Items.pop_front();
    auto Found = Divergent.find(&Next);
    if (Found != Divergent.end() &&
        cast<pssa::Loop>(Next).Continue->depth() == 1)
      emitSteadily(B, Values, cast<pssa::Loop>(Next), Found->second);
    else
      B.body().Items.push_back(Next);
  }
}

void Sweeper::index(pssa::ItemList &Items, pssa::Loop *Around) {
  for (pssa::Item &I : Items) {
    Holders[&I] = Around;
    for (Instruction *Result : resultsOf(I)) {
      Definitions[Result] = &I;
      if (Result->mayWriteToMemory())
        need(Result);
    }
    if (auto *L = dyn_cast<pssa::Loop>(&I)) {
      for (pssa::Mu Carried : L->Mus)
        Definitions[Carried.Node] = L;
      index(L->Items, L);
    }
  }
}

void Sweeper::need(Value *V) {
  if (Definitions.contains(V) && Needed.insert(V).second)
    Pending.push_back(cast<Instruction>(V));
}

void Sweeper::visit(Instruction &I) {
  auto Need = [&](Value *V) { need(V); };
  for_each(I.operand_values(), Need);
  for (pssa::Item *Holder = Definitions.at(&I);
       Holder && Kept.insert(Holder).second; Holder = Holders.lookup(Holder)) {
    if (auto *L = dyn_cast<pssa::Loop>(Holder)) {
      Conditions.walk(L->Pred, Need);
      Conditions.walk(L->Continue, Need);
    } else {
      Conditions.walk(*Holder, Need);
    }
  }
}

void Sweeper::sweep(pssa::ItemList &Items) {
  for (pssa::Item &I : make_early_inc_range(Items)) {
    if (!Kept.contains(&I)) {
      Items.remove(I);
    } else if (auto *L = dyn_cast<pssa::Loop>(&I)) {
      auto IsDead = [&](auto Part) { return !Needed.contains(Part.Node); };
      erase_if(L->Mus, IsDead);
      erase_if(L->Outputs, IsDead);
      sweep(L->Items);
    }
  }
}

void emitInto(pssa::ItemList &Items, pssa::Function &Body,
              function_ref<void()> Emit) {
  Body.Items.swap(Items);
  Emit();
  Body.Items.swap(Items);
  // LLVM's value tracking expects the block behind a phi to have an end.
  new UnreachableInst(Body.source().getContext(), &Body.source().back());
}

Value *widen(Template &Rerolled, const Group &Statements, pssa::Function &Body,
             const Target &Machine) {
  Shape Whole(Statements.Lanes);
  Value *Total = nullptr;
  emitInto(Rerolled.Items, Body, [&] {
    Propagated Facts;
    for (const Value *Leaf : Rerolled.Leaves.keys())
      Facts.Lanes.Of[Leaf] = Whole;
    Propagation(Body, Facts).settle();
    TemplateWidener Widener(Body, Facts.Lanes, Machine, Rerolled);
    Widener.run();
    Widener.steadyMasks();
    if (Statements.Chain)
      Total = Widener.total(*Statements.Chain, Whole);
  });
  Sweeper().run(Rerolled.Items, Total);
  return Total;
}

} // namespace lanewise::autovec::pack

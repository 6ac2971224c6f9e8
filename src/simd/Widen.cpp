#include "simd/Widen.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::simd {

using pssa::Predicate;

namespace {

/// Enough lanes to fill a register with the narrowest data in memory; wider
/// values then take several registers, which the back end splits well. Short
/// rows of narrow data do not count, as wide shuffles are split badly.
unsigned chooseWidth(const Function &F, const Shapes &Lanes,
                     const Target &Machine, ArrayRef<MemoryUse> Others) {
  SmallVector<MemoryUse> Uses(Others);
  for (const auto &[V, Whole] : Lanes.Of)
    if (isa<LoadInst, StoreInst>(V) && !Whole.isScalar() &&
        VectorType::isValidElementType(getLoadStoreType(V)))
      Uses.push_back({.Element = getLoadStoreType(V), .Whole = Whole});
  unsigned Fewest = 0;
  unsigned ForRows = 0;
  for (const auto &[Element, Whole] : Uses) {
    unsigned Fit = Machine.lanesOf(Element);
    Fewest = Fewest == 0 ? Fit : std::min(Fewest, Fit);
    ForRows = std::max(
        ForRows, std::min(Fit, bit_ceil(Whole[countr_zero(Whole.dims())])));
  }
  if (Fewest == 0)
    return Machine.lanesOf(Type::getFloatTy(F.getContext()));
  return std::max({2U, Fewest, ForRows});
}

/// The most tests on a way from \p Base to \p P.
unsigned testsBehind(const Predicate *P, const Predicate *Base,
                     DenseMap<const Predicate *, unsigned> &Known) {
  if (P == Base || P->isTrue())
    return 0;
  if (auto Found = Known.find(P); Found != Known.end())
    return Found->second;
  // A test that passes has got further than one that fails.
  unsigned Most = 0;
  if (P->kind() == Predicate::Kind::And)
    Most =
        testsBehind(P->parent(), Base, Known) + (P->literal().Negated ? 1 : 2);
  for (const Predicate *Term : P->terms())
    Most = std::max(Most, testsBehind(Term, Base, Known));
  Known[P] = Most;
  return Most;
}

/// The ways from \p Base to \p P that fail no test for which \p Ignored holds.
const Predicate *
withoutFailures(const Predicate *P, const Predicate *Base,
                function_ref<bool(Value *)> Ignored, pssa::PredicatePool &Pool,
                DenseMap<const Predicate *, const Predicate *> &Known) {
  if (P == Base || P->isTrue())
    return P;
  if (const Predicate *Found = Known.lookup(P))
    return Found;
  SmallVector<const Predicate *, 2> Ways;
  auto Follow = [&](const Predicate *Part) {
    Part = withoutFailures(Part, Base, Ignored, Pool, Known);
    if (!Part->isFalse())
      Ways.push_back(Part);
  };
  for_each(P->terms(), Follow);
  if (const pssa::Literal &Test = P->literal();
      P->kind() == Predicate::Kind::And &&
      !(Test.Negated && Ignored(Test.Condition))) {
    Follow(P->parent());
    for (const Predicate *&Way : Ways)
      Way = Pool.getAnd(Way, Test);
  }
  return Known[P] = Pool.getOr(Ways);
}

} // namespace

Widener::Widener(pssa::Function &Body, const Shapes &Lanes,
                 const Target &Machine, Reporter Remarks,
                 ArrayRef<MemoryUse> Others)
    : OwnEmitter(std::in_place, Body, Machine,
                 chooseWidth(Body.source(), Lanes, Machine, Others)),
      OwnRemarks(std::move(Remarks)), Lanes(Lanes), E(*OwnEmitter),
      Remarks(OwnRemarks), Operations(E, Lanes, Values, OwnRemarks) {}

Widener::Widener(Widener &Outer, const Shapes &Lanes)
    : Lanes(Lanes), E(Outer.E), Remarks(Outer.Remarks),
      Operations(E, Lanes, Values, Remarks) {}

void Widener::run() {
  pssa::ItemList Scalar;
  Scalar.splice(Scalar.end(), E.body().Items);
  Controls Top = controlsFor(Scalar, Mask());
  SaveAndRestore Scope(Current, &Top);
  widenList(Scalar);
  Values.redirectScalarUses();
  E.target().reserveRegisters(E.body().source());
}

Controls Widener::controlsFor(const pssa::ItemList &Items, const Mask &Root) {
  return {E, Values, Root,
          branchesOnMasks() ? costlyPredicates(Items, Lanes) : PredicateSet()};
}

void Widener::widenList(pssa::ItemList &Items) {
  while (!Items.empty()) {
    pssa::Item &Next = Items.front();
    Items.pop_front();
    widenItem(Next);
  }
}

void Widener::widenItem(pssa::Item &Next) {
  if (auto *Op = dyn_cast<pssa::Operation>(&Next))
    widenOperation(*Op);
  else if (auto *Phi = dyn_cast<pssa::GatedPhi>(&Next))
    widenPhi(*Phi);
  else
    widenLoop(cast<pssa::Loop>(Next));
}

void Widener::widenOperation(pssa::Operation &Op) {
  Instruction &I = *Op.Inst;
  E.SetCurrentDebugLocation(I.getDebugLoc());
  auto [Guard, Active] = Current->of(Op.Pred);
  auto Scope = E.under(Guard);
  // These promise something of one lane, which need not hold of the others.
  if (isa<AssumeInst, UnreachableInst>(I) &&
      (!Active->isAll() || !Lanes[&I].isScalar()))
    return;
  if (widenSpecial(I, *Active))
    return;
  if (!Lanes[&I].isScalar()) {
    widenBlock(Op, *Active);
    return;
  }

  bool Harmless = !I.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&I);
  if (Harmless && !Active->isNonEmpty())
    I.dropUBImplyingAttrsAndMetadata();
  auto Running = E.under(Harmless ? Guard : Current->whereAny(Op.Pred));
  E.append(Op);
}

void Widener::widenPhi(pssa::GatedPhi &Phi) {
  auto Scope = E.under(Current->of(Phi.Pred).Guard);
  SmallVector<Arm, 2> Arms = armsOf(Phi, E.body().Predicates);
  if (Arms.empty()) {
    Values.define(Phi.Node, {Phi.Node->getIncomingValue(0)});
    return;
  }
  const Mask *AtFork = Current->of(forkOf(Arms)).Active;
  auto IsBranch = [&](const Predicate *Gate) {
    return Current->of(Gate).Active == AtFork;
  };
  auto GuardOf = [&](const Predicate *Gate) { return Current->of(Gate).Guard; };

  Shape Whole = Lanes[Phi.Node];
  if (branchesOnMasks() && !Whole.isScalar())
    equateShortCircuit(Phi, Arms);
  if (Whole.isScalar() && all_of(Phi.Gates, IsBranch)) {
    transform(Phi.Gates, Phi.Gates.begin(), GuardOf);
    E.append(Phi);
  } else if (Arms.size() == 1) {
    // The arm may have been skipped, and the guard is branched on.
    Widened Only = Values[Arms.front().Value];
    if (Only.Form && Only.Form->Guard)
      Only.Form->Guard = E.CreateFreeze(Only.Form->Guard);
    Values.define(Phi.Node, std::move(Only));
  } else if (all_of(Arms, [&](const Arm &A) { return IsBranch(A.Gate); })) {
    Values.define(
        Phi.Node,
        mergeByBranch(
            map_to_vector(Arms, [](const Arm &A) { return A.Value; }),
            map_to_vector(Arms, [&](const Arm &A) { return GuardOf(A.Gate); }),
            Whole));
  } else {
    Values.define(Phi.Node, {mergeByMask(Phi, std::move(Arms))});
  }
}

/// Whether \p Phi varies by all that its gates test beyond \p Base, so that
/// each of its lanes takes exactly one arm.
bool Widener::isPerLane(const pssa::GatedPhi &Phi, ArrayRef<Arm> Arms,
                        const Predicate *Base) const {
  DimSet Tested = 0;
  for (const Arm &A : Arms)
    forEachCondition(A.Gate, Base, [&](Value *Condition) {
      Tested |= Lanes[Condition].dims();
    });
  return (Tested & ~Lanes[Phi.Node].dims()) == 0;
}

/// Clang makes a phi of the `a && b` that a loop tests. Testing a and then b
/// instead keeps a scalar a, such as a count of iterations, out of the mask.
void Widener::equateShortCircuit(const pssa::GatedPhi &Phi,
                                 ArrayRef<Arm> Arms) {
  if (Arms.size() != 2 || !Phi.Node->getType()->isIntegerTy(1) ||
      forkOf(Arms) != Phi.Pred)
    return;
  auto *Early = dyn_cast<ConstantInt>(Arms[0].Value);
  if (!Early || !isPerLane(Phi, Arms, Phi.Pred))
    return;
  pssa::PredicatePool &Pool = E.body().Predicates;
  bool Negated = Early->isOne();
  Current->equate(
      Pool.getAnd(Phi.Pred, {.Condition = Phi.Node, .Negated = Negated}),
      Pool.getAnd(Arms[1].Gate,
                  {.Condition = Arms[1].Value, .Negated = Negated}));
}

Widened Widener::mergeByBranch(ArrayRef<Value *> Incoming,
                               ArrayRef<const Predicate *> Gates,
                               const Shape &Whole) {
  SmallVector<Block, 2> Blocks;
  std::optional<Affine> Form = Values[Incoming.front()].Form;
  SmallVector<Value *, 2> Bases;
  for (auto [Original, Gate] : zip(Incoming, Gates)) {
    auto Scope = E.under(Gate);
    const Widened &In = Values[Original];
    Blocks.push_back(E.broadcast(In.Value, Whole));
    if (!Form || !In.Form || !In.Form->Rows.isScalar() ||
        In.Form->Strides != Form->Strides || In.Form->Guard != Form->Guard) {
      Form.reset();
      continue;
    }
    Bases.push_back(In.Form->Bases.front());
    Form->Signed &= In.Form->Signed;
    Form->Unsigned &= In.Form->Unsigned;
  }
  if (Form)
    Form->Bases = {E.createGatedPhi(Gates, Bases)};
  auto Merge = [&](ArrayRef<Value *> In) {
    return E.createGatedPhi(Gates, In);
  };
  return {.Value = E.map(Blocks, Blocks.front().Element, Merge), .Form = Form};
}

Block Widener::mergeByMask(const pssa::GatedPhi &Phi,
                           SmallVector<Arm, 2> Arms) {
  const Predicate *Fork = forkOf(Arms);
  DenseMap<const Predicate *, unsigned> Known;
  auto Priority = [&](const Arm &A) {
    return std::tuple(A.Value == Lanes.Preferred.lookup(Phi.Node),
                      testsBehind(A.Gate, Fork, Known), A.Gate->id());
  };
  sort(Arms,
       [&](const Arm &A, const Arm &B) { return Priority(A) < Priority(B); });

  // Lanes that failed a test which the phi does not vary by, such as those past
  // the end of a loop, stood by. They must not outvote the lanes that ran.
  Shape Whole = Lanes[Phi.Node];
  auto IsBeyond = [&](Value *Condition) {
    return (Lanes[Condition].dims() & ~Whole.dims()) != 0;
  };
  DenseMap<const Predicate *, const Predicate *> Running;
  for (Arm A : SmallVector<Arm, 2>(Arms)) {
    if (A.Value != Lanes.Preferred.lookup(Phi.Node))
      A.Gate =
          withoutFailures(A.Gate, Fork, IsBeyond, E.body().Predicates, Running);
    if (A.Gate->isFalse())
      continue;
    erase_if(Arms, [&](const Arm &Old) {
      return Old.Value == A.Value && Old.Gate == A.Gate;
    });
    Arms.push_back(A);
  }

  auto [ForkGuard, AtFork] = Current->of(Fork);
  auto Scope = E.under(ForkGuard);
  Block Result = E.broadcast(Values[Arms.front().Value].Value, Whole);
  for (const Arm &A : drop_begin(Arms)) {
    Block Chosen = Current->truth(A.Gate, Fork);
    if (broadcast(Chosen.shape(), Whole) != Whole) {
      // Whether any lane took the arm is a question about active lanes only.
      Control Gate = Current->of(A.Gate);
      Mask Taken =
          Gate.Guard == ForkGuard ? *Gate.Active : AtFork->where(E, Chosen);
      Chosen = Taken.fit(E, Whole).toBlock(E);
    }
    Result = E.select(Chosen, Values[A.Value].Value, Result);
  }
  return Result;
}

} // namespace lanewise::simd

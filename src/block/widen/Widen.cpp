#include "block/widen/Widen.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::block {

using pssa::Predicate;

namespace {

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
                 const Target &Machine, Reporter Remarks)
    : OwnBuilder(std::in_place, Body, Machine), OwnRemarks(std::move(Remarks)),
      Lanes(Lanes), B(*OwnBuilder), Remarks(OwnRemarks),
      Operations(B, Lanes, Values, OwnRemarks) {}

Widener::Widener(Widener &Outer, const Shapes &Lanes)
    : Lanes(Lanes), B(Outer.B), Remarks(Outer.Remarks),
      Operations(B, Lanes, Values, Remarks) {}

void Widener::run() {
  pssa::ItemList Scalar;
  Scalar.splice(Scalar.end(), B.body().Items);
  Controls Top = controlsFor(Scalar, Mask());
  SaveAndRestore Scope(Current, &Top);
  widenList(Scalar);
  Values.redirectScalarUses();
  B.target().reserveRegisters(B.body().source());
}

Controls Widener::controlsFor(const pssa::ItemList &Items, const Mask &Root,
                              const Predicate *Continue) {
  IdleBranches Skipped = findIdleBranches(
      Items, Lanes, B.target(),
      branchesFreely() ? Skipping::IfCostly : Skipping::IfSlowerThanScalars);
  for (const Predicate *P = Continue; P && !branchesFreely(); P = P->parent())
    Skipped.erase(P);
  return {B, Values, Root, std::move(Skipped)};
}

void Widener::widenList(pssa::ItemList &Items) {
  while (!Items.empty()) {
    pssa::Item &Next = Items.front();
    Items.pop_front();
    if (Matrix)
      Matrix->widenItem(Next);
    else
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
  B.SetCurrentDebugLocation(I.getDebugLoc());
  auto [Guard, Active] = Current->of(Op.Pred);
  auto Scope = B.under(Guard);
  // These promise something of one lane, which need not hold of the others.
  if (isa<AssumeInst, UnreachableInst>(I) &&
      (!Active->isAll() || !Lanes[&I].isScalar()))
    return;
  if (widenSpecial(I, *Active))
    return;
  if (!Lanes[&I].isScalar()) {
    if (!Matrix || !Matrix->widenBlock(Op))
      Operations.widen(I, *Active);
    return;
  }

  bool Harmless = !I.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&I);
  if (Harmless && !Active->isNonEmpty())
    I.dropUBImplyingAttrsAndMetadata();
  auto Running = B.under(Harmless ? Guard : Current->whereAny(Op.Pred));
  B.append(Op);
}

void Widener::widenPhi(pssa::GatedPhi &Phi) {
  auto Scope = B.under(Current->of(Phi.Pred).Guard);
  SmallVector<Arm, 2> Arms = armsOf(Phi, B.body().Predicates);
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
  if (branchesFreely() && !Whole.isScalar())
    equateShortCircuit(Phi, Arms);
  if (Whole.isScalar() && all_of(Phi.Gates, IsBranch)) {
    transform(Phi.Gates, Phi.Gates.begin(), GuardOf);
    B.append(Phi);
  } else if (Arms.size() == 1) {
    // The arm may have been skipped, and the guard is branched on.
    Widened Only = Values[Arms.front().Value];
    if (Only.Form && Only.Form->Guard)
      Only.Form->Guard = B.CreateFreeze(Only.Form->Guard);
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
  pssa::PredicatePool &Pool = B.body().Predicates;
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
    auto Scope = B.under(Gate);
    const Widened &In = Values[Original];
    Blocks.push_back(B.broadcast(In.Value, Whole));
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
    Form->Bases = {B.createGatedPhi(Gates, Bases)};
  auto Merge = [&](ArrayRef<Value *> In) {
    return B.createGatedPhi(Gates, In);
  };
  return {.Value = B.map(Blocks, Blocks.front().Element, Merge), .Form = Form};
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
          withoutFailures(A.Gate, Fork, IsBeyond, B.body().Predicates, Running);
    if (A.Gate->isFalse())
      continue;
    erase_if(Arms, [&](const Arm &Old) {
      return Old.Value == A.Value && Old.Gate == A.Gate;
    });
    Arms.push_back(A);
  }

  auto [ForkGuard, AtFork] = Current->of(Fork);
  auto Scope = B.under(ForkGuard);
  Block Result = B.broadcast(Values[Arms.front().Value].Value, Whole);
  for (const Arm &A : drop_begin(Arms)) {
    Block Chosen = Current->truth(A.Gate, Fork);
    if (broadcast(Chosen.shape(), Whole) != Whole) {
      // Whether any lane took the arm is a question about active lanes only.
      Control Gate = Current->of(A.Gate);
      Mask Taken =
          Gate.Guard == ForkGuard ? *Gate.Active : AtFork->where(B, Chosen);
      Chosen = Taken.fit(B, Whole).toBlock(B);
    }
    Result = B.select(Chosen, Values[A.Value].Value, Result);
  }
  return Result;
}

} // namespace lanewise::block

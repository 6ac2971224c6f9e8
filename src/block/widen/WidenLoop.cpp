/// \file
/// The part of the widener that deals with loops.

#include "block/widen/Widen.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::block {

using pssa::Predicate;

namespace {

const pssa::GatedPhi *findPhi(const pssa::Loop &Body, const Value *V) {
  if (isa<PHINode>(V))
    for (const pssa::Item &Next : Body.Items)
      if (const auto *Phi = dyn_cast<pssa::GatedPhi>(&Next);
          Phi && Phi->Node == V)
        return Phi;
  return nullptr;
}

bool isMuOf(const pssa::Loop &Body, const Value *V) {
  return any_of(Body.Mus, [&](pssa::Mu Carried) { return Carried.Node == V; });
}

/// Finds out whether a mu moves by the same amount in every lane, as in
/// `i += 32`, so that it keeps the strides of its initial value.
class StepAnalysis {
public:
  StepAnalysis(const pssa::Loop &Body, pssa::Mu Carried, const Shapes &Lanes,
               pssa::PredicatePool &Pool)
      : Body(Body), Carried(Carried), Lanes(Lanes), Pool(Pool) {}

  bool isUniform() { return follows(Carried.next()); }
  /// Whether no step may overflow as a signed number.
  bool isSigned() const { return NoSignedWrap; }

private:
  bool follows(Value *V);
  bool followsThrough(const pssa::GatedPhi &Phi);

  const pssa::Loop &Body;
  pssa::Mu Carried;
  const Shapes &Lanes;
  pssa::PredicatePool &Pool;
  SmallPtrSet<Value *, 8> Seen;
  bool NoSignedWrap = true;
};

bool StepAnalysis::followsThrough(const pssa::GatedPhi &Phi) {
  SmallVector<Arm, 2> Arms = armsOf(Phi, Pool);
  bool Uniform = !Arms.empty();
  for (const Arm &A : Arms) {
    forEachCondition(A.Gate, forkOf(Arms), [&](Value *Condition) {
      Uniform &= Lanes[Condition].isScalar();
    });
    Uniform = Uniform && follows(A.Value);
  }
  return Uniform;
}

bool StepAnalysis::follows(Value *V) {
  if (V == Carried.Node || !Seen.insert(V).second)
    return true;
  auto IsScalar = [&](Value *Operand) { return Lanes[Operand].isScalar(); };
  if (auto *Address = dyn_cast<GetElementPtrInst>(V))
    return !Address->getSourceElementType()->isScalableTy() &&
           all_of(Address->indices(),
                  [&](Value *Index) {
                    return IsScalar(Index) &&
                           (Index->getType()->isIntegerTy(32) ||
                            Index->getType()->isIntegerTy(64));
                  }) &&
           follows(Address->getPointerOperand());
  if (auto *Step = dyn_cast<BinaryOperator>(V)) {
    bool IsAdd = Step->getOpcode() == Instruction::Add;
    if (!IsAdd && Step->getOpcode() != Instruction::Sub)
      return false;
    NoSignedWrap &= Step->hasNoSignedWrap();
    bool Swapped = IsAdd && IsScalar(Step->getOperand(0));
    return IsScalar(Step->getOperand(!Swapped)) &&
           follows(Step->getOperand(Swapped));
  }
  const pssa::GatedPhi *Phi = findPhi(Body, V);
  return Phi && followsThrough(*Phi);
}

void setNext(const Block &Mus, const Block &Next) {
  for (auto [Mu, Part] : zip(Mus.Parts, Next.Parts))
    Builder::setNext(Mu, Part);
}

} // namespace

Block Widener::createMus(pssa::Loop &New, const Block &Initial) {
  return B.map(Initial, Initial.Element,
               [&](ArrayRef<Value *> In) { return B.createMu(New, In[0]); });
}

void Widener::createMu(const pssa::Loop &Old, pssa::Mu Carried,
                       pssa::Loop &New) {
  Shape Whole = Lanes[Carried.Node];
  if (Whole.isScalar()) {
    New.Mus.push_back(Carried);
    return;
  }
  const Widened &Initial = Values[Carried.initial()];
  Widened Result{createMus(New, B.broadcast(Initial.Value, Whole))};
  StepAnalysis Step(Old, Carried, Lanes, B.body().Predicates);
  if (Initial.Form && Initial.Form->Rows.isScalar() && Step.isUniform()) {
    Affine &Form = Result.Form.emplace(*Initial.Form);
    Form.Bases = {B.createMu(New, Form.Bases.front())};
    Form.Signed &=
        Step.isSigned() && Carried.Node->getType()->getScalarSizeInBits() <= 32;
    Form.Unsigned = false;
  }
  Values.define(Carried.Node, std::move(Result));
}

void Widener::closeMu(pssa::Mu Carried) {
  const Widened &Mu = Values[Carried.Node];
  if (Mu.Value.isScalar())
    return;
  const Widened &Next = Values[Carried.next()];
  setNext(Mu.Value, B.broadcast(Next.Value, Mu.Value.shape()));
  if (Mu.Form)
    Builder::setNext(Mu.Form->Bases.front(), Next.Form.value().Bases.front());
}

/// The arms of the phi that merges what the exits of \p Old give to \p Out, if
/// there is one and they can be held one by one.
SmallVector<Arm, 2> Widener::armsOfOutput(const pssa::Loop &Old,
                                          pssa::Output Out,
                                          const Shape &Divergence) {
  const pssa::GatedPhi *Phi = findPhi(Old, Out.inner());
  if (!Phi || !branchesFreely() || !Phi->Node->hasOneUse() ||
      (Divergence.dims() & ~Lanes[Out.Node].dims()) != 0)
    return {};
  SmallVector<Arm, 2> Arms = armsOf(*Phi, B.body().Predicates);
  if (!isPerLane(*Phi, Arms, B.body().Predicates.getTrue()))
    return {};
  return Arms;
}

/// What each lane had in the last iteration that it ran. An arm is copied under
/// its own guard, so an exit that is seldom reached costs nothing until then.
Block Widener::hold(pssa::Output Out, ArrayRef<Arm> Arms, pssa::Loop &New) {
  const Predicate *True = B.predicate();
  Arm Always{.Value = Out.inner(), .Gate = True};
  if (Arms.empty() || !all_of(Arms, [&](const Arm &A) {
        return Current->isPlain(A.Gate, True);
      }))
    Arms = Always;

  Shape Whole = Lanes[Out.Node];
  Block Mus =
      createMus(New, B.broadcast(PoisonValue::get(Out.Node->getType()), Whole));
  Block Held = Mus;
  // One arm that is copied in each iteration may go to all lanes, if it goes
  // first: those that do not leave by it get another value later.
  SmallVector<Arm, 2> Sorted(Arms);
  auto *Unguarded = find_if(
      Sorted, [&](const Arm &A) { return Current->of(A.Gate).Guard == True; });
  if (Unguarded != Sorted.end()) {
    Unguarded->Gate = True;
    std::rotate(Sorted.begin(), Unguarded, Unguarded + 1);
  }
  for (const Arm &A : Sorted) {
    auto [Guard, Active] = Current->of(A.Gate);
    Block Updated;
    {
      auto Scope = B.under(Guard);
      Updated = B.select(Active->fit(B, Whole).toBlock(B),
                         Values[A.Value].Value, Held);
    }
    Held = Current->merge(Guard, Updated, Held);
  }
  setNext(Mus, Held);
  return Held;
}

void Widener::createOutput(pssa::Output Out, pssa::Loop &New,
                           const Widened &Last) {
  auto Export = [&](Value *Inner) -> Value * {
    return !Inner || isa<Constant>(Inner) ? Inner : B.createOutput(New, Inner);
  };
  Widened Result{.Value =
                     B.map(Last.Value, Last.Value.Element,
                           [&](ArrayRef<Value *> In) { return Export(In[0]); }),
                 .Form = Last.Form};
  if (std::optional<Affine> &Form = Result.Form) {
    transform(Form->Bases, Form->Bases.begin(), Export);
    transform(Form->Strides, Form->Strides.begin(), Export);
    Form->Guard = Export(Form->Guard);
  }
  Values.define(Out.Node, std::move(Result));
}

void Widener::widenLoop(pssa::Loop &Old) {
  const Predicate *True = B.body().Predicates.getTrue();
  auto Scope = B.under(Current->whereAny(Old.Pred));
  Mask Running = Current->of(Old.Pred).Active->nonEmpty();
  auto &New = B.body().create<pssa::Loop>(B.predicate());
  New.Metadata = Old.Metadata;
  for (pssa::Mu Carried : Old.Mus)
    createMu(Old, Carried, New);

  // If lanes can leave apart, a mu tracks those that remain.
  Shape Divergence;
  forEachCondition(Old.Continue, True, [&](Value *Condition) {
    Divergence = Divergence | Lanes[Condition];
  });
  std::optional<Block> Remaining;
  if (!Divergence.isScalar()) {
    Remaining = createMus(
        New, B.broadcast(Running.toBlock(B), Running.shape() | Divergence));
    Running = Mask().where(B, *Remaining).nonEmpty();
    noteDivergence(Old, New, *Remaining);
  }

  auto Arms = map_to_vector(Old.Outputs, [&](pssa::Output Out) {
    return armsOfOutput(Old, Out, Divergence);
  });
  B.createLoop(New, [&] {
    Controls Inside = controlsFor(Old.Items, Running, Old.Continue);
    SaveAndRestore Entered(Current, &Inside);
    // Holding a mu first leaves nothing between the body and the test after it.
    auto Export = [&](bool Early) {
      for (auto [Out, Own] : zip(Old.Outputs, Arms))
        if (Early ==
            (Remaining && branchesFreely() && isMuOf(Old, Out.inner())))
          createOutput(Out, New,
                       Remaining ? Widened{hold(Out, Own, New)}
                                 : Values[Out.inner()]);
    };
    Export(/*Early=*/true);
    widenList(Old.Items);
    for (pssa::Mu Carried : Old.Mus)
      closeMu(Carried);
    Export(/*Early=*/false);

    if (!Remaining)
      return Inside.of(Old.Continue).Guard;
    Control Next = branchesFreely() ? Inside.of(Old.Continue)
                                    : Inside.flattened(Old.Continue);
    auto Staying = B.under(Next.Guard);
    setNext(*Remaining,
            B.broadcast(Next.Active->toBlock(B), Remaining->shape()));
    return Inside.whereAny(Next);
  });
}

} // namespace lanewise::block

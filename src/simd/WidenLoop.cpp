/// \file
/// The part of the widener that deals with loops.

#include "simd/Widen.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::simd {

using pssa::Predicate;

namespace {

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
  if (isa<PHINode>(V))
    for (const pssa::Item &Next : Body.Items)
      if (const auto *Phi = dyn_cast<pssa::GatedPhi>(&Next);
          Phi && Phi->Node == V)
        return followsThrough(*Phi);
  return false;
}

void setNext(const Block &Mus, const Block &Next) {
  for (auto [Mu, Register] : zip(Mus.Registers, Next.Registers))
    Emitter::setNext(Mu, Register);
}

} // namespace

Block Widener::createMus(pssa::Loop &New, const Block &Initial) {
  return E.map(Initial, Initial.Element,
               [&](ArrayRef<Value *> In) { return E.createMu(New, In[0]); });
}

void Widener::createMu(const pssa::Loop &Old, pssa::Mu Carried,
                       pssa::Loop &New) {
  Shape Whole = Lanes[Carried.Node];
  if (Whole.isScalar()) {
    New.Mus.push_back(Carried);
    return;
  }
  const Widened &Initial = Values[Carried.initial()];
  Widened Result{createMus(New, E.broadcast(Initial.Value, Whole))};
  StepAnalysis Step(Old, Carried, Lanes, E.body().Predicates);
  if (Initial.Form && Initial.Form->Rows.isScalar() && Step.isUniform()) {
    Affine &Form = Result.Form.emplace(*Initial.Form);
    Form.Bases = {E.createMu(New, Form.Bases.front())};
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
  setNext(Mu.Value, E.broadcast(Next.Value, Mu.Value.shape()));
  if (Mu.Form)
    Emitter::setNext(Mu.Form->Bases.front(), Next.Form.value().Bases.front());
}

void Widener::createOutput(pssa::Output Out, pssa::Loop &New,
                           const Widened &Last) {
  auto Export = [&](Value *Inner) -> Value * {
    return !Inner || isa<Constant>(Inner) ? Inner : E.createOutput(New, Inner);
  };
  Widened Result{.Value =
                     E.map(Last.Value, Last.Value.Element,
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
  const Predicate *True = E.body().Predicates.getTrue();
  auto Scope = E.under(Current->whereAny(Old.Pred));
  Mask Running = Current->of(Old.Pred).Active->nonEmpty();
  auto &New = E.body().create<pssa::Loop>(E.predicate());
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
        New, E.broadcast(Running.toBlock(E), Running.shape() | Divergence));
    Running = Mask().where(E, *Remaining).nonEmpty();
    noteDivergence(Old, New, *Remaining);
  }

  E.createLoop(New, [&] {
    Controls Inside(E, Values, Running);
    SaveAndRestore Entered(Current, &Inside);
    widenList(Old.Items);
    for (pssa::Mu Carried : Old.Mus)
      closeMu(Carried);

    for (pssa::Output Out : Old.Outputs) {
      Widened Last = Values[Out.inner()];
      if (Remaining) {
        // A lane keeps what it had in the last iteration that it ran.
        Shape Whole = Lanes[Out.Node];
        Block Held = createMus(
            New, E.broadcast(PoisonValue::get(Out.Node->getType()), Whole));
        Last = {E.select(Running.fit(E, Whole).toBlock(E), Last.Value, Held)};
        setNext(Held, Last.Value);
      }
      createOutput(Out, New, Last);
    }

    if (!Remaining)
      return Inside.of(Old.Continue).Guard;
    Block Next = E.logicalAnd(*Remaining, Inside.truth(Old.Continue, True));
    setNext(*Remaining, Next);
    return E.where(Mask().where(E, Next).any(E));
  });
}

} // namespace lanewise::simd

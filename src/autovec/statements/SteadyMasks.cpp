#include "autovec/statements/SteadyMasks.h"

#include "autovec/LoopID.h"
#include "autovec/statements/List.h"
#include "block/build/CrossLane.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::autovec::pack {

using namespace PatternMatch;
using namespace block;
using pssa::Predicate;

namespace {

class Nester {
public:
  Nester(Builder &B, ValueTable &Values, pssa::Loop &Inner,
         const DivergentLoop &From)
      : B(B), Values(Values), Inner(Inner), Scalar(*From.Scalar),
        Remaining(From.Remaining), Active(Mask().where(B, Remaining)) {
    for (pssa::Mu Carried : Inner.Mus)
      Defined.insert(Carried.Node);
    for (const pssa::Item &I : Inner.Items)
      Defined.insert_range(resultsOf(I));
  }

  void run();

private:
  Value *nearestLimit(const pssa::Literal &Test);
  const Predicate *allGoOn(const Predicate *P);
  bool followsMask(pssa::Mu Carried) const;
  void connect(pssa::Loop &Outer);
  Value *exported(Value *V) {
    return Defined.contains(V) ? B.createOutput(Inner, V) : V;
  }

  Builder &B;
  ValueTable &Values;
  pssa::Loop &Inner;
  const pssa::Loop &Scalar;
  const Block &Remaining;
  Mask Active;
  /// The values of the inner loop.
  SmallPtrSet<const Value *, 32> Defined;
  DenseMap<const Predicate *, Value *> Limits;
};

} // namespace

/// If \p Test holds while a shared counter is below a limit of each lane's own,
/// the least limit of the remaining lanes.
Value *Nester::nearestLimit(const pssa::Literal &Test) {
  auto *Compare = dyn_cast<ICmpInst>(Test.Condition);
  if (!Compare || !Test.Cases.empty())
    return nullptr;
  CmpInst::Predicate Holds =
      Test.Negated ? Compare->getInversePredicate() : Compare->getPredicate();
  Value *Counter = Compare->getOperand(0);
  Value *Limit = Compare->getOperand(1);
  Type *Ty = Limit->getType();
  if ((Holds != CmpInst::ICMP_NE && Holds != CmpInst::ICMP_SLT) ||
      !Ty->isIntegerTy() || !Values[Counter].Value.isScalar() ||
      Values[Limit].Value.isScalar() ||
      any_of(Values[Limit].Value.Parts,
             [&](const Value *V) { return Defined.contains(V); }) ||
      static_cast<int64_t>(unwound(Counter, Scalar, B.dataLayout()).Step) <= 0)
    return nullptr;

  // Narrow lanes are quicker to compare.
  bool Signed = !isa<ZExtInst>(Limit);
  if (isa<ZExtInst, SExtInst>(Limit))
    Limit = cast<CastInst>(Limit)->getOperand(0);
  Combiner Least{.Reduction = Signed ? Intrinsic::vector_reduce_smin
                                     : Intrinsic::vector_reduce_umin};
  // The limit of a lane that leaves by another exit first may be poison.
  Block Own = Active.blend(B, B.freeze(Values[Limit].Value),
                           Least.neutral(Limit->getType()));
  return B.CreateIntCast(reduce(B, Own, AllDims, Least).scalar(), Ty, Signed);
}

/// Holds only if \p P does in all the remaining lanes. To fail where it need
/// not is harmless: the outer loop then goes round with the same mask.
const Predicate *Nester::allGoOn(const Predicate *P) {
  if (P->isTrue())
    return P;
  auto NoneOf = [&](const Block &Leaves) {
    return B.where(Active.where(B, Leaves).any(B), /*Negated=*/true);
  };
  if (P->kind() == Predicate::Kind::Or || !P->literal().Cases.empty())
    return NoneOf(B.map(Remaining, B.getInt1Ty(), [&](ArrayRef<Value *> In) {
      return B.CreateNot(cast<PHINode>(In[0])->getIncomingValue(1));
    }));

  auto Scope = B.under(allGoOn(P->parent()));
  const pssa::Literal &Test = P->literal();
  if (Value *Limit = Limits.lookup(P))
    return B.where(B.CreateICmpSLT(
        Values[cast<ICmpInst>(Test.Condition)->getOperand(0)].Value.scalar(),
        Limit));
  const Block &Condition = Values[Test.Condition].Value;
  if (Condition.isScalar())
    return B.where(Condition.scalar(), Test.Negated);
  return NoneOf(Test.Negated
                    ? Condition
                    : B.binary(Instruction::Xor, Condition, B.getTrue()));
}

/// Whether a mu is the mask, or holds an output of the lanes that have left.
bool Nester::followsMask(pssa::Mu Carried) const {
  Value *Running = nullptr;
  return is_contained(Remaining.Parts, Carried.Node) ||
         (Carried.Node->hasOneUse() &&
          match(Carried.next(), m_Select(m_Value(Running), m_Value(),
                                         m_Specific(Carried.Node))) &&
          is_contained(Remaining.Parts, Running));
}

/// Moves the mus that follow the mask to \p Outer, and carries the rest round
/// it.
void Nester::connect(pssa::Loop &Outer) {
  for (pssa::Mu Carried : std::exchange(Inner.Mus, {}))
    (followsMask(Carried) ? Outer : Inner).Mus.push_back(Carried);
  for (pssa::Mu Carried : Outer.Mus)
    Defined.erase(Carried.Node);
  for (pssa::Mu Carried : Outer.Mus)
    Builder::setNext(Carried.Node, exported(Carried.next()));
  for (pssa::Mu Carried : Inner.Mus) {
    PHINode *Resumed = B.createMu(Outer, Carried.initial());
    Builder::setNext(Resumed, exported(Carried.next()));
    Carried.Node->setIncomingValue(0, Resumed);
  }
  for (pssa::Output Out : Outer.Outputs)
    Out.Node->setIncomingValue(0, exported(Out.inner()));
}

void Nester::run() {
  auto Scope = B.under(Inner.Pred);
  auto &Outer = B.body().create<pssa::Loop>(Inner.Pred);
  Outer.Metadata = makeSettledLoopID(B.getContext());
  Outer.Outputs = std::exchange(Inner.Outputs, {});
  Value *AnyRemain = Inner.Continue->literal().Condition;
  B.createLoop(Outer, [&] {
    for (const Predicate *P = Scalar.Continue;
         P->kind() == Predicate::Kind::And; P = P->parent())
      Limits[P] = nearestLimit(P->literal());
    B.createLoop(Inner, [&] { return allGoOn(Scalar.Continue); });
    connect(Outer);
    return B.where(exported(AnyRemain));
  });
}

void emitSteadily(Builder &B, ValueTable &Values, pssa::Loop &Widened,
                  const DivergentLoop &From) {
  Nester(B, Values, Widened, From).run();
}

} // namespace lanewise::autovec::pack

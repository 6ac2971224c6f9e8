#include "autovec/statements/Cost.h"

#include "analysis/Instructions.h"
#include "block/cost/Estimator.h"
#include "block/ir/Math.h"
#include "block/ir/Op.h"
#include "lower/Probe.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::autovec::pack {

namespace {

/// No check leaves short runs of these loops to scalar code, so they are not
/// taken to be as long as others.
constexpr double AssumedTrips = 48;
/// How much longer than the average the slowest of some loops runs.
constexpr double SlowestLane = 1.25;

/// How many times faster LLVM may make \p L by itself.
double loopVectorizerGain(const pssa::Loop &L, const Target &Machine) {
  if (L.Mus.empty())
    return 1;
  const DataLayout &DL = L.Mus.front().Node->getDataLayout();
  if (!suitsLoopVectorizer(L, DL))
    return 1;
  double Gain = 1;
  for (const pssa::Footprint Effects(L);
       const pssa::Footprint::Access &A : Effects.accesses()) {
    Type *Element = getLoadStoreType(A.By);
    auto Step = static_cast<int64_t>(
        unwound(const_cast<Value *>(A.Where.Ptr), L, DL).Step);
    if (Step == 0)
      continue;
    bool IsDense = AbsoluteValue(Step) == DL.getTypeAllocSize(Element);
    // It loads strided data by whole registers, but stores it lane by lane.
    double Strided = Effects.writes() ? 1.5 : 3;
    Gain = std::max(Gain, IsDense ? Machine.lanesOf(Element) : Strided);
  }
  return Gain;
}

/// The one loop in \p L, if \p L only drops finished lanes from it.
const pssa::Loop *steadyLoopIn(const pssa::Loop &L) {
  const auto *Inner =
      L.Items.empty() ? nullptr : dyn_cast<pssa::Loop>(&L.Items.back());
  return Inner && diverges(L) && !diverges(*Inner) ? Inner : nullptr;
}

class ScalarEstimator final : public block::Estimator {
public:
  ScalarEstimator(const Target &Machine, const DeadItems &Dead,
                  const ListIndex &List)
      : Estimator(Machine), Dead(Dead), List(List) {}

private:
  Expectation expect(const pssa::Loop &L) const override {
    bool Searches = L.Continue->depth() > 1;
    return {.Run = {.Count = AssumedTrips,
                    .When = Searches ? Trips::Known::OnExit
                                     : Trips::Known::OnEntry},
            .Gain = loopVectorizerGain(L, Machine)};
  }
  /// A branch goes only if its condition does.
  bool owns(const Value *Condition) const override {
    const Place *At = List.find(Condition);
    return At && Dead.contains(At->Position);
  }

  const DeadItems &Dead;
  const ListIndex &List;
};

class VectorEstimator final : public block::Estimator {
public:
  VectorEstimator(const Target &Machine, const pssa::ItemList &Items,
                  unsigned Lanes)
      : Estimator(Machine), Lanes(Lanes) {
    for (const pssa::Item &I : Items)
      if (const auto *L = dyn_cast<pssa::Loop>(&I))
        Steady.insert(steadyLoopIn(*L));
  }

private:
  Expectation expect(const pssa::Loop &L) const override {
    // The steady loop starts again when a lane leaves, or several do together.
    double Starts = (Lanes + 1) / 2.0;
    if (steadyLoopIn(L))
      return {.Run = {.Count = Starts, .When = Trips::Known::Always}};
    if (Steady.contains(&L))
      return {.Run = {.Count = SlowestLane * AssumedTrips / Starts}};
    return {.Run = {.Count = AssumedTrips * (diverges(L) ? SlowestLane : 1)}};
  }

  block::Usage usageOf(const Instruction &I) const override {
    block::Usage Total;
    if (std::optional<unsigned> Units = block::vectorMathCost(I))
      Total.add(block::Usage::Unit::Vectors,
                *Units * Machine.costs()[Cost::Multiply]);
    else if (block::Op::of(&I))
      lower::probe(I, Machine, [&](const Instruction &Part) {
        Total.add(block::usageOf(Part, Machine));
      });
    else
      return block::usageOf(I, Machine);
    return Total;
  }

  unsigned Lanes;
  SmallPtrSet<const pssa::Loop *, 2> Steady;
};

} // namespace

ScalarCost scalarCost(const DeadItems &Dead, const Group &Statements,
                      const ListIndex &List, const Target &Machine) {
  ScalarEstimator Model(Machine, Dead, List);
  Cycles Total =
      Model.cyclesOf(map_to_vector(reverse(Dead),
                                   [&](unsigned At) -> const pssa::Item * {
                                     return &List[At];
                                   }),
                     Statements.Guard);
  return {.Total = Total, .Tests = Model.Tests};
}

Cycles vectorCost(const pssa::ItemList &Items, unsigned Lanes,
                  const Target &Machine) {
  return VectorEstimator(Machine, Items, Lanes).cyclesOf(Items);
}

bool diverges(const pssa::Loop &L) {
  return any_of(L.Mus, [](pssa::Mu Carried) {
    const Type *Ty = Carried.Node->getType();
    return Ty->isVectorTy() && Ty->isIntOrIntVectorTy(1);
  });
}

/// Whether a value carried round a loop could be an induction or a reduction.
static bool mayBeReassociated(pssa::Mu Carried) {
  if (!Carried.Node->getType()->isFloatingPointTy())
    return true;
  return any_of(Carried.Node->users(), [](const User *U) {
    return isa<FPMathOperator>(U) && cast<Instruction>(U)->hasAllowReassoc();
  });
}

bool suitsLoopVectorizer(const pssa::Loop &L, const DataLayout &DL) {
  const pssa::Literal &Test = L.Continue->literal();
  const auto *Compare = dyn_cast_if_present<ICmpInst>(Test.Condition);
  if (L.Continue->depth() != 1 || !Compare ||
      Compare->getOperand(0)->getType()->getScalarSizeInBits() > 64 ||
      !all_of(L.Mus, mayBeReassociated))
    return false;
  // A counter of any width; a narrow one may wrap.
  bool IsCounted = any_of(Compare->operands(), [&](Value *Operand) {
    return unwound(Operand, L, DL).Step != 0 ||
           any_of(L.Mus, [&](pssa::Mu Carried) {
             const auto *Next = dyn_cast<BinaryOperator>(Carried.next());
             return (Operand == Next || Operand == Carried.Node) && Next &&
                    Next->getOpcode() == Instruction::Add &&
                    Next->getOperand(0) == Carried.Node;
           });
  });
  return IsCounted && all_of(L.Items, [](const pssa::Item &I) {
           const auto *Op = dyn_cast<pssa::Operation>(&I);
           return Op ? !Op->Inst->mayReadOrWriteMemory() ||
                           isa<LoadInst, StoreInst>(Op->Inst) ||
                           isHint(*Op->Inst)
                     : isa<pssa::GatedPhi>(I);
         });
}

} // namespace lanewise::autovec::pack

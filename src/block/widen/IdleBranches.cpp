#include "block/widen/IdleBranches.h"

#include "analysis/Profile.h"
#include "block/ir/Math.h"
#include "block/widen/Operations.h"
#include "pssa/Items.h"

#include <cmath>

using namespace llvm;

namespace lanewise::block {

namespace {

/// Work is counted in simple operations on a register of floats.
constexpr double BranchWork = 16;
constexpr double AccessWork = 4;

double workOf(const pssa::Item &Next, const Shapes &Lanes,
              const Target &Machine) {
  if (isa<pssa::Loop>(Next))
    return INFINITY;
  const auto *Op = dyn_cast<pssa::Operation>(&Next);
  if (!Op || all_of(Op->Inst->operand_values(),
                    [&](const Value *In) { return Lanes[In].isScalar(); }))
    return 0;
  const Instruction &I = *Op->Inst;
  // What a client marks with no callee is a single operation.
  if (const auto *Call = dyn_cast<CallInst>(&I);
      Call && isa<PoisonValue>(Call->getCalledOperand()))
    return AccessWork;
  if (runsPerLane(I) || (I.isIntDivRem() && isSlowArithmetic(I)))
    return INFINITY;
  if (isSlowArithmetic(I))
    return BranchWork;
  if (std::optional<unsigned> Units = vectorMathCost(I))
    return *Units;
  if (!isa<LoadInst, StoreInst>(I))
    // Addresses mostly end up as scalars, and casts as part of their users.
    return isa<GetElementPtrInst, CastInst>(I) ? 0 : 1;
  Type *Element = getLoadStoreType(&I);
  return isa<StoreInst>(I) && VectorType::isValidElementType(Element) &&
                 Machine.storesSlowlyUnderMask(
                     FixedVectorType::get(Element, Machine.lanesOf(Element)))
             ? INFINITY
             : AccessWork;
}

} // namespace

IdleBranches findIdleBranches(const pssa::ItemList &Items, const Shapes &Lanes,
                              const Target &Machine, Skipping When) {
  // Scalar code takes about this for each test that fails.
  constexpr double WorkPerLane = 4;
  double Least = BranchWork;
  if (When == Skipping::IfSlowerThanScalars)
    Least = std::max(Least, WorkPerLane * Machine.registerBits() / 32);

  constexpr double Never = 0.001;
  DenseMap<const pssa::Predicate *, double> Totals;
  for (const pssa::Item &Next : Items) {
    double Work = workOf(Next, Lanes, Machine);
    if (When == Skipping::IfSlowerThanScalars && isa<pssa::Operation>(Next) &&
        resultsOf(Next).front()->getType()->isDoubleTy())
      Work *= 2;
    // What all but never runs is skipped, however little it is.
    if (const pssa::Predicate *P = Next.Pred;
        Work != 0 && P->kind() == pssa::Predicate::Kind::And &&
        isa<pssa::Operation>(Next) && isa<CallInst>(resultsOf(Next).front()) &&
        knownChanceOf(P->literal()).value_or(1) < Never)
      Work = INFINITY;
    // The ancestors of a costly predicate are costly already.
    for (const pssa::Predicate *P = Next.Pred;
         Work != 0 && !P->isTrue() && Totals[P] < Least; P = P->parent())
      Totals[P] += Work;
  }

  // Code that is going to be priced must not count on being skipped.
  constexpr double Usually = 0.95;
  IdleBranches Result;
  for (auto [P, Work] : Totals) {
    if (Work < Least)
      continue;
    const pssa::Literal &Test = P->literal();
    std::optional<double> &Runs = Result[P];
    if (std::optional<double> Chance = knownChanceOf(Test))
      Runs = 1 - std::pow(1 - *Chance, Lanes[Test.Condition].size());
    else if (When == Skipping::IfSlowerThanScalars)
      Runs = Usually;
  }
  return Result;
}

} // namespace lanewise::block

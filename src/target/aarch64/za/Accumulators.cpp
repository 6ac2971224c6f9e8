#include "target/aarch64/za/Accumulators.h"

#include "block/shapes/Arms.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace lanewise::aarch64 {

using pssa::Predicate;

namespace {

constexpr StringRef NotFused =
    "FMOPA rounds once, so write 'fma', or one expression without "
    "-ffp-contract=off";
constexpr StringRef Strict = "FMOPA raises no floating-point exceptions";
constexpr StringRef NoSuchType =
    "ZA sums products of float, of double, or of bytes into 32-bit integers";
constexpr StringRef OtherUse =
    "the loop does something else with the sum, besides adding to it";
constexpr StringRef NotSeparable =
    "it is under a condition that is not one on rows and one on columns";

/// Adds the products that \p V is the sum of to \p Step. Fails if it has other
/// terms. Those of floats are not to be regrouped.
bool addProducts(Value *V, const Facts &Known, bool Subtracts, Update &Step) {
  constexpr size_t MaxTerms = 64;
  if (Value *Terms = Known.Totals.lookup(V))
    return addProducts(Terms, Known, Subtracts, Step);
  auto *I = dyn_cast<BinaryOperator>(V);
  if (I && I->getOpcode() == Instruction::Add && I->hasOneUse() &&
      Step.Terms.size() < MaxTerms)
    return all_of(reverse(I->operands()), [&](Value *Part) {
      return Known.Lanes[Part] == Known.Lanes[I] &&
             addProducts(Part, Known, Subtracts, Step);
    });
  if (!I ||
      !is_contained({Instruction::FMul, Instruction::Mul}, I->getOpcode()))
    return false;
  Step.Terms.insert(Step.Terms.begin(), {.Left = I->getOperand(0),
                                         .Right = I->getOperand(1),
                                         .Subtracts = Subtracts});
  return true;
}

/// Any multiplication and addition, in whichever order the operands come.
SmallVector<Update, 2> readingsOf(Instruction &I, const Facts &Known) {
  if (auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    using namespace Intrinsic;
    if (!is_contained({ID{Intrinsic::fma}, ID{fmuladd},
                       ID{experimental_constrained_fma},
                       ID{experimental_constrained_fmuladd}},
                      Call->getIntrinsicID()))
      return {};
    return {
        {.Sum = I.getOperand(2),
         .Terms = {{.Left = I.getOperand(0), .Right = I.getOperand(1)}},
         .Obstacle = isa<ConstrainedFPIntrinsic>(I) ? Strict : StringRef()}};
  }
  bool Subtracts =
      is_contained({Instruction::FSub, Instruction::Sub}, I.getOpcode());
  if (!Subtracts &&
      !is_contained({Instruction::FAdd, Instruction::Add}, I.getOpcode()))
    return {};
  SmallVector<Update, 2> Readings;
  for (unsigned Side : seq(Subtracts ? 1U : 0U, 2U)) {
    Update Step{.Sum = I.getOperand(1 - Side), .Terms = {}};
    if (!addProducts(I.getOperand(Side), Known, Subtracts, Step))
      continue;
    if (isa<FPMathOperator>(I) &&
        !(I.hasAllowContract() &&
          cast<Instruction>(I.getOperand(Side))->hasAllowContract()))
      Step.Obstacle = NotFused;
    Readings.push_back(Step);
  }
  return Readings;
}

bool isSignedByte(const Value *V, const DataLayout &DL) {
  return ComputeMaxSignificantBits(V, DL) <= 8;
}

bool isByte(const Value *V, const DataLayout &DL) {
  return isSignedByte(V, DL) ||
         computeKnownBits(V, DL).countMaxActiveBits() <= 8;
}

/// Follows the versions of a sum through one iteration of one loop.
class Tracker {
public:
  Tracker(Accumulator &Result, const Facts &Known, DimSet Masked)
      : Result(Result), Known(Known), Masked(Masked) {}

  /// Returns the outputs that are versions.
  SmallVector<Value *, 1> follow(const pssa::Loop &L, pssa::Mu Carried);

private:
  void visit(const pssa::Operation &Op);
  void visit(const pssa::GatedPhi &Phi);
  void visit(const pssa::Loop &Inner);

  void addVersion(Value *V);
  /// The changes that were made since \p V was, if it is a version.
  ArrayRef<const Predicate *> changesSince(Value *V);
  void requireLatest(Value *V, const Predicate *Where);
  DimSet maskedDims(const Predicate *P);

  Accumulator &Result;
  const Facts &Known;
  const Shapes &Lanes = Known.Lanes;
  DimSet Masked;
  /// The predicates of the items that have changed the sum so far.
  SmallVector<const Predicate *> Changes;
  /// How many of those came before each version.
  DenseMap<const Value *, unsigned> Ages;
};

void Tracker::addVersion(Value *V) {
  Result.Versions.insert(V);
  Ages[V] = Changes.size();
  if (Lanes[V] != Lanes[Result.Carried.Node])
    Result.Obstacle = OtherUse;
}

ArrayRef<const Predicate *> Tracker::changesSince(Value *V) {
  if (!Ages.contains(V))
    Result.Obstacle = OtherUse;
  return ArrayRef(Changes).drop_front(Ages.lookup(V));
}

void Tracker::requireLatest(Value *V, const Predicate *Where) {
  for (const Predicate *Change : changesSince(V))
    if (!areExclusive(Change, Where))
      Result.Obstacle = OtherUse;
}

/// An outer product takes a predicate for its rows and one for its columns, so
/// each part of \p P may vary along one of them.
DimSet Tracker::maskedDims(const Predicate *P) {
  DimSet All = 0;
  for (; !P->isTrue() && !P->isFalse(); P = P->parent()) {
    DimSet Dims = 0;
    forEachCondition(P, P->parent(), [&](Value *Condition) {
      Dims |= Lanes[Condition].dims();
    });
    if (popcount(Dims) > 1 || (Dims & ~Lanes[Result.Carried.Node].dims()))
      Result.Obstacle = NotSeparable;
    All |= Dims;
  }
  return All;
}

void Tracker::visit(const pssa::Operation &Op) {
  std::optional<Update> Step = Update::match(*Op.Inst, Known);
  if (!Step || !Ages.contains(Step->Sum))
    return;
  requireLatest(Step->Sum, Op.Pred);
  Step->Masked = Masked | maskedDims(Op.Pred);
  if (!Step->Obstacle.empty())
    Result.Obstacle = Step->Obstacle;
  Result.Updates.insert({Op.Inst, *Step});
  Changes.push_back(Op.Pred);
  addVersion(Op.Inst);
}

void Tracker::visit(const pssa::GatedPhi &Phi) {
  if (none_of(Phi.Node->incoming_values(),
              [&](const Value *V) { return Ages.contains(V); }))
    return;
  for (auto [Incoming, Gate] : zip(Phi.Node->incoming_values(), Phi.Gates))
    if (!isa<UndefValue>(Incoming))
      requireLatest(Incoming, Gate);
  addVersion(Phi.Node);
}

void Tracker::visit(const pssa::Loop &Inner) {
  // A second such mu would be a use that is not a version.
  const auto *Carried = find_if(
      Inner.Mus, [&](pssa::Mu Mu) { return Ages.contains(Mu.initial()); });
  if (Carried == Inner.Mus.end())
    return;
  requireLatest(Carried->initial(), Inner.Pred);
  Changes.push_back(Inner.Pred);
  for (Value *Out : Tracker(Result, Known, Masked | maskedDims(Inner.Pred))
                        .follow(Inner, *Carried))
    addVersion(Out);
}

SmallVector<Value *, 1> Tracker::follow(const pssa::Loop &L, pssa::Mu Carried) {
  Masked |= maskedDims(L.Continue);
  addVersion(Carried.Node);
  for (const pssa::Item &Next : L.Items)
    TypeSwitch<const pssa::Item *>(&Next)
        .Case<pssa::Operation, pssa::GatedPhi, pssa::Loop>(
            [&](const auto *Item) { visit(*Item); });
  requireLatest(Carried.next(), L.Continue);

  SmallVector<Value *, 1> Outputs;
  for (pssa::Output Out : L.Outputs) {
    if (!Ages.contains(Out.inner()))
      continue;
    // It is the latest if what came after it does not run in the last
    // iteration.
    for (const Predicate *Change : changesSince(Out.inner()))
      if (!Change->isWithin(L.Continue))
        Result.Obstacle = "the loop has several ways out, with different sums";
    Outputs.push_back(Out.Node);
  }
  return Outputs;
}

} // namespace

std::optional<Update> Update::match(Instruction &I, const Facts &Known) {
  const Shapes &Lanes = Known.Lanes;
  Shape Whole = Lanes[&I];
  if (popcount(Whole.dims()) != 2)
    return std::nullopt;
  DimSet Rows = bit_floor(Whole.dims());
  const DataLayout &DL = I.getDataLayout();
  Type *Ty = I.getType();
  // Fails unless it is an outer product.
  auto Orient = [&](OuterProduct &Term) {
    auto &[Left, Right, Subtracts, LeftSigned, RightSigned] = Term;
    if (!(Lanes[Left].dims() & Rows))
      std::swap(Left, Right);
    if (Lanes[Left].only(Whole.dims()) != Whole.only(Rows) ||
        Lanes[Right].only(Whole.dims()) != Whole.without(Rows) ||
        Lanes[Left].without(Whole.dims()) != Lanes[Right].without(Whole.dims()))
      return false;
    for (Value **Factor : {&Left, &Right})
      if (auto *Negation = dyn_cast<UnaryOperator>(*Factor)) {
        *Factor = Negation->getOperand(0);
        Subtracts = !Subtracts;
      }
    LeftSigned = Ty->isIntegerTy() && isSignedByte(Left, DL);
    RightSigned = Ty->isIntegerTy() && isSignedByte(Right, DL);
    return true;
  };
  for (Update &Step : readingsOf(I, Known)) {
    if (!all_of(Step.Terms, Orient))
      continue;
    if (!Ty->isFloatTy() && !Ty->isDoubleTy() &&
        !all_of(Step.Terms, [&](const OuterProduct &Term) {
          return Ty->isIntegerTy(32) && isByte(Term.Left, DL) &&
                 isByte(Term.Right, DL);
        }))
      Step.Obstacle = NoSuchType;
    return Step;
  }
  return std::nullopt;
}

Accumulator::Accumulator(const pssa::Loop &L, pssa::Mu Carried,
                         const Facts &Known)
    : Carried(Carried) {
  const Shapes &Lanes = Known.Lanes;
  SmallVector<Value *, 1> Outputs = Tracker(*this, Known, 0).follow(L, Carried);
  for (Value *Version : Versions)
    for (User *Reader : Version->users())
      if (!Versions.contains(Reader) && !is_contained(Outputs, Reader))
        Obstacle = OtherUse;
  if (any_of(Outputs,
             [&](Value *V) { return Lanes[V] != Lanes[Carried.Node]; }))
    Obstacle = OtherUse;
}

SmallVector<Value *, 1> Accumulator::removeFrom(pssa::Loop &L) const {
  erase_if(L.Mus, [&](pssa::Mu Mu) { return Versions.contains(Mu.Node); });
  for (pssa::Item &Next : make_early_inc_range(L.Items))
    if (auto *Inner = dyn_cast<pssa::Loop>(&Next))
      removeFrom(*Inner);
    else if (auto *Phi = dyn_cast<pssa::GatedPhi>(&Next);
             Phi && Versions.contains(Phi->Node))
      L.Items.remove(Next);
  SmallVector<Value *, 1> Removed;
  for (pssa::Output Out : L.Outputs)
    if (Versions.contains(Out.inner()))
      Removed.push_back(Out.Node);
  erase_if(L.Outputs,
           [&](pssa::Output Out) { return is_contained(Removed, Out.Node); });
  return Removed;
}

} // namespace lanewise::aarch64

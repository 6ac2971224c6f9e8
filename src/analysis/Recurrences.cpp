#include "analysis/Recurrences.h"

#include "analysis/Checksums.h"
#include "analysis/Instructions.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise {

using namespace PatternMatch;
using Kind = Recurrence::Kind;

namespace {

/// The operator with which \p I adds something to its operand \p Position.
Intrinsic::ID operatorOf(const Instruction &I, unsigned Position) {
  using namespace Intrinsic;
  switch (I.getOpcode()) {
  case Instruction::Sub:
  case Instruction::GetElementPtr:
    return Position == 0 ? vector_reduce_add : not_intrinsic;
  case Instruction::FSub:
    return Position == 0 ? vector_reduce_fadd : not_intrinsic;
  case Instruction::FMul:
    return vector_reduce_fmul;
  default:
    break;
  }
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  switch (Call ? Call->getIntrinsicID() : not_intrinsic) {
  case fmuladd:
    return Position == 2 ? vector_reduce_fadd : not_intrinsic;
  case Intrinsic::minnum:
    return vector_reduce_fmin;
  case Intrinsic::maxnum:
    return vector_reduce_fmax;
  default:
    return reductionOf(&I);
  }
}

Intrinsic::ID operatorOf(CmpInst::Predicate Relation) {
  using namespace Intrinsic;
  if (CmpInst::isFPPredicate(Relation)) {
    CmpInst::Predicate Plain =
        CmpInst::getStrictPredicate(CmpInst::getOrderedPredicate(Relation));
    if (Plain != CmpInst::FCMP_OLT && Plain != CmpInst::FCMP_OGT)
      return not_intrinsic;
    return Plain == CmpInst::FCMP_OLT ? vector_reduce_fmin : vector_reduce_fmax;
  }
  if (CmpInst::isEquality(Relation))
    return not_intrinsic;
  bool Less = ICmpInst::isLT(Relation) || ICmpInst::isLE(Relation);
  if (CmpInst::isSigned(Relation))
    return Less ? vector_reduce_smin : vector_reduce_smax;
  return Less ? vector_reduce_umin : vector_reduce_umax;
}

/// What holds of a candidate and the best so far when \p Compare is \p Outcome.
/// The candidate is its first operand, unless \p Swapped.
CmpInst::Predicate relationOf(const CmpInst &Compare, bool Swapped,
                              bool Outcome) {
  CmpInst::Predicate Relation =
      Swapped ? Compare.getSwappedPredicate() : Compare.getPredicate();
  if (!Outcome)
    Relation = CmpInst::getInversePredicate(Relation);
  return isa<FCmpInst>(Compare) && Compare.hasNoNaNs()
             ? CmpInst::getOrderedPredicate(Relation)
             : Relation;
}

/// The one value that the chain of \p R assigns, if it steps evenly in \p L.
const SCEVAddRecExpr *assignedCounter(const Recurrence &R, const Loop &L,
                                      ScalarEvolution &Evolution) {
  SmallPtrSet<Value *, 2> Assigned;
  for (Instruction *Link : drop_begin(R.Chain))
    for (Value *Operand :
         drop_begin(Link->operand_values(), isa<SelectInst>(Link)))
      if (!is_contained(R.Chain, Operand))
        Assigned.insert(Operand);
  if (Assigned.size() != 1 || !Evolution.isSCEVable(R.Current->getType()))
    return nullptr;
  const auto *Even =
      dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(*Assigned.begin()));
  return Even && Even->getLoop() == &L && Even->isAffine() ? Even : nullptr;
}

/// The address of \p Element if its last index, before any extension, were
/// \p Position.
const SCEV *elementAt(GetElementPtrInst &Element, Value *Position,
                      ScalarEvolution &Evolution) {
  auto Indices = map_to_vector(Element.indices(), [&](Value *Index) {
    return Evolution.getSCEV(Index);
  });
  Value *Last = Element.getOperand(Element.getNumIndices());
  bool Signed = !isa<ZExtInst>(Last);
  // Scalar evolution does not see that a truncation loses nothing.
  if (auto *Narrowed = dyn_cast<TruncInst>(Position);
      Narrowed && Narrowed->getSrcTy() == Last->getType() &&
      (Signed ? Narrowed->hasNoSignedWrap() : Narrowed->hasNoUnsignedWrap()))
    Position = Narrowed->getOperand(0);
  const SCEV *Index = Evolution.getSCEV(Position);
  Indices.back() = Signed
                       ? Evolution.getNoopOrSignExtend(Index, Last->getType())
                       : Evolution.getNoopOrZeroExtend(Index, Last->getType());
  return Evolution.getGEPExpr(Evolution.getSCEV(Element.getPointerOperand()),
                              Indices, Element.getSourceElementType());
}

bool testsNarrowElements(const Value &Test) {
  const Value *Left = nullptr;
  const Value *Right = nullptr;
  if (match(&Test, m_LogicalOp(m_Value(Left), m_Value(Right))))
    return testsNarrowElements(*Right) &&
           (isa<CmpInst>(Left) || Left->hasOneUse()) &&
           testsNarrowElements(*Left);
  return isa<CmpInst>(Test) &&
         cast<CmpInst>(Test).getOperand(0)->getType()->getScalarSizeInBits() -
                 1 <
             32;
}

class Classifier {
public:
  Classifier(const Loop &L, const Promise &Asked, const Analyses &With,
             Recurrences &Found)
      : L(L), Asked(Asked), With(With), Found(Found) {}

  void findInMemory(const Privates &Own);
  void findChain(Recurrence &R) const;
  bool classify(Recurrence &R) const;
  bool classifyBest(Recurrence &Key) const;
  std::optional<Recurrence> findReloadedBest(Recurrence &Position) const;
  Recurrence::Ties tiesOf(const Recurrence &Best, bool RunsThrough) const;

private:
  bool runsAlways(const Instruction &I) const {
    return With.runsAlways(I.getParent(), L);
  }
  bool isReadInLoop(const Recurrence &R,
                    const Instruction *Except = nullptr) const;
  Instruction *updateOf(const Recurrence &R) const;
  bool follows(Recurrence &R, const Recurrence &Key) const;

  const Loop &L;
  const Promise &Asked;
  const Analyses &With;
  Recurrences &Found;
};

/// What LLVM could not move into a register, for fear of aliasing.
void Classifier::findInMemory(const Privates &Own) {
  MapVector<const SCEV *, SmallVector<Instruction *, 2>> Accesses;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (Value *Address = getLoadStorePointerOperand(&I);
          Address && L.isLoopInvariant(Address) && !Own.holds(Address))
        Accesses[With.Evolution.getSCEV(Address)].push_back(&I);

  for (auto &Group : make_second_range(Accesses)) {
    if (Group.size() > 2 ||
        !all_of(Group, [&](Instruction *I) { return runsAlways(*I); }))
      continue;
    if (With.Dominators.dominates(Group.back(), Group.front()))
      std::swap(Group.front(), Group.back());
    auto *Store = dyn_cast<StoreInst>(Group.back());
    if (Store && Group.size() == 1)
      Found.Overwritten.insert(Store);
    else if (Store && isa<LoadInst>(Group.front()) &&
             getLoadStoreType(Store) == Group.front()->getType())
      Found.Carried.push_back({.Current = Group.front(),
                               .Next = Store->getValueOperand(),
                               .Store = Store});
  }
}

void Classifier::findChain(Recurrence &R) const {
  auto Inside = [&](const Value *V) {
    const auto *I = dyn_cast<Instruction>(V);
    return I && L.contains(I) &&
           !(isa<PHINode>(I) && I->getParent() == L.getHeader());
  };
  SetVector<Value *> Derived;
  Derived.insert(R.Current);
  for (unsigned Index = 0; Index < Derived.size(); ++Index)
    for (User *Reader : Derived[Index]->users())
      if (Inside(Reader))
        Derived.insert(Reader);

  R.Chain.insert(R.Current);
  if (Derived.contains(R.Next))
    R.Chain.insert(cast<Instruction>(R.Next));
  for (unsigned Index = 1; Index < R.Chain.size(); ++Index)
    for (Value *Operand : R.Chain[Index]->operand_values())
      if (Derived.contains(Operand))
        R.Chain.insert(cast<Instruction>(Operand));
}

/// Whether anything in the loop but the chain needs a value of the chain.
bool Classifier::isReadInLoop(const Recurrence &R,
                              const Instruction *Except) const {
  return any_of(R.Chain, [&](Instruction *Link) {
    return Link != Except && any_of(Link->users(), [&](User *U) {
             auto *I = cast<Instruction>(U);
             return L.contains(I) && !R.Chain.contains(I) && I != R.Store &&
                    I != Except && !Found.Overwritten.contains(I);
           });
  });
}

bool Classifier::classify(Recurrence &R) const {
  if (R.Chain.size() == 1) {
    R.Is = Kind::Previous;
    return R.Next != R.Current;
  }
  auto InChain = [&](const Value *V) {
    return isa<Instruction>(V) && R.Chain.contains(cast<Instruction>(V));
  };
  SmallVector<Instruction *> Steps;
  bool Assigns = false;
  bool InInnerLoop = false;
  R.Flags = FastMathFlags::getFast();
  for (Instruction *Link : drop_begin(R.Chain)) {
    InInnerLoop |= With.Loops.getLoopFor(Link->getParent()) != &L;
    if (isa<SelectInst>(Link) && InChain(Link->getOperand(0)))
      return false;
    if (isa<PHINode, SelectInst>(Link)) {
      Assigns |= !all_of(
          drop_begin(Link->operand_values(), isa<SelectInst>(Link)), InChain);
      continue;
    }
    Intrinsic::ID Operator =
        operatorOf(*Link, find_if(Link->operands(), InChain)->getOperandNo());
    if (count_if(Link->operands(), InChain) != 1 ||
        Operator == Intrinsic::not_intrinsic ||
        (!Steps.empty() && Operator != R.Operator))
      return false;
    R.Operator = Operator;
    R.Flags &=
        isa<FPMathOperator>(Link) ? Link->getFastMathFlags() : FastMathFlags();
    Steps.push_back(Link);
  }

  bool Read = isReadInLoop(R);
  if (Steps.empty() || Assigns) {
    R.Is = Read ? Kind::Held : Kind::Last;
    return Steps.empty() && !(Read && InInnerLoop);
  }
  Type *Ty = R.Current->getType();
  if (Value *Test = nullptr;
      !Read && !InInnerLoop && Ty->isIntegerTy(64) &&
      match(R.Next, m_c_Add(m_Specific(R.Current), m_ZExt(m_Value(Test)))) &&
      testsNarrowElements(*Test)) {
    R.Is = Kind::Count;
    R.Candidate = Test;
    return true;
  }
  if (!Ty->isFloatingPointTy()) {
    R.Is = Read || Ty->isPointerTy() ? Kind::Scan : Kind::Reduction;
    return R.Is == Kind::Reduction || !InInnerLoop;
  }
  bool Picks = R.Operator == Intrinsic::vector_reduce_fmin ||
               R.Operator == Intrinsic::vector_reduce_fmax;
  // Under a hint, Clang reorders only what is not used until after the loop.
  bool Reorders =
      Asked.Reorders && !(Read && Asked.From == Promise::Source::Hint);
  if (Reorders || (Picks ? R.Flags.noSignedZeros() : R.Flags.allowReassoc())) {
    R.Is = Read ? Kind::Scan : Kind::Reduction;
    return !Read || !InInnerLoop;
  }
  R.Is = Kind::Ordered;
  return !Read && !InInnerLoop && Steps.size() == 1 &&
         R.Operator == Intrinsic::vector_reduce_fadd;
}

/// What updates \p R: Next itself, or the one new value that merges into it.
Instruction *Classifier::updateOf(const Recurrence &R) const {
  Value *Update = R.Next;
  if (auto *Merge = dyn_cast<PHINode>(Update)) {
    SmallPtrSet<Value *, 2> Incoming(from_range, Merge->operand_values());
    Incoming.erase(R.Current);
    Update = Incoming.size() == 1 ? *Incoming.begin() : nullptr;
  }
  auto *I = dyn_cast_or_null<Instruction>(Update);
  return I && With.Loops.getLoopFor(I->getParent()) == &L ? I : nullptr;
}

/// Whether \p R is assigned exactly when \p Key is updated.
bool Classifier::follows(Recurrence &R, const Recurrence &Key) const {
  auto *Update = dyn_cast_or_null<SelectInst>(updateOf(R));
  if (!Update || Update->getCondition() != Key.Test ||
      Update->getOperand(Key.UpdatesIf ? 2 : 1) != R.Current ||
      R.Chain.size() != (Update == R.Next ? 2U : 3U) || isReadInLoop(R) ||
      (Update == R.Next) != (Key.Update == Key.Next))
    return false;
  if (const auto *Merge = dyn_cast<PHINode>(R.Next)) {
    const auto *KeyMerge = cast<PHINode>(Key.Next);
    if (Merge->getParent() != KeyMerge->getParent() ||
        any_of(Merge->blocks(), [&](BasicBlock *From) {
          return (Merge->getIncomingValueForBlock(From) == Update) !=
                 (KeyMerge->getIncomingValueForBlock(From) == Key.Update);
        }))
      return false;
  }
  R.Is = Kind::Follower;
  R.Test = Key.Test;
  R.UpdatesIf = Key.UpdatesIf;
  R.Update = Update;
  return true;
}

bool Classifier::classifyBest(Recurrence &Key) const {
  Instruction *Update = updateOf(Key);
  auto Tests = filter_to_vector(to_vector(Key.Current->users()), [&](User *U) {
    return isa<CmpInst>(U) && L.contains(cast<CmpInst>(U));
  });
  if (!Update || Tests.size() != 1 || Key.Current->getType()->isPointerTy())
    return false;
  auto *Compare = cast<CmpInst>(Tests.front());
  bool Swapped = Compare->getOperand(0) == Key.Current;
  Value *Candidate = Compare->getOperand(Swapped);

  Recurrence Best = Key;
  Best.Test = Compare;
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(Update)) {
    if (!is_contained(Extreme->args(), Candidate) ||
        !is_contained(Extreme->args(), Key.Current))
      return false;
    Best.UpdatesIf = operatorOf(relationOf(*Compare, Swapped, true)) ==
                     operatorOf(*Update, 0);
  } else if (match(Update, m_Select(m_Value(Best.Test), m_Specific(Key.Current),
                                    m_Specific(Candidate)))) {
    Best.UpdatesIf = false;
  } else if (!match(Update, m_Select(m_Value(Best.Test), m_Specific(Candidate),
                                     m_Specific(Key.Current)))) {
    return false;
  }
  Best.Relation = relationOf(*Compare, Swapped, Best.UpdatesIf);
  Best.Operator = operatorOf(Best.Relation);
  // A further condition may stand beside the comparison.
  bool Guarded =
      Best.UpdatesIf && Compare->hasOneUse() &&
      match(Best.Test, m_c_LogicalAnd(m_Specific(Compare), m_Value()));
  if (Best.Operator == Intrinsic::not_intrinsic ||
      (Best.Test != Compare && !Guarded) ||
      (isa<MinMaxIntrinsic>(Update) &&
       Best.Operator != operatorOf(*Update, 0)) ||
      !With.Dominators.dominates(Best.Test,
                                 Update->getParent()->getTerminator()))
    return false;

  auto *Test = cast<Instruction>(Best.Test);
  SmallPtrSet<Value *, 8> Allowed{Key.Current, Key.Next, Update, Compare, Test};
  Best.Chain.insert(Compare);
  if (!all_of(Best.Chain,
              [&](Instruction *Link) { return Allowed.contains(Link); }) ||
      isReadInLoop(Best, Test))
    return false;
  Best.Is = Kind::Best;
  Best.Candidate = Candidate;
  Best.Update = Update;
  Best.Flags = {};

  SmallVector<Recurrence, 2> All = Found.Carried;
  for (Recurrence &Other : All)
    if (Other.Current != Key.Current && follows(Other, Best))
      Allowed.insert(Other.Update);
  if (any_of(Test->users(), [&](User *U) {
        return L.contains(cast<Instruction>(U)) && !Allowed.contains(U);
      }))
    return false;
  copy(All, Found.Carried.begin());
  Key = Best;
  return true;
}

/// If \p Position is where the best element so far lies, that element.
std::optional<Recurrence>
Classifier::findReloadedBest(Recurrence &Position) const {
  ScalarEvolution &Evolution = With.Evolution;
  auto *Update = dyn_cast<SelectInst>(Position.Next);
  auto *Compare = Update ? dyn_cast<CmpInst>(Update->getCondition()) : nullptr;
  if (!Compare || !Compare->hasOneUse() || Position.isInMemory() ||
      !Position.Chain.contains(Compare) || isReadInLoop(Position) ||
      !Evolution.isSCEVable(Update->getType()))
    return std::nullopt;
  bool UpdatesIf = Update->getFalseValue() == Position.Current;
  bool Swapped = is_contained(Position.Chain, Compare->getOperand(0));
  auto *Reload = dyn_cast<LoadInst>(Compare->getOperand(!Swapped));
  auto *Candidate = dyn_cast<LoadInst>(Compare->getOperand(Swapped));
  Value *Here = Update->getOperand(UpdatesIf ? 1 : 2);
  if (!Reload || !Candidate || !runsAlways(*Reload) || !runsAlways(*Update) ||
      !Reload->hasOneUse() || Position.Chain.contains(Candidate) ||
      is_contained(Position.Chain, Here) ||
      Update->getOperand(UpdatesIf ? 2 : 1) != Position.Current ||
      Reload->getType()->isPointerTy())
    return std::nullopt;

  // The address is the position, or one step from it and from fixed things.
  Value *Address = Reload->getPointerOperand();
  auto *Element = dyn_cast<GetElementPtrInst>(Address);
  if (Address != Position.Current &&
      (!Element ||
       any_of(drop_end(Element->operand_values()),
              [&](Value *V) { return !L.isLoopInvariant(V); }) ||
       !match(Element->getOperand(Element->getNumIndices()),
              m_ZExtOrSExtOrSelf(m_Specific(Position.Current)))))
    return std::nullopt;
  if ((Element ? elementAt(*Element, Here, Evolution)
               : Evolution.getSCEV(Here)) !=
      Evolution.getSCEV(Candidate->getPointerOperand()))
    return std::nullopt;

  Recurrence Best{.Current = Reload,
                  .Next = nullptr,
                  .Is = Kind::Best,
                  .Candidate = Candidate,
                  .Relation = relationOf(*Compare, Swapped, UpdatesIf),
                  .Test = Compare,
                  .UpdatesIf = UpdatesIf};
  Best.Operator = operatorOf(Best.Relation);
  if (Best.Operator == Intrinsic::not_intrinsic)
    return std::nullopt;
  Position.Is = Kind::Follower;
  Position.Chain = {};
  Position.Chain.insert_range(
      std::array<Instruction *, 2>{Position.Current, Update});
  Position.Test = Compare;
  Position.UpdatesIf = UpdatesIf;
  Position.Update = Update;
  return Best;
}

Recurrence::Ties Classifier::tiesOf(const Recurrence &Best,
                                    bool RunsThrough) const {
  using enum Recurrence::Ties;
  if (any_of(Found.Carried, [&](const Recurrence &Other) {
        return Other.Is == Kind::Follower && Other.Test == Best.Test;
      }))
    return Stamped;
  if (!Best.Current->getType()->isFloatingPointTy() || Asked.Reorders)
    return Alike;
  bool IgnoresNaN = CmpInst::isOrdered(Best.Relation);
  if (IgnoresNaN && (Best.Update->hasNoSignedZeros() ||
                     (CmpInst::isStrictPredicate(Best.Relation) &&
                      match(Best.Candidate, m_FAbs(m_Value())))))
    return Alike;
  bool LeavesNoTrace = none_of(L.blocks(), [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      return I.mayHaveSideEffects() && !isHint(I);
    });
  });
  return RunsThrough && LeavesNoTrace ? Retried : Stamped;
}

} // namespace

Recurrences findRecurrences(const Loop &L, bool RunsThrough,
                            const Promise &Asked, const Privates &Own,
                            const Analyses &With) {
  Recurrences Found;
  ScalarEvolution &Evolution = With.Evolution;
  for (PHINode &Phi : L.getHeader()->phis()) {
    const auto *Even = Evolution.isSCEVable(Phi.getType())
                           ? dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(&Phi))
                           : nullptr;
    if (Even && Even->getLoop() == &L && Even->isAffine())
      Found.Inductions.push_back(
          {.Phi = &Phi, .Step = Even->getStepRecurrence(Evolution)});
    else
      Found.Carried.push_back(
          {.Current = &Phi,
           .Next = Phi.getIncomingValueForBlock(L.getLoopLatch())});
  }
  Classifier Sorter(L, Asked, With, Found);
  if (RunsThrough)
    Sorter.findInMemory(Own);

  for (Recurrence &R : Found.Carried)
    Sorter.findChain(R);
  for (Recurrence &R : Found.Carried)
    Sorter.classifyBest(R);
  for (unsigned Index = 0; RunsThrough && Index < Found.Carried.size(); ++Index)
    if (std::optional<Recurrence> Best =
            Sorter.findReloadedBest(Found.Carried[Index]))
      Found.Carried.insert(Found.Carried.begin() + ++Index, *Best);
  for (Recurrence &R : Found.Carried) {
    if (R.Is == Kind::Best || R.Is == Kind::Follower || Sorter.classify(R) ||
        classifyChecksum(R, L, With))
      continue;
    const auto *At =
        find_if(R.Chain, [](Instruction *Link) { return !isa<PHINode>(Link); });
    Found.Obstacles.push_back({.Why = R.Is == Kind::Ordered
                                          ? Reason::OrderedReals
                                          : Reason::Recurrence,
                               .At = At == R.Chain.end() ? R.Current : *At});
    R.Is = Kind::Serial;
  }
  findSumsOfSums(Found.Carried, L, With);
  for (Recurrence &R : Found.Carried)
    if (R.Is == Kind::Last || R.Is == Kind::Follower)
      R.Counter = assignedCounter(R, L, Evolution);
    else if (R.Is == Kind::Best)
      R.Tied = Sorter.tiesOf(R, RunsThrough);
  return Found;
}

} // namespace lanewise

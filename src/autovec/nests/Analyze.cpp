#include "autovec/nests/Analyze.h"

#include "analysis/Instructions.h"
#include "autovec/nests/Calls.h"
#include "block/ir/Math.h"
#include "support/Sanitizers.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

/// These keep the analysis of one loop, which is quadratic, short.
constexpr unsigned MaxInstructions = 2000;
constexpr unsigned MaxAccesses = 200;
constexpr unsigned MaxCarried = 40;

bool isNumberOrPointer(const Type *Ty) {
  return Ty->is16bitFPTy() || Ty->isFloatTy() || Ty->isDoubleTy() ||
         (Ty->isPointerTy() && Ty->getPointerAddressSpace() == 0) ||
         (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64);
}

class Analyzer {
public:
  Analyzer(LoopFacts &Facts, const Analyses &With)
      : Facts(Facts), L(Facts.L), With(With), SE(With.Evolution) {}

  std::optional<Refusal> run();
  std::optional<Refusal> describe();
  SmallVector<Refusal> findAll();

private:
  /// Fails only for what stops all further analysis.
  std::optional<Refusal> readBody();
  std::optional<Refusal> checkShape() {
    std::optional<Refusal> Why = readBody();
    return Unfit.empty() ? Why : Unfit.front();
  }
  std::optional<Refusal> checkInstruction(Instruction &I);
  std::optional<Refusal> findExits();
  std::optional<Refusal> findCarried();
  std::optional<Refusal> findSerial();
  std::optional<Refusal> findSafeLoads();
  void findForwarded();
  void findUnchanging();
  std::optional<Access> placeOf(Value *V, unsigned Depth = 0) const;
  void findReloaded();
  std::optional<Refusal> checkInvariants() const;
  SetVector<Instruction *> inputsOfExits() const;

  bool runsAlways(const BasicBlock *Block) const {
    return With.runsAlways(Block, L);
  }
  /// Whether an iteration may leave early before \p I, which runs always.
  bool followsExit(const Instruction &I) const {
    return any_of(Facts.EarlyExits, [&](const BasicBlock *Block) {
      return !With.Dominators.dominates(I.getParent(), Block);
    });
  }
  /// Whether the serial part makes \p Choice of an address, or one within it.
  /// Vector code then cannot tell which option a lane has taken.
  bool isChosenInTurn(Value *Choice) const {
    SmallVector<Value *, 4> Nested = optionsOf(Choice, L, With.Loops);
    return !Nested.empty() &&
           (Facts.Serial.contains(cast<Instruction>(Choice)) ||
            any_of(Nested,
                   [&](Value *Option) { return isChosenInTurn(Option); }));
  }
  /// Whether \p A is to an `int` that is no element of an array.
  bool mayBeErrno(const Access &A) const {
    return getLoadStoreType(A.Inst)->isIntegerTy(32) &&
           (A.Is == Access::Kind::Exact
                ? A.Form.Stride->isZero() && A.Form.Terms.empty()
                : !SE.isLoopInvariant(A.Object, &L));
  }

  LoopFacts &Facts;
  Loop &L;
  const Analyses &With;
  ScalarEvolution &SE;
  /// Calls of the C library that have no effect but to set `errno`.
  SmallVector<Instruction *> SetErrno;
  /// What is wrong with single instructions.
  SmallVector<Refusal> Unfit;
};

std::optional<Refusal> Analyzer::checkInstruction(Instruction &I) {
  auto Refuse = [&](Reason Why) { return Refusal{.Why = Why, .At = &I}; };
  if (Facts.ignores(I)) {
    Facts.ScopesHold &= !isa<NoAliasScopeDeclInst>(I);
    return std::nullopt;
  }
  if (auto *Call = dyn_cast<CallInst>(&I)) {
    switch (effectOf(*Call, Facts, With)) {
    case CallEffect::None:
      break;
    case CallEffect::MostlyNone:
      Facts.QuickCalls.insert(Call);
      break;
    case CallEffect::Errno:
      SetErrno.push_back(Call);
      break;
    case CallEffect::InOwnLane:
      Facts.Calls.insert(Call);
      break;
    case CallEffect::Unknown:
      if (Call->getIntrinsicID() == Intrinsic::stacksave)
        return Refuse(Reason::VariableArray);
      if (Call->isLifetimeStartOrEnd())
        return Refuse(Reason::EscapingLocal);
      return Refuse(block::callsMath(I) ? Reason::MathCall : Reason::Call);
    }
  } else if (isa<InvokeInst>(I)) {
    return Refuse(Reason::Call);
  } else if (isa<AtomicRMWInst>(I) && Facts.Asked.covers(I)) {
    Facts.Calls.insert(&I);
  } else if (isPartOfComplexResult(I)) {
    return std::nullopt;
  } else if (isa<SIToFPInst, UIToFPInst>(I) && I.getType()->isBFloatTy() &&
             I.getOperand(0)->getType()->getScalarSizeInBits() > 16) {
    // Some back ends round such a scalar twice, and vector code does not.
    return Refuse(Reason::Operation);
  } else if (I.isVolatile() || I.isAtomic()) {
    return Refuse(Reason::Volatile);
  } else if (!isa<LoadInst, StoreInst, UnaryOperator, BinaryOperator, CastInst,
                  CmpInst, SelectInst, PHINode, GetElementPtrInst, FreezeInst,
                  BranchInst, SwitchInst>(I)) {
    return Refuse(Reason::Operation);
  }
  auto HasLaneType = [](const Value *V) {
    return V->getType()->isVoidTy() || V->getType()->isLabelTy() ||
           isNumberOrPointer(V->getType()) || isComplexArithmetic(*V);
  };
  if (!HasLaneType(&I) || !all_of(I.operand_values(), HasLaneType))
    return Refuse(Reason::Type);
  return std::nullopt;
}

std::optional<Refusal> Analyzer::readBody() {
  BasicBlock *Before = L.getLoopPredecessor();
  if (!Before || !isa<BranchInst, SwitchInst>(Before->getTerminator()) ||
      !L.getLoopLatch() || With.Loops.getLoopFor(L.getLoopLatch()) != &L)
    return Refusal{Reason::SeveralEntries};
  Facts.Own = Privates::of(L);
  if (Facts.Asked)
    Facts.Asked.extendTo(L);
  unsigned Instructions = 0;
  unsigned Accesses = 0;
  for (BasicBlock *Block : L.blocks()) {
    if (Block->hasAddressTaken())
      return Refusal{Reason::LabelAddress};
    for (Instruction &I : *Block) {
      if (std::optional<Refusal> Why = checkInstruction(I))
        Unfit.push_back(*Why);
      Accesses += isa<LoadInst, StoreInst>(I);
      if (++Instructions > MaxInstructions)
        return beyond(MaxInstructions, Reason::ManyInstructions);
      if (Accesses > MaxAccesses)
        return beyond(MaxAccesses, Reason::ManyAccesses);
    }
  }
  if (hasNItemsOrMore(L.getHeader()->phis(), MaxCarried + 1))
    return beyond(MaxCarried, Reason::ManyCarried);

  LoopBlocksRPO Order(&L);
  Order.perform(&With.Loops);
  if (containsIrreducibleCFG<const BasicBlock *>(Order, With.Loops))
    return Refusal{Reason::Irreducible};
  Facts.Order.assign(Order.begin(), Order.end());
  // A lane must not get to do anything that an endless loop before it prevents.
  for (const Loop *Inner : loopsInside(L))
    if (!isMustProgress(Inner) &&
        isa<SCEVCouldNotCompute>(SE.getConstantMaxBackedgeTakenCount(Inner)))
      return Refusal{.Why = Reason::EndlessInnerLoop,
                     .At = Inner->getHeader()->getTerminator()};
  return std::nullopt;
}

std::optional<Refusal> Analyzer::findExits() {
  auto Exiting = filter_to_vector(
      Facts.Order, [&](BasicBlock *Block) { return L.isLoopExiting(Block); });
  SmallVector<const SCEV *> Counts;
  for (BasicBlock *Block : Exiting) {
    if (With.Loops.getLoopFor(Block) != &L)
      return Refusal{.Why = Reason::JumpFromInnerLoop,
                     .At = Block->getTerminator()};
    const SCEV *Count = SE.getExitCount(&L, Block);
    if (!isUsableCount(Count) || !runsAlways(Block) ||
        !isa<BranchInst>(Block->getTerminator())) {
      Facts.EarlyExits.insert(Block);
      // As in `i < n && a[i]`. Loads are dereferenceable only up to this bound.
      Count = SE.getExitCount(&L, Block, ScalarEvolution::SymbolicMaximum);
    }
    if (isUsableCount(Count))
      Counts.push_back(
          SE.getNoopOrZeroExtend(Count, Type::getInt64Ty(SE.getContext())));
  }
  if (Exiting.empty())
    return Refusal{Reason::Endless};
  // A later count may be poison where an earlier exit is taken at once.
  if (!Counts.empty())
    Facts.BackEdges = SE.getUMinExpr(Counts, /*Sequential=*/true);
  Facts.RunsThrough = Facts.EarlyExits.empty() && Exiting.size() == 1 &&
                      Exiting[0] == L.getLoopLatch();
  return std::nullopt;
}

/// What has to be computed before it is known whether a block of iterations
/// runs to its end.
SetVector<Instruction *> Analyzer::inputsOfExits() const {
  SetVector<Instruction *> Inputs(from_range, Facts.NaNSensitive);
  for (BasicBlock *Block : Facts.Order)
    if (Facts.EarlyExits.contains(Block))
      Inputs.insert(Block->getTerminator());
  bool Branches = false;
  for (unsigned Index = 0; Index < Inputs.size(); ++Index) {
    Instruction *I = Inputs[Index];
    for (Value *Operand : I->operand_values())
      if (auto *Def = dyn_cast<Instruction>(Operand); Def && L.contains(Def))
        Inputs.insert(Def);
    bool Conditional = !runsAlways(I->getParent()) ||
                       (isa<PHINode>(I) && I->getParent() != L.getHeader());
    if (Conditional && !std::exchange(Branches, true))
      for (BasicBlock *Block : Facts.Order)
        if (!With.Dominators.dominates(L.getLoopLatch(), Block))
          Inputs.insert(Block->getTerminator());
  }
  return Inputs;
}

std::optional<Refusal> Analyzer::findSafeLoads() {
  bool Sanitized = checksAccesses(*L.getHeader()->getParent());
  SetVector<Instruction *> Early = inputsOfExits();
  for (const Access &A : Facts.Where.Accesses) {
    auto *Load = dyn_cast<LoadInst>(A.Inst);
    bool Always = runsAlways(A.Inst->getParent());
    bool AheadOfExit = !Facts.EarlyExits.empty() && Early.contains(A.Inst);
    if (!Load || (Always && !AheadOfExit))
      continue;
    bool Plain = !Sanitized && A.Is == Access::Kind::Exact && !A.Choice &&
                 With.Loops.getLoopFor(Load->getParent()) == &L;
    if (Plain && !Facts.Own.holds(Load->getPointerOperand()) &&
        isDereferenceableAndAlignedInLoop(Load, &L, SE, With.Dominators,
                                          &With.Assumptions)) {
      Facts.Dereferenceable.insert(Load);
      continue;
    }
    if (!AheadOfExit)
      continue;
    std::optional<int64_t> Stride =
        Plain && Always && !Facts.Own.holds(Load->getPointerOperand())
            ? constantStride(A.Form)
            : std::nullopt;
    if (Stride != 0 && (!Stride || std::abs(*Stride) != A.High ||
                        !has_single_bit<uint64_t>(A.High) ||
                        Load->getType()->getScalarSizeInBits() % 8 != 0))
      return Refusal{.Why = Sanitized ? Reason::SanitizedSearch
                                      : Reason::FaultingLoad,
                     .At = Load};
    if (Stride == 0)
      Facts.NeedsWarmUp |= followsExit(*Load);
    else if (Facts.Scanned.size() < (L.isInnermost() ? 2 : 1))
      Facts.Scanned.push_back(Load);
    else
      return Refusal{.Why = Reason::ManyScans, .At = Load};
  }
  Facts.StartsMidBlock =
      Facts.Scanned.size() == 1 && Facts.onlySearches() &&
      !followsExit(*Facts.Scanned.front()) &&
      all_of(Facts.Where.Accesses, [&](const Access &A) {
        return A.Inst == Facts.Scanned.front() ||
               (A.Is == Access::Kind::Exact && A.Form.Stride->isZero());
      });
  Facts.NeedsWarmUp |= !Facts.Scanned.empty() && !Facts.StartsMidBlock;
  return std::nullopt;
}

void Analyzer::findForwarded() {
  ArrayRef<Ordering> Orderings = Facts.Memory.Orderings;
  for (auto [Store, Load, Distance] : Orderings) {
    if (Distance != 1 || !isa<LoadInst>(Load) ||
        !runsAlways(Store->getParent()) || !runsAlways(Load->getParent()) ||
        getLoadStoreType(Store) != Load->getType() ||
        count_if(Orderings, [&](const Ordering &O) { return O.To == Load; }) !=
            1)
      continue;
    const Access &From = Facts.accessesOf(*Store).front();
    const Access &To = Facts.accessesOf(*Load).front();
    bool Checked = any_of(Facts.Memory.Checks, [&](const OverlapCheck &Check) {
      return Check.Is == OverlapCheck::Kind::Ahead &&
             is_contained(Facts.Memory.Groups[Check.Second].Members, &To);
    });
    if (!Checked && !From.Choice && !To.Choice &&
        From.Form.Stride == To.Form.Stride &&
        SE.getAddExpr(To.Form.Base, To.Form.Stride) == From.Form.Base)
      Facts.Forwarded[Load] = Store;
  }
}

/// Finds the loads of one place in an object that the loop does not store to.
/// Stores to others are checked against all iterations, unless a promise spares
/// that. An earlier statement may then still store there.
void Analyzer::findUnchanging() {
  if (!Facts.RunsThrough || Facts.mayStop() || !L.isInnermost())
    return;
  for (const Access &A : Facts.Where.Accesses)
    if (!A.writes() && A.Is == Access::Kind::Exact && !A.Choice &&
        A.Form.Stride->isZero() && runsAlways(A.Inst->getParent()) &&
        !Facts.Serial.contains(A.Inst) &&
        !Facts.Own.holds(getLoadStorePointerOperand(A.Inst)) &&
        !Facts.Hoisted.contains(A.Inst) && Facts.Where.Assumptions.empty() &&
        none_of(Facts.Where.Accesses, [&](const Access &Other) {
          return Other.writes() &&
                 (Other.Object == A.Object ||
                  (Facts.Asked.covers(*Other.Inst) && &Other < &A &&
                   mayAlias(Other, A, L, With)));
        }))
      Facts.Unchanging.push_back(&A);
}

/// Where each iteration could load \p V, which is a load from memory that the
/// loop leaves alone, or such a value from an iteration before.
std::optional<Access> Analyzer::placeOf(Value *V, unsigned Depth) const {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I) || Depth > MaxCarried)
    return std::nullopt;
  if (isa<LoadInst>(I)) {
    const Access &A = Facts.accessesOf(*I).front();
    BatchAAResults Aliases(With.Aliases);
    Aliases.enableCrossIterationMode();
    // A store may change the type of what an iteration before has read, so the
    // tags say nothing of a second load.
    auto Anywhere = [](const Access &Of) {
      return MemoryLocation::getBeforeOrAfter(
          getLoadStorePointerOperand(Of.Inst));
    };
    auto MayChangeIt = [&](const Access &Other) {
      return Other.writes() && !Aliases.isNoAlias(Anywhere(A), Anywhere(Other));
    };
    return A.Is == Access::Kind::Exact && !A.Choice &&
                   constantStride(A.Form) == A.High &&
                   runsAlways(I->getParent()) &&
                   none_of(Facts.Where.Accesses, MayChangeIt)
               ? std::optional(A)
               : std::nullopt;
  }
  auto *Phi = dyn_cast<PHINode>(I);
  std::optional<Access> Next =
      Phi && Phi->getParent() == L.getHeader()
          ? placeOf(Phi->getIncomingValueForBlock(L.getLoopLatch()), Depth + 1)
          : std::nullopt;
  if (!Next)
    return std::nullopt;
  Next->Form.Base = SE.getMinusSCEV(Next->Form.Base, Next->Form.Stride);
  BasicBlock *Before = L.getLoopPredecessor();
  auto *First = dyn_cast<LoadInst>(Phi->getIncomingValueForBlock(Before));
  return First && First->isSimple() && First->getParent() == Before &&
                 SE.getSCEV(First->getPointerOperand()) == Next->Form.Base &&
                 none_of(make_range(First->getIterator(), Before->end()),
                         std::mem_fn(&Instruction::mayHaveSideEffects))
             ? Next
             : std::nullopt;
}

/// LLVM carries `a[i + 1]` over to be the next iteration's `a[i]`.
void Analyzer::findReloaded() {
  if (Facts.RunsThrough && !Facts.mayStop() && L.isInnermost())
    for (const Recurrence &R : Facts.Carried.Carried)
      if (std::optional<Access> Place =
              R.Is == Recurrence::Kind::Previous && !R.isInMemory()
                  ? placeOf(R.Current)
                  : std::nullopt)
        Facts.Reloaded.insert({R.Current, *Place});
}

/// Everything that vector code needs has to be computable ahead of the loop.
std::optional<Refusal> Analyzer::checkInvariants() const {
  SmallVector<const SCEV *> Needed{Facts.BackEdges};
  auto Add = [&](const Linear &Form) {
    Needed.append({Form.Base, Form.Stride});
    for (const Linear::Term &T : Form.Terms)
      Needed.push_back(T.Stride);
  };
  for (const Induction &Counter : Facts.Carried.Inductions)
    Needed.push_back(Counter.Step);
  for (const Recurrence &R : Facts.Carried.Carried)
    if (R.Counter)
      append_range(Needed, R.Counter->operands());
    else if (R.Is != Recurrence::Kind::Serial)
      Needed.append({R.Factor, R.Amount});
  for (const Access &A : Facts.Where.Accesses)
    Add(A.Form);
  for (const Assumption &Fits : Facts.Where.Assumptions)
    Add(Fits.Value);
  for (const Linear &Bound : make_second_range(Facts.Where.InnerBounds))
    Add(Bound);
  if (all_of(Needed,
             [&](const SCEV *S) { return !S || isComputableAhead(S, L, SE); }))
    return std::nullopt;
  return Refusal{Reason::UnknownBounds};
}

std::optional<Refusal> Analyzer::findCarried() {
  Facts.Carried =
      findRecurrences(L, Facts.RunsThrough, Facts.Asked, Facts.Own, With);
  Facts.Hoisted.insert_range(Facts.Carried.Overwritten);
  for (const Recurrence &R : Facts.Carried.Carried) {
    if (R.isInMemory())
      Facts.Hoisted.insert(R.Current);
    if (R.Store)
      Facts.Hoisted.insert(R.Store);
    if (R.Is != Recurrence::Kind::Best || !CmpInst::isUnordered(R.Relation) ||
        R.Tied == Recurrence::Ties::Alike)
      continue;
    auto *Candidate = dyn_cast<Instruction>(R.Candidate);
    if (!Candidate || !L.contains(Candidate) ||
        !runsAlways(Candidate->getParent()))
      return Refusal{.Why = Reason::OrderedNaN,
                     .At = cast<Instruction>(R.Test)};
    if (R.Tied == Recurrence::Ties::Stamped)
      Facts.NaNSensitive.push_back(Candidate);
  }
  return findSerial();
}

/// From what is known so far to have to run in one lane after another.
std::optional<Refusal> Analyzer::findSerial() {
  SmallVector<Instruction *> Seeds = SetErrno;
  append_range(Seeds, Facts.Memory.Conflicts);
  if (!SetErrno.empty())
    Facts.WhySerial = {.Why = Reason::MathCall, .At = SetErrno.front()};
  else if (!Facts.Carried.Obstacles.empty())
    Facts.WhySerial = Facts.Carried.Obstacles.front();
  else if (!Facts.Memory.Obstacles.empty())
    Facts.WhySerial = Facts.Memory.Obstacles.front();
  if (!Facts.WhySerial)
    return std::nullopt;
  std::optional<SerialPart> Part =
      Facts.mayStop()
          ? std::nullopt
          : findSerialPart(L, Facts.Order, Seeds, Facts.Carried, With);
  if (!Part || !(Facts.Asked || leavesEnough(*Part, L)) ||
      any_of(*Part, [&](Instruction *I) {
        return Facts.Calls.contains(I) || isComplexArithmetic(*I) ||
               isPartOfComplexResult(*I);
      }))
    return Facts.WhySerial;
  Facts.Serial = std::move(*Part);
  return std::nullopt;
}

std::optional<Refusal> Analyzer::describe() {
  if (std::optional<Refusal> Why = checkShape())
    return Why;
  if (std::optional<Refusal> Why = findExits())
    return Why;
  if (!SetErrno.empty() || !Facts.Calls.empty())
    return Refusal{Reason::Call};
  Facts.Carried =
      findRecurrences(L, /*RunsThrough=*/false, /*Asked=*/{}, Facts.Own, With);
  Facts.Where = findAddresses(L, Facts.Order, Facts.Carried, With);
  return checkInvariants();
}

SmallVector<Refusal> Analyzer::findAll() {
  std::optional<Refusal> OfShape = readBody();
  SmallVector<Refusal> All = Unfit;
  auto Add = [&](std::optional<Refusal> Why) {
    if (Why)
      All.push_back(*Why);
    return Why.has_value();
  };
  bool Fails = Add(OfShape);
  for (Instruction *Call : SetErrno)
    All.push_back({.Why = Reason::MathCall, .At = Call});
  // The other analyses count on accesses that lanes could make.
  if (Fails ||
      any_of(All,
             [](const Refusal &Why) {
               return Why.Why == Reason::Type &&
                      isa<LoadInst, StoreInst, PHINode>(Why.At);
             }) ||
      Add(findExits()))
    return All;
  if (std::optional<Refusal> Why = findCarried();
      Why && Why->Why == Reason::OrderedNaN)
    Add(Why);
  All.append(Facts.Carried.Obstacles);
  Facts.Where = findAddresses(L, Facts.Order, Facts.Carried, With);
  findDependences(L, Facts.Where,
                  {.Hoisted = Facts.Hoisted,
                   .ScopesHold = Facts.ScopesHold,
                   .Own = Facts.Own,
                   .Promised = Facts.Asked,
                   .FindsAll = true},
                  With, Facts.Memory);
  All.append(Facts.Memory.Obstacles);
  Add(findSafeLoads());
  Add(checkInvariants());
  return All;
}

std::optional<Refusal> Analyzer::run() {
  if (std::optional<Refusal> Why = checkShape())
    return Why;
  // The last call to set `errno` has to stay the last.
  for (BasicBlock *Block : Facts.Order)
    for (Instruction &I : *Block)
      if (!SetErrno.empty() && I.mayWriteToMemory() &&
          Facts.QuickCalls.erase(&I))
        SetErrno.push_back(&I);
  if (std::optional<Refusal> Why = findExits())
    return Why;
  if (std::optional<Refusal> Why = findCarried())
    return Why;

  Facts.Where = findAddresses(L, Facts.Order, Facts.Carried, With);
  bool SetsErrno =
      !SetErrno.empty() ||
      any_of(Facts.QuickCalls, std::mem_fn(&Instruction::mayWriteToMemory));
  for (const Access &A : Facts.Where.Accesses) {
    if (SetsErrno && mayBeErrno(A))
      return Refusal{.Why = Reason::Errno, .At = A.Inst};
    if (A.Is == Access::Kind::Packed &&
        Facts.Own.holds(getLoadStorePointerOperand(A.Inst)))
      return Refusal{.Why = Reason::SharedLocal, .At = A.Inst};
  }
  if (std::optional<Refusal> Why =
          findDependences(L, Facts.Where,
                          {.Hoisted = Facts.Hoisted,
                           .ScopesHold = Facts.ScopesHold,
                           .Own = Facts.Own,
                           .Promised = Facts.Asked},
                          With, Facts.Memory))
    return Why;
  if (std::optional<Refusal> Why =
          Facts.Memory.Conflicts.empty() ? std::nullopt : findSerial())
    return Why;
  for (const Access &A : Facts.Where.Accesses)
    if (A.Choice && !Facts.Serial.contains(A.Inst) && isChosenInTurn(A.Choice))
      return Facts.WhySerial;
  if (std::optional<Refusal> Why = orderCalls(Facts, With))
    return Why;
  if (std::optional<Refusal> Why = findSafeLoads())
    return Why;
  findUnchanging();
  if (Facts.Calls.empty() && Facts.Serial.empty()) {
    findForwarded();
    findReloaded();
  }
  return checkInvariants();
}

} // namespace

std::optional<Refusal> analyzeLoop(LoopFacts &Facts, const Analyses &With) {
  return Analyzer(Facts, With).run();
}

SmallVector<Refusal> findObstacles(Loop &L, const Analyses &With) {
  LoopFacts Facts(L);
  return Analyzer(Facts, With).findAll();
}

std::optional<Refusal> describeLoop(LoopFacts &Facts, const Analyses &With) {
  return Analyzer(Facts, With).describe();
}

} // namespace lanewise::autovec

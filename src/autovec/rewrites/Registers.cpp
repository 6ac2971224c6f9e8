/// \file
/// A store of bytes may change any member, so LLVM loads the loop's own pointer
/// and bound anew in each iteration, and keeps its accumulators in memory:
///
///     for (i = 0; i < this->n; ++i)       p = this->p;  n = this->n
///       this->p[i] += k;             =>   if (p[0..n) is apart from both)
///                                           for (i = 0; i < n; ++i) p[i] += k;
///                                         else the loop as it was

#include "analysis/Instructions.h"
#include "autovec/nests/Analyze.h"
#include "autovec/nests/Calls.h"
#include "autovec/rewrites/Steps.h"
#include "support/Loops.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

/// The accesses to one address that does not change.
struct Place {
  bool isWritten() const { return any_of(Accesses, IsaPred<StoreInst>); }

  SmallVector<Instruction *, 2> Accesses;
  /// The phi in which LLVM carries what it holds, in place of loading it.
  PHINode *Mirror = nullptr;
};

/// The loads that see memory as it is on entry to a loop.
class EntryLoads {
public:
  /// Finds those just ahead of \p L.
  EntryLoads(const Loop &L, ScalarEvolution &SE);

  /// Adds one that the first iteration makes before any store.
  void add(LoadInst &Load);
  /// Whether one of them has read what \p Access would, if it were made on
  /// entry. Then its address is good.
  bool cover(Instruction &Access);
  void rename(Value *From, Value *To) { Names[From] = nameOf(To); }

private:
  const SCEV *nameOf(Value *V) {
    return SCEVParameterRewriter::rewrite(SE.getSCEV(V), SE, Names);
  }

  ScalarEvolution &SE;
  DenseMap<std::pair<const SCEV *, Type *>, LoadInst *> ByAddress;
  /// All the loads of one place go by the name of the first.
  ValueToSCEVMapTy Names;
};

EntryLoads::EntryLoads(const Loop &L, ScalarEvolution &SE) : SE(SE) {
  constexpr unsigned MaxBlocks = 4;
  SmallVector<LoadInst *> Ahead;
  BasicBlock *Block = L.getLoopPredecessor();
  for (unsigned Count = 0; Block && Count < MaxBlocks; ++Count) {
    auto Write = find_if(reverse(*Block), [](const Instruction &I) {
      return I.mayWriteToMemory() && !isHint(I);
    });
    for (Instruction &I : make_range(Block->rbegin(), Write))
      if (auto *Load = dyn_cast<LoadInst>(&I))
        Ahead.push_back(Load);
    Block = Write == Block->rend() ? Block->getSinglePredecessor() : nullptr;
  }
  for (LoadInst *Load : reverse(Ahead))
    add(*Load);
}

void EntryLoads::add(LoadInst &Load) {
  if (!cover(Load))
    ByAddress[{nameOf(Load.getPointerOperand()), Load.getType()}] = &Load;
}

bool EntryLoads::cover(Instruction &Access) {
  LoadInst *First = ByAddress.lookup(
      {nameOf(getLoadStorePointerOperand(&Access)), getLoadStoreType(&Access)});
  if (First && SE.isSCEVable(Access.getType()))
    rename(&Access, First);
  return First != nullptr;
}

/// What would be the same in each iteration if no store reached it.
class SteadyValues {
public:
  /// A sketch lacks the loads ahead of its loop, so a trial takes addresses on
  /// trust.
  SteadyValues(Loop &L, const Analyses &With, bool IsTrial);

  /// Whether one stands in the planner's way.
  bool isInTheWay() const;

  /// Each comes after its operands.
  SetVector<Instruction *> Steady;
  /// Those that are stored to, and so are carried.
  SmallVector<Place, 2> Updated;

private:
  bool isSteady(Value *V) const {
    return L.isLoopInvariant(V) || Steady.contains(cast<Instruction>(V));
  }
  bool mayLoadAhead(Instruction &Access) const;
  bool staysSteady(Instruction &I) const;
  PHINode *mirrorOf(const Place &Own) const;
  void find();

  Loop &L;
  const Analyses &With;
  bool IsTrial;
  SmallVector<Instruction *> All;
  /// Phis that are assumed to start with what they go on with.
  SmallPtrSet<const Value *, 4> Assumed;
  SmallPtrSet<const Instruction *, 4> Excluded;
  /// The accesses whose address may be bad until the loop has made a store.
  SmallPtrSet<const Instruction *, 4> Unfounded;
};

/// Whether the first iteration makes \p Access, or its address is known to be
/// good.
bool SteadyValues::mayLoadAhead(Instruction &Access) const {
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  Exiting.push_back(L.getLoopLatch());
  Value *Address = getLoadStorePointerOperand(&Access);
  return all_of(Exiting,
                [&](BasicBlock *Block) {
                  return With.Dominators.dominates(Access.getParent(), Block);
                }) ||
         (L.isLoopInvariant(Address) &&
          isSafeToLoadUnconditionally(Address, getLoadStoreType(&Access),
                                      getLoadStoreAlignment(&Access),
                                      Access.getDataLayout(),
                                      L.getLoopPredecessor()->getTerminator(),
                                      &With.Assumptions, &With.Dominators));
}

bool SteadyValues::staysSteady(Instruction &I) const {
  if (isa<PHINode>(I))
    return Assumed.contains(&I);
  return all_of(I.operand_values(), [&](Value *V) { return isSteady(V); }) &&
         !Excluded.contains(&I) &&
         (isa<LoadInst>(I) ? isLaneAccess(I) && mayLoadAhead(I)
                           : !I.isTerminator() && !I.mayReadOrWriteMemory() &&
                                 isSafeToSpeculativelyExecute(&I));
}

/// It starts with a load from there, and takes each value that is stored.
PHINode *SteadyValues::mirrorOf(const Place &Own) const {
  auto *Store = dyn_cast<StoreInst>(Own.Accesses.front());
  BasicBlock *Before = L.getLoopPredecessor();
  for (PHINode &Phi : L.getHeader()->phis()) {
    auto *First = dyn_cast<LoadInst>(Phi.getIncomingValueForBlock(Before));
    auto *Merge =
        dyn_cast<PHINode>(Phi.getIncomingValueForBlock(L.getLoopLatch()));
    if (!Store || Own.Accesses.size() != 1 || !First || !Merge ||
        First->getPointerOperand() != Store->getPointerOperand() ||
        Store->getParent()->getSingleSuccessor() != Merge->getParent() ||
        !leavesOnlyAtLatch(L))
      continue;
    if (all_of(Merge->blocks(), [&](BasicBlock *From) {
          return Merge->getIncomingValueForBlock(From) ==
                 (From == Store->getParent() ? Store->getValueOperand() : &Phi);
        }))
      return &Phi;
  }
  return nullptr;
}

void SteadyValues::find() {
  Steady.clear();
  Unfounded.clear();
  // What is loaded after a store may have been no pointer before it.
  SmallPtrSet<const Value *, 8> Late;
  EntryLoads Early(L, With.Evolution);
  bool HasStored = false;
  for (Instruction *I : All) {
    bool UsesLate =
        !isa<PHINode>(I) &&
        any_of(I->operand_values(), [&](Value *V) { return Late.contains(V); });
    if (Value *Address = getLoadStorePointerOperand(I);
        Address && !IsTrial && !Early.cover(*I) && Late.contains(Address))
      Unfounded.insert(I);
    HasStored |= isa<StoreInst>(I);
    if (!staysSteady(*I) || Unfounded.contains(I))
      continue;
    Steady.insert(I);
    if (auto *Phi = dyn_cast<PHINode>(I))
      Early.rename(Phi, Phi->getIncomingValueForBlock(L.getLoopPredecessor()));
    else if (isa<LoadInst>(I) && !HasStored)
      Early.add(cast<LoadInst>(*I));
    else if (UsesLate || isa<LoadInst>(I))
      Late.insert(I);
  }
}

SteadyValues::SteadyValues(Loop &L, const Analyses &With, bool IsTrial)
    : L(L), With(With), IsTrial(IsTrial) {
  LoopBlocksRPO Order(&L);
  Order.perform(&With.Loops);
  for (BasicBlock *Block : Order)
    append_range(All, make_pointer_range(*Block));
  auto NextOf = [&](const PHINode &Phi) {
    return Phi.getIncomingValueForBlock(L.getLoopLatch());
  };
  // LLVM loads a member after the store, for the next iteration.
  for (PHINode &Phi : L.getHeader()->phis())
    if (isa<LoadInst>(NextOf(Phi)) && Phi.getType()->isIntOrPtrTy())
      Assumed.insert(&Phi);

  for (bool Again = true; std::exchange(Again, false);) {
    find();
    MapVector<const SCEV *, Place> Places;
    for (Instruction *I : All)
      if (Value *Address = getLoadStorePointerOperand(I);
          Address && isSteady(Address))
        Places[With.Evolution.getSCEV(Address)].Accesses.push_back(I);
    Updated.clear();
    for (const Place &Own : make_second_range(Places)) {
      if (!Own.isWritten())
        continue;
      for (Instruction *I : Own.Accesses)
        Again |= Excluded.insert(I).second;
      Type *Ty = getLoadStoreType(Own.Accesses.front());
      auto Loads = make_filter_range(Own.Accesses, IsaPred<LoadInst>);
      if (all_of(Own.Accesses,
                 [&](Instruction *I) {
                   return isLaneAccess(*I) && getLoadStoreType(I) == Ty;
                 }) &&
          (Loads.empty() || any_of(Own.Accesses, [&](Instruction *I) {
             return mayLoadAhead(*I) && !Unfounded.contains(I);
           })))
        Updated.emplace_back(Own).Mirror = mirrorOf(Own);
    }
    for (PHINode &Phi : L.getHeader()->phis())
      Again |= !isSteady(NextOf(Phi)) && Assumed.erase(&Phi);
  }
}

bool SteadyValues::isInTheWay() const {
  if (any_of(Unfounded, IsaPred<LoadInst>))
    return false;
  // The planner carries a value that is loaded and stored in each iteration.
  if (any_of(Updated, [&](const Place &Own) {
        return Own.Accesses.size() > 2 ||
               any_of(Own.Accesses, [&](Instruction *I) {
                 return !With.runsAlways(I->getParent(), L) ||
                        !L.isLoopInvariant(getLoadStorePointerOperand(I));
               });
      }))
    return true;
  SetVector<Instruction *> Derived(
      from_range, make_filter_range(Steady, IsaPred<LoadInst>));
  for (unsigned Index = 0; Index < Derived.size(); ++Index)
    for (User *U : Derived[Index]->users()) {
      auto *I = cast<Instruction>(U);
      if (!L.contains(I))
        continue;
      if (getLoadStorePointerOperand(I) == Derived[Index] ||
          (I->isTerminator() && L.isLoopExiting(I->getParent())))
        return true;
      if (!I->mayReadOrWriteMemory())
        Derived.insert(I);
    }
  return false;
}

Value *haveSameBits(IRBuilderBase &B, Value *X, Value *Y) {
  Type *Bits = B.getIntNTy(
      B.GetInsertBlock()->getDataLayout().getTypeSizeInBits(X->getType()));
  return B.CreateFreeze(B.CreateICmpEQ(B.CreateBitOrPointerCast(X, Bits),
                                       B.CreateBitOrPointerCast(Y, Bits)));
}

class RegisterKeeper {
public:
  explicit RegisterKeeper(Site &Here) : Here(Here), B(Here.checkpoint()) {}

  bool run();

private:
  void hoist(const SetVector<Instruction *> &Steady);
  void carry(const Place &Own);
  Value *isKnownAt(Value *Condition, bool Wanted, const SCEV *Iteration);
  Value *leavesAt(const SCEV *Iteration);

  Site &Here;
  IRBuilder<> B;
  Value *Holds = B.getTrue();
  /// The loads ahead of the loop, and the stores after it.
  SmallVector<Instruction *> Moved;
  SmallVector<AllocaInst *> Variables;
  SmallVector<BasicBlock *> Exits;
};

void RegisterKeeper::hoist(const SetVector<Instruction *> &Steady) {
  Loop &L = Here.loop();
  SmallVector<std::array<WeakTrackingVH, 2>> Equal;
  for (Instruction *I : Steady) {
    if (auto *Phi = dyn_cast<PHINode>(I)) {
      Value *First = Phi->getIncomingValueForBlock(L.getLoopPreheader());
      Equal.push_back({First, Phi->getIncomingValueForBlock(L.getLoopLatch())});
      Phi->replaceAllUsesWith(First);
      Phi->eraseFromParent();
      continue;
    }
    I->moveBefore(B.GetInsertPoint());
    I->dropUBImplyingAttrsAndUnknownMetadata({LLVMContext::MD_tbaa});
    I->updateLocationAfterHoist();
    if (isa<LoadInst>(I))
      Moved.push_back(I);
  }
  for (const auto &[First, Next] : Equal)
    Holds = B.CreateAnd(Holds, haveSameBits(B, First, Next));
}

/// It is stored after the loop only if the loop has stored to it. Where the
/// source reads it too, a change of its value tells that, at no cost in the
/// loop.
void RegisterKeeper::carry(const Place &Own) {
  Instruction &Model = **find_if(Own.Accesses, IsaPred<StoreInst>);
  Type *Ty = getLoadStoreType(&Model);
  Value *Address = Model.getOperand(1);
  Align Alignment = getLoadStoreAlignment(&Model);
  AAMDNodes Tags = Model.getAAMetadata();
  for (Instruction *I : Own.Accesses) {
    Alignment = std::min(Alignment, getLoadStoreAlignment(I));
    Tags = Tags.merge(I->getAAMetadata());
  }
  auto CreateVariable = [&](Value *Initial) {
    BasicBlock &Entry = Model.getFunction()->front();
    Variables.push_back(
        IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Initial->getType()));
    B.CreateStore(Initial, Variables.back());
    return Variables.back();
  };
  bool IsRead = Own.Mirror || any_of(Own.Accesses, IsaPred<LoadInst>);
  Value *First = IsRead ? B.CreateAlignedLoad(Ty, Address, Alignment)
                        : static_cast<Value *>(Constant::getNullValue(Ty));
  AllocaInst *Variable = CreateVariable(First);
  Loop &L = Here.loop();
  if (Own.Mirror) {
    Holds =
        B.CreateAnd(Holds, haveSameBits(B, First,
                                        Own.Mirror->getIncomingValueForBlock(
                                            L.getLoopPreheader())));
    IRBuilder<>(L.getLoopLatch()->getTerminator())
        .CreateStore(Own.Mirror->getIncomingValueForBlock(L.getLoopLatch()),
                     Variable);
  }
  AllocaInst *IsStored =
      Own.Mirror || (isa<LoadInst>(Own.Accesses.front()) &&
                     Own.Accesses.front()->getParent() == L.getHeader())
          ? nullptr
          : CreateVariable(B.getInt32(0));

  StoreInst *Last = nullptr;
  for (BasicBlock *After : Exits) {
    IRBuilder<> At(After, After->getFirstInsertionPt());
    Value *Final = At.CreateLoad(Ty, Variable);
    Value *Stores =
        IsStored ? At.CreateIsNotNull(At.CreateLoad(B.getInt32Ty(), IsStored))
                 : At.CreateNot(haveSameBits(At, Final, First));
    At.SetInsertPoint(
        SplitBlockAndInsertIfThen(Stores, At.GetInsertPoint(), false));
    Last = At.CreateAlignedStore(Final, Address, Alignment);
    Last->setMetadata(LLVMContext::MD_tbaa, Tags.TBAA);
  }
  Moved.push_back(Last);
  for (Instruction *I : Own.Accesses) {
    if (IsStored && isa<StoreInst>(I))
      IRBuilder<>(I).CreateStore(B.getInt32(1), IsStored);
    I->setOperand(isa<StoreInst>(I), Variable);
    I->dropUnknownNonDebugMetadata();
  }
}

/// A Boolean: that \p Condition is sure to be \p Wanted in \p Iteration.
Value *RegisterKeeper::isKnownAt(Value *Condition, bool Wanted,
                                 const SCEV *Iteration) {
  using namespace PatternMatch;
  Value *X = nullptr;
  Value *Y = nullptr;
  if (match(Condition, m_Not(m_Value(X))))
    return isKnownAt(X, !Wanted, Iteration);
  bool IsOr = match(Condition, m_LogicalOr(m_Value(X), m_Value(Y)));
  if (IsOr || match(Condition, m_LogicalAnd(m_Value(X), m_Value(Y)))) {
    X = isKnownAt(X, Wanted, Iteration);
    Y = isKnownAt(Y, Wanted, Iteration);
    return IsOr == Wanted ? B.CreateOr(X, Y) : B.CreateAnd(X, Y);
  }
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  if (!Compare)
    return B.getFalse();
  Loop &L = Here.loop();
  ScalarEvolution &SE = Here.with().Evolution;
  LoopToScevMapT Then{{&L, Iteration}};
  SmallVector<Value *, 2> Sides;
  for (Value *Side : Compare->operand_values()) {
    const SCEV *S = SCEVLoopAddRecRewriter::rewrite(SE.getSCEV(Side), Then, SE);
    if (!SE.isLoopInvariant(S, &L) || !isComputableAhead(S, L, SE))
      return B.getFalse();
    Sides.push_back(Here.expand(S));
  }
  return B.CreateFreeze(B.CreateICmp(Wanted ? Compare->getPredicate()
                                            : Compare->getInversePredicate(),
                                     Sides[0], Sides[1]));
}

/// A Boolean: that the loop is sure to have ended with \p Iteration.
Value *RegisterKeeper::leavesAt(const SCEV *Iteration) {
  Loop &L = Here.loop();
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  Value *Leaves = B.getFalse();
  for (BasicBlock *Block : Exiting)
    if (auto *Exit = dyn_cast<BranchInst>(Block->getTerminator());
        Exit && Here.with().runsAlways(Block, L))
      Leaves =
          B.CreateOr(isKnownAt(Exit->getCondition(),
                               !L.contains(Exit->getSuccessor(0)), Iteration),
                     Leaves);
  return Leaves;
}

bool RegisterKeeper::run() {
  SteadyValues Found(Here.loop(), Here.with(), Here.IsTrial);
  Here.loop().getUniqueExitBlocks(Exits);
  hoist(Found.Steady);
  for (const Place &Own : Found.Updated)
    carry(Own);
  Here.refresh();
  PromoteMemToReg(Variables, Here.with().Dominators);
  Here.refresh();

  LoopFacts Facts(Here.loop());
  ScalarEvolution &SE = Here.with().Evolution;
  if (describeLoop(Facts, Here.with()) || !Facts.BackEdges)
    return false;
  for (Instruction *I : Moved) {
    const SCEV *Address = SE.getSCEV(getLoadStorePointerOperand(I));
    Facts.Where.Accesses.push_back(
        {.Inst = I,
         .Is = Access::Kind::Exact,
         .Form = {.Base = Address,
                  .Stride =
                      SE.getZero(SE.getEffectiveSCEVType(Address->getType()))},
         .High = static_cast<int64_t>(
             SE.getDataLayout().getTypeStoreSize(getLoadStoreType(I))),
         .Object = SE.getPointerBase(Address)});
  }
  auto HasMoved = [&](const Access &A, const Access &Later) {
    std::optional<APInt> Gap =
        is_contained(Moved, A.Inst)
            ? SE.computeConstantDifference(Later.Form.Base, A.Form.Base)
            : std::nullopt;
    // Two members of one object need no check.
    return is_contained(Moved, Later.Inst) &&
           (!Gap || mayMeet(A.High, Later.High, Gap->getSExtValue()));
  };
  if (!findSeparation(Facts.L, Facts.Where, HasMoved, Here.with(),
                      Facts.Memory))
    return false;
  Value *Apart = Here.check(Facts);
  B.SetInsertPoint(Here.checkpoint());
  // The count assumes that the loop ends. With its bound held, `i != *n` may
  // not, where the source ends only because a store changes the bound.
  Value *Ends = leavesAt(Facts.BackEdges);
  Here.require(B.CreateAnd({Apart, Ends, Holds}));
  return true;
}

bool hasValuesToKeep(Loop &L, const Analyses &With, bool IsTrial) {
  bool Stores = false;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block) {
      if (!isLaneAccess(I) && !isHint(I) &&
          (I.mayHaveSideEffects() || I.mayReadFromMemory()) &&
          !isComplexArithmetic(I))
        return false;
      Stores |= isa<StoreInst>(I);
    }
  return Stores && L.isInnermost() && !L.hasNoExitBlocks() &&
         SteadyValues(L, With, IsTrial).isInTheWay();
}

} // namespace

bool reloadsSteadyValues(Loop &L, const Analyses &With) {
  return hasValuesToKeep(L, With, /*IsTrial=*/false);
}

bool keepInRegisters(Site &Here) {
  if (!hasValuesToKeep(Here.loop(), Here.with(), Here.IsTrial))
    return false;
  Here.makeFallback();
  return RegisterKeeper(Here).run();
}

} // namespace lanewise::autovec

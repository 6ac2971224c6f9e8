/// \file
/// A store of bytes may change any member, so LLVM loads the loop's own pointer
/// and bound anew in each iteration, and keeps its accumulators in memory:
///
///     for (i = 0; i < this->n; ++i)        p = this->p;  n = this->n
///       this->p[i] += k;             =>    if (p[0..n) is apart from both)
///                                            for (i = 0; i < n; ++i) p[i] +=
///                                            k;
///                                          else the loop as it was

#include "analysis/Instructions.h"
#include "autovec/nests/Calls.h"
#include "autovec/rewrites/Steps.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

/// The accesses to one address that does not change.
struct Place {
  bool isWritten() const { return any_of(Accesses, IsaPred<StoreInst>); }

  SmallVector<Instruction *, 2> Accesses;
};

/// What would be the same in each iteration if no store reached it.
class SteadyValues {
public:
  SteadyValues(Loop &L, const Analyses &With);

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
  void find();

  Loop &L;
  const Analyses &With;
  SmallVector<Instruction *> All;
  /// Phis that are assumed to start with what they go on with.
  SmallPtrSet<const Value *, 4> Assumed;
  SmallPtrSet<const Instruction *, 4> Excluded;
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

void SteadyValues::find() {
  Steady.clear();
  // What is first loaded after a store may have been no pointer before it.
  SmallPtrSet<const Value *, 8> Late;
  SmallPtrSet<const SCEV *, 8> LoadedEarly;
  bool HasStored = false;
  for (Instruction *I : All) {
    HasStored |= isa<StoreInst>(I);
    bool UsesLate =
        !isa<PHINode>(I) &&
        any_of(I->operand_values(), [&](Value *V) { return Late.contains(V); });
    if (!staysSteady(*I) || (UsesLate && isa<LoadInst>(I)))
      continue;
    Steady.insert(I);
    if (isa<LoadInst>(I)) {
      const SCEV *Address = With.Evolution.getSCEV(I->getOperand(0));
      if (!HasStored)
        LoadedEarly.insert(Address);
      UsesLate =
          !LoadedEarly.contains(Address) &&
          none_of(I->users(), [&](User *U) { return Assumed.contains(U); });
    }
    if (UsesLate)
      Late.insert(I);
  }
}

SteadyValues::SteadyValues(Loop &L, const Analyses &With) : L(L), With(With) {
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
      if (all_of(Own.Accesses,
                 [&](Instruction *I) {
                   return isLaneAccess(*I) && getLoadStoreType(I) == Ty;
                 }) &&
          any_of(Own.Accesses,
                 [&](Instruction *I) { return mayLoadAhead(*I); }))
        Updated.push_back(Own);
    }
    for (PHINode &Phi : L.getHeader()->phis())
      Again |= !isSteady(NextOf(Phi)) && Assumed.erase(&Phi);
  }
}

bool SteadyValues::isInTheWay() const {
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

class RegisterKeeper {
public:
  explicit RegisterKeeper(Site &Here) : Here(Here), B(Here.checkpoint()) {}

  bool run();

private:
  void hoist(const SetVector<Instruction *> &Steady);
  AllocaInst *carry(const Place &Own);

  Site &Here;
  IRBuilder<> B;
  Value *Holds = B.getTrue();
  /// The loads ahead of the loop, and the stores after it.
  SmallVector<Instruction *> Moved;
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
    Holds = B.CreateAnd(Holds, B.CreateFreeze(B.CreateICmpEQ(First, Next)));
}

/// It is stored after the loop if it has changed, so no store is invented.
AllocaInst *RegisterKeeper::carry(const Place &Own) {
  Instruction &Model = **find_if(Own.Accesses, IsaPred<StoreInst>);
  Type *Ty = getLoadStoreType(&Model);
  Value *Address = Model.getOperand(1);
  Align Alignment = getLoadStoreAlignment(&Model);
  for (Instruction *I : Own.Accesses)
    Alignment = std::min(Alignment, getLoadStoreAlignment(I));
  BasicBlock &Entry = Model.getFunction()->front();
  AllocaInst *Variable = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Ty);
  Value *First = B.CreateFreeze(B.CreateAlignedLoad(Ty, Address, Alignment));
  B.CreateStore(First, Variable);

  SmallVector<BasicBlock *> Exits;
  Here.loop().getUniqueExitBlocks(Exits);
  StoreInst *Last = nullptr;
  for (BasicBlock *After : Exits) {
    IRBuilder<> At(After, After->getFirstInsertionPt());
    Value *Final = At.CreateLoad(Ty, Variable);
    Type *Bits = At.getIntNTy(Model.getDataLayout().getTypeSizeInBits(Ty));
    Value *Differs = At.CreateICmpNE(At.CreateBitOrPointerCast(Final, Bits),
                                     At.CreateBitOrPointerCast(First, Bits));
    At.SetInsertPoint(SplitBlockAndInsertIfThen(At.CreateFreeze(Differs),
                                                At.GetInsertPoint(), false));
    Last = At.CreateAlignedStore(Final, Address, Alignment);
    AAMDNodes Tags = Model.getAAMetadata();
    for (Instruction *I : Own.Accesses)
      Tags = Tags.merge(I->getAAMetadata());
    Last->setMetadata(LLVMContext::MD_tbaa, Tags.TBAA);
  }
  Moved.push_back(Last);
  for (Instruction *I : Own.Accesses) {
    I->setOperand(isa<StoreInst>(I), Variable);
    I->dropUnknownNonDebugMetadata();
  }
  return Variable;
}

bool RegisterKeeper::run() {
  SteadyValues Found(Here.loop(), Here.with());
  hoist(Found.Steady);
  SmallVector<AllocaInst *> Variables;
  for (const Place &Own : Found.Updated)
    Variables.push_back(carry(Own));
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
         .Form = {.Base = Address, .Stride = SE.getZero(B.getInt64Ty())},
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
  Here.require(B.CreateAnd(Apart, Holds));
  return true;
}

} // namespace

bool reloadsSteadyValues(Loop &L, const Analyses &With) {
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
         SteadyValues(L, With).isInTheWay();
}

bool keepInRegisters(Site &Here) {
  Here.makeFallback();
  return RegisterKeeper(Here).run();
}

} // namespace lanewise::autovec

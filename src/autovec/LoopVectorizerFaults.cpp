#include "autovec/LoopVectorizerFaults.h"

#include "support/Opaque.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

constexpr const char *IsVectorizedMD = "llvm.loop.isvectorized";
constexpr const char *ParallelMD = "llvm.loop.parallel_accesses";
constexpr const char *UntilLinkMD = "lanewise.kept_off_until_link";

constexpr StringRef MissesWrap = "it would miss an address that wraps round";

/// No linker for Linux puts data lower.
constexpr int64_t LowestAddress = int64_t{1} << 21;
/// No real row is longer.
constexpr unsigned RowBits = 32;

/// The selects and merges in \p L that \p Address is computed from.
SmallVector<Instruction *> choicesIn(Value *Address, const Loop &L) {
  SmallVector<Instruction *> Choices;
  SetVector<Value *> Inputs;
  Inputs.insert(Address);
  for (unsigned Index = 0; Index < Inputs.size(); ++Index) {
    auto *I = dyn_cast<Instruction>(Inputs[Index]);
    if (!I || !L.contains(I))
      continue;
    if (isa<SelectInst>(I) ||
        (isa<PHINode>(I) && I->getParent() != L.getHeader()))
      Choices.push_back(I);
    else if (isa<GetElementPtrInst, BinaryOperator, CastInst>(I))
      Inputs.insert_range(I->operand_values());
  }
  return Choices;
}

/// Adds a zero of its own to each arm, which the vectorizer does not see
/// through. It then checks each arm's range apart from the others.
void separateArms(Instruction &Choice, const Loop &L) {
  IRBuilder<> Before(L.getLoopPredecessor()->getTerminator());
  Type *Ty = Choice.getType();
  for (Use &Arm : drop_begin(Choice.operands(), isa<SelectInst>(Choice))) {
    auto *Merge = dyn_cast<PHINode>(&Choice);
    IRBuilder<> B(Merge ? Merge->getIncomingBlock(Arm)->getTerminator()
                        : &Choice);
    Value *Zero = Before.CreateFreeze(ConstantInt::get(
        Ty->isPointerTy() ? Choice.getDataLayout().getIndexType(Ty) : Ty, 0));
    Value *Moved =
        Ty->isPointerTy() ? B.CreatePtrAdd(Arm, Zero) : B.CreateAdd(Arm, Zero);
    if (Merge)
      Merge->setIncomingValueForBlock(Merge->getIncomingBlock(Arm), Moved);
    else
      Arm.set(Moved);
  }
}

bool mayLeaveAnywhere(const Loop &L) {
  return !L.getExitingBlock() ||
         any_of(L.blocks(), [](const BasicBlock *Block) {
           return !isGuaranteedToTransferExecutionToSuccessor(Block);
         });
}

/// What has to be done about the loops of one function.
struct Remedies {
  /// With what the vectorizer would do.
  MapVector<Loop *, StringRef> KeepOff;
  /// The innermost loops that the remedies below are for.
  SetVector<Loop *> Helped;
  SetVector<std::pair<Instruction *, Loop *>> Choices;
  /// The exits whose counts must not be used.
  SetVector<std::pair<BranchInst *, Loop *>> Bounds;
  /// The loads that must not be given what an earlier iteration stored.
  SetVector<std::pair<LoadInst *, Loop *>> Reloads;
};

/// Has analyses of its own, since those of LLVM's passes remember what they
/// have been asked, and then answer differently.
class FaultFinder {
public:
  FaultFinder(Function &F, FunctionAnalysisManager &AM)
      : Costs(AM.getResult<TargetIRAnalysis>(F)),
        Loops(AM.getResult<LoopAnalysis>(F)),
        Dominators(AM.getResult<DominatorTreeAnalysis>(F)),
        SE(F, AM.getResult<TargetLibraryAnalysis>(F),
           AM.getResult<AssumptionAnalysis>(F), Dominators, Loops),
        Accesses(SE, AM.getResult<AAManager>(F), Dominators, Loops, &Costs,
                 &AM.getResult<TargetLibraryAnalysis>(F),
                 &AM.getResult<AssumptionAnalysis>(F)) {}

  Remedies run();

private:
  bool losesWrapTest(const Loop &L);
  bool loadsPastLastField(Loop &L, const LoopAccessInfo &Memory);
  bool isAlwaysAccessed(const Value *Address, const Loop &L) const;
  void findReloads(Loop &L, const MemoryDepChecker &Order);
  void findFarStarts(Loop &L, const RuntimePointerChecking &Checks);
  void findHugeBounds(Loop &L, const RuntimePointerChecking &Checks);

  TargetTransformInfo &Costs;
  LoopInfo &Loops;
  DominatorTree &Dominators;
  ScalarEvolution SE;
  LoopAccessInfoManager Accesses;
  Remedies Found;
};

bool FaultFinder::losesWrapTest(const Loop &L) {
  SmallVector<const SCEVPredicate *> Needed;
  SE.getPredicatedSymbolicMaxBackedgeTakenCount(&L, Needed);
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (Value *Address = getLoadStorePointerOperand(&I))
        SE.convertSCEVToAddRecWithPredicates(SE.getSCEV(Address), &L, Needed);
  for (PHINode &Carried : L.getHeader()->phis())
    if (SE.isSCEVable(Carried.getType()))
      SE.convertSCEVToAddRecWithPredicates(SE.getSCEV(&Carried), &L, Needed);

  SetVector<const SCEVWrapPredicate *> Tests;
  for (const SCEVPredicate *Some : Needed)
    if (const auto *Test = dyn_cast<SCEVWrapPredicate>(Some))
      Tests.insert(Test);
  auto Bits = [&](const SCEVWrapPredicate *Test) {
    return SE.getTypeSizeInBits(Test->getExpr()->getType());
  };
  // The vectorizer tests an unknown step for being 1, and then takes it to be.
  auto HasUnknownStep = [&](const SCEVWrapPredicate *Test) {
    return !isa<SCEVConstant>(Test->getExpr()->getStepRecurrence(SE));
  };
  return any_of(Tests, [&](const SCEVWrapPredicate *Wide) {
    return any_of(Tests, [&](const SCEVWrapPredicate *Narrow) {
      return Bits(Narrow) < Bits(Wide) &&
             (Wide->implies(Narrow, SE) || HasUnknownStep(Wide) ||
              HasUnknownStep(Narrow));
    });
  });
}

bool FaultFinder::loadsPastLastField(Loop &L, const LoopAccessInfo &Memory) {
  if (!Costs.enableMaskedInterleavedAccessVectorization())
    return false;
  PredicatedScalarEvolution Assuming(SE, L);
  InterleavedAccessInfo Records(Assuming, &L, &Dominators, &Loops, &Memory);
  Records.analyzeInterleaving(/*EnableMaskedInterleavedGroup=*/true);
  return any_of(Records.getInterleaveGroups(), [&](const auto *Group) {
    auto *First = dyn_cast<LoadInst>(Group->getMember(0));
    if (!First || Group->getMember(Group->getFactor() - 1) ||
        Dominators.dominates(First->getParent(), L.getLoopLatch()))
      return false;
    // A struct is there whole if its first field is.
    auto *Element = dyn_cast<GetElementPtrInst>(First->getPointerOperand());
    const DataLayout &Layout = First->getDataLayout();
    return !Element || Element->getNumIndices() != 1 ||
           !Element->getSourceElementType()->isStructTy() ||
           Layout.getTypeAllocSize(Element->getSourceElementType()) <
               Group->getFactor() * Layout.getTypeAllocSize(First->getType());
  });
}

bool FaultFinder::isAlwaysAccessed(const Value *Address, const Loop &L) const {
  return any_of(Address->users(), [&](const User *U) {
    const auto *I = dyn_cast<Instruction>(U);
    return I && getLoadStorePointerOperand(I) == Address && L.contains(I) &&
           Dominators.dominates(I->getParent(), L.getLoopLatch());
  });
}

void FaultFinder::findReloads(Loop &L, const MemoryDepChecker &Order) {
  using Dependence = MemoryDepChecker::Dependence;
  if (!Order.getDependences())
    return;
  SmallVector<LoadInst *> Loads;
  for (const Dependence &Each : *Order.getDependences()) {
    Instruction *From = Each.getSource(Order), *To = Each.getDestination(Order);
    auto *Load = dyn_cast<LoadInst>(isa<LoadInst>(From) ? From : To);
    if (Load && (Each.isBackward() || Each.isForward()) &&
        SE.getSCEV(getLoadStorePointerOperand(From)) !=
            SE.getSCEV(getLoadStorePointerOperand(To)))
      Loads.push_back(Load);
  }
  if (!Loads.empty() && losesWrapTest(L))
    for (LoadInst *Load : Loads)
      Found.Reloads.insert({Load, &L});
}

void FaultFinder::findFarStarts(Loop &L, const RuntimePointerChecking &Checks) {
  for (const RuntimePointerChecking::PointerInfo &Range : Checks.Pointers) {
    if (!startsFarBelowBase(Range.Start))
      continue;
    SmallVector<Instruction *> Choices = choicesIn(Range.PointerValue, L);
    for (Instruction *Choice : Choices)
      if (SE.isSCEVable(Choice->getType())) {
        Found.Choices.insert({Choice, &L});
        Found.Helped.insert(&L);
      }
    if (Choices.empty() && !isAlwaysAccessed(Range.PointerValue, L))
      Found.KeepOff[&L] = MissesWrap;
  }
}

void FaultFinder::findHugeBounds(Loop &L,
                                 const RuntimePointerChecking &Checks) {
  Loop *Outer = L.getParentLoop();
  auto IsHoisted = [&](const RuntimeCheckingPtrGroup &Group) {
    const auto *Low = dyn_cast<SCEVAddRecExpr>(Group.Low);
    return Low && Low->getLoop() == Outer;
  };
  if (Checks.getDiffChecks() || none_of(Checks.CheckingGroups, IsHoisted) ||
      !mayLeaveAnywhere(*Outer))
    return;
  // Any of them may be the latch, once the loop has been rotated.
  SmallVector<BasicBlock *> Exiting;
  Outer->getExitingBlocks(Exiting);
  for (BasicBlock *Block : Exiting) {
    auto *Exit = dyn_cast<BranchInst>(Block->getTerminator());
    const auto *Most = dyn_cast<SCEVConstant>(
        SE.getExitCount(Outer, Block, ScalarEvolution::ConstantMaximum));
    if (Exit && !isa<SCEVCouldNotCompute>(SE.getExitCount(Outer, Block)) &&
        (!Most || Most->getAPInt().getActiveBits() + RowBits >
                      Exit->getDataLayout().getPointerSizeInBits())) {
      Found.Bounds.insert({Exit, Outer});
      Found.Helped.insert(&L);
    }
  }
}

Remedies FaultFinder::run() {
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!L->isInnermost() || !L->getLoopPredecessor() || !L->getLoopLatch())
      continue;
    const LoopAccessInfo &Memory = Accesses.getInfo(*L);
    findReloads(*L, Memory.getDepChecker());
    if ((hasVectorizeTransformation(L) & TM_Disable) ||
        !Memory.canVectorizeMemory())
      continue;
    if (losesWrapTest(*L)) {
      Found.KeepOff[L] = MissesWrap;
    } else if (loadsPastLastField(*L, Memory)) {
      Found.KeepOff[L] = "it could read past the end of an array";
    } else if (Memory.getRuntimePointerChecking()->Need) {
      findFarStarts(*L, *Memory.getRuntimePointerChecking());
      findHugeBounds(*L, *Memory.getRuntimePointerChecking());
    }
  }
  return std::move(Found);
}

} // namespace

bool sharesLocal(const Loop &L, ScalarEvolution &Evolution) {
  struct Uses {
    bool IsStored = false;
    SmallPtrSet<const SCEV *, 2> Addresses;
  };
  DenseMap<const Value *, Uses> Locals;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I :
         make_filter_range(*Block, IsaPred<LoadInst, StoreInst>)) {
      Value *Address = getLoadStorePointerOperand(&I);
      SmallVector<const Value *, 2> Objects;
      getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
      for (const Value *Local :
           make_filter_range(Objects, IsaPred<AllocaInst>)) {
        Locals[Local].IsStored |= isa<StoreInst>(I);
        Locals[Local].Addresses.insert(Evolution.getSCEV(Address));
      }
    }
  return any_of(make_second_range(Locals), [&](const Uses &Own) {
    const auto *Moving = dyn_cast<SCEVAddRecExpr>(*Own.Addresses.begin());
    return Own.IsStored &&
           !(Own.Addresses.size() == 1 && Moving && Moving->getLoop() == &L &&
             Evolution.isKnownNonZero(Moving->getStepRecurrence(Evolution)));
  });
}

bool startsFarBelowBase(const SCEV *Address) {
  while (const auto *Moving = dyn_cast<SCEVAddRecExpr>(Address))
    Address = Moving->getStart();
  const auto *Offset = isa<SCEVAddExpr>(Address)
                           ? dyn_cast<SCEVConstant>(Address->operands().front())
                           : nullptr;
  return Offset && Offset->getAPInt().sle(-LowestAddress);
}

PreservedAnalyses
LoopVectorizerFaultsPass::run(Function &F, FunctionAnalysisManager &AM) const {
  if (AM.getResult<LoopAnalysis>(F).empty())
    return PreservedAnalyses::all();
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (getBooleanLoopAttribute(L, UntilLinkMD)) {
      addStringMetadataToLoop(L, UntilLinkMD, 0);
      addStringMetadataToLoop(L, IsVectorizedMD, 0);
    }
    if (findOptionMDForLoop(L, ParallelMD) &&
        sharesLocal(*L, AM.getResult<ScalarEvolutionAnalysis>(F)))
      L->setLoopID(makePostTransformationMetadata(
          F.getContext(), L->getLoopID(), {ParallelMD}, {}));
    // It could never take such a loop, so that needs no remark.
    if (L->isInnermost() &&
        any_of(predecessors(L->getHeader()), [](const BasicBlock *From) {
          return isa<IndirectBrInst, CallBrInst>(From->getTerminator());
        }))
      addStringMetadataToLoop(L, IsVectorizedMD, 1);
  }
  auto [KeepOff, Helped, Choices, Bounds, Reloads] = FaultFinder(F, AM).run();
  MapVector<const Loop *, std::string> Changed;
  for (auto [Load, L] : Reloads) {
    Use &Address = Load->getOperandUse(LoadInst::getPointerOperandIndex());
    IRBuilder<> B(Load);
    Address.set(opaqueCopy(B, Address));
    Changed[L] = ("kept LLVM from reusing what this loop has stored, since " +
                  MissesWrap)
                     .str();
  }
  if (BeforeLink) {
    Helped.insert_range(KeepOff.keys());
    for (Loop *L : Helped) {
      addStringMetadataToLoop(L, UntilLinkMD, 1);
      addStringMetadataToLoop(L, IsVectorizedMD, 1);
    }
    return Changed.empty() ? PreservedAnalyses::all()
                           : PreservedAnalyses::allInSet<CFGAnalyses>();
  }
  for (auto [Choice, L] : Choices) {
    separateArms(*Choice, *L);
    Changed[L] = "had LLVM's vectorizer check each address that this loop may "
                 "choose, since one range for all could wrap round";
  }
  for (auto [Exit, L] : Bounds) {
    Exit->setCondition(IRBuilder<>(Exit).CreateFreeze(Exit->getCondition()));
    Changed[L] = "kept LLVM's checks for overlap inside this loop, since a "
                 "range up to its bound could wrap round";
  }
  for (auto [L, Why] : KeepOff) {
    addStringMetadataToLoop(L, IsVectorizedMD, 1);
    Changed[L] = ("kept LLVM's vectorizer off this loop, since " + Why).str();
  }
  for (const auto &[L, Text] : Changed)
    AM.getResult<OptimizationRemarkEmitterAnalysis>(F).emit(
        OptimizationRemark(Pass, "Safeguard", L->getStartLoc(), L->getHeader())
        << Text);
  return Changed.empty() ? PreservedAnalyses::all()
                         : PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise::autovec

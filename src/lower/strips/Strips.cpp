#include "lower/strips/Strips.h"

#include "lower/loops/CommonCase.h"
#include "lower/strips/Broadcasts.h"
#include "lower/strips/Reorder.h"
#include "lower/strips/Slots.h"
#include "lower/strips/StripPlan.h"
#include "support/Marks.h"
#include "support/Passes.h"
#include "support/Remarks.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

/// On a loop that runs only where its copy for the common case cannot.
constexpr const char *FallbackMD = "lanewise.loop.fallback";
/// An outer product holds two operands, streams a third, and may need a spare.
constexpr unsigned HeldOperands = 4;

/// Whether the values that \p L carries leave no room for \p Operands more.
bool overflowsRegisters(const Loop &L, const Target &Machine,
                        unsigned Operands) {
  for (const PHINode &Carried : L.getHeader()->phis())
    Operands += registersFor(&Carried, Machine);
  return Operands > Machine.registers();
}

/// Whether \p I only informs the optimizer or the cache.
bool isHint(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && is_contained({Intrinsic::assume, Intrinsic::prefetch,
                               Intrinsic::experimental_noalias_scope_decl},
                              Call->getIntrinsicID());
}

/// The first instruction that keeps \p L from running more than once.
const Instruction *findObstacle(const Loop &L, bool AllowSlots) {
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (isa<AllocaInst>(I) ||
          (I.isTerminator() && !isa<BranchInst, SwitchInst>(I)) ||
          (I.mayHaveSideEffects() && !isHint(I) &&
           !(AllowSlots && writesSlot(I, L))))
        return &I;
  return nullptr;
}

/// Adds a copy of \p L that runs \p Code, from the end of \p Before to the
/// exit. Returns the block that it leaves through.
BasicBlock *appendStrip(const Loop &L, const Schedule &Code,
                        BasicBlock *Preheader, BasicBlock *Before) {
  BasicBlock *Exit = L.getUniqueExitBlock();
  ValueToValueMapTy Copies;
  auto CopyOf = [&](BasicBlock *Block) {
    return cast<BasicBlock>(Copies[Block]);
  };
  for (BasicBlock *Block :
       concat<BasicBlock *const>(L.getBlocks(), ArrayRef(Exit)))
    Copies[Block] = BasicBlock::Create(Exit->getContext(), "strip",
                                       Exit->getParent(), Exit);
  Copies[Preheader] = Before;
  Before->getTerminator()->setSuccessor(0, CopyOf(L.getHeader()));

  for (Instruction *I : Code)
    Copies[I] = I->clone();
  auto Place = [&](Instruction *I) {
    auto *Copy = cast<Instruction>(Copies[I]);
    BasicBlock *Block = CopyOf(I->getParent());
    Copy->insertInto(Block, isa<PHINode>(I) ? Block->getFirstNonPHIIt()
                                            : Block->end());
    RemapInstruction(Copy, Copies,
                     RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
  };
  for (Instruction *I : Code)
    if (!I->isTerminator())
      Place(I);
  for (BasicBlock *Block : L.blocks())
    Place(Block->getTerminator());
  for (PHINode &Output : Exit->phis())
    if (Value *Copy = Copies.lookup(&Output))
      Output.replaceAllUsesWith(Copy);
  BranchInst::Create(Exit, CopyOf(Exit));
  return CopyOf(Exit);
}

/// Moves the load and the store of a slot next to its strip, so that it takes
/// no register from the others. The strips lie between the \p Joints.
void moveToStrip(const Slot &Copies, ArrayRef<BasicBlock *> Joints) {
  auto *Final = dyn_cast<Instruction>(Copies.After->getValueOperand());
  const auto *After =
      find(Joints.drop_front(), Final ? Final->getParent() : nullptr);
  if (After == Joints.end())
    return;
  Copies.After->moveBefore((*After)->getTerminator()->getIterator());
  BasicBlock *Before = *std::prev(After);
  if (all_of(Copies.Before->uses(), [&](const Use &U) {
        auto *Phi = dyn_cast<PHINode>(U.getUser());
        return Phi && Phi->getIncomingBlock(U) == Before;
      }))
    Copies.Before->moveBefore(Before->getTerminator()->getIterator());
}

/// Requires: \p L is simplified, in LCSSA form and has one exit block.
void replaceByStrips(Loop &L, ArrayRef<Schedule> Strips, ArrayRef<Slot> Slots) {
  SmallVector<BasicBlock *> Joints{L.getLoopPreheader()};
  for (const Schedule &Code : Strips)
    Joints.push_back(appendStrip(L, Code, Joints.front(), Joints.back()));
  for (PHINode &Output : make_early_inc_range(L.getUniqueExitBlock()->phis()))
    Output.eraseFromParent();
  for (BasicBlock *Block : L.blocks())
    Block->dropAllReferences();
  for (BasicBlock *Block : L.blocks())
    Block->eraseFromParent();
  for (const Slot &Copies : Slots)
    moveToStrip(Copies, Joints);
}

/// Whether \p L wants strips, once its slots are in registers.
bool isLarge(const Loop &L, const Target &Machine) {
  return findObstacle(L, /*AllowSlots=*/false) ||
         overflowsRegisters(L, Machine, HeldOperands);
}

/// Gives \p L a copy without the code that it seldom runs, such as the gather
/// for an unsigned index that wraps round. Each strip would repeat that code.
/// Returns whether it has changed anything.
bool copyCommonCase(Loop &L, const Target &Machine,
                    FunctionAnalysisManager &AM) {
  Function &F = *L.getHeader()->getParent();
  if (F.hasOptSize() || !L.isInnermost() || L.getNumBlocks() == 1 ||
      getBooleanLoopAttribute(&L, FallbackMD) ||
      findObstacle(L, /*AllowSlots=*/true) || !isLarge(L, Machine))
    return false;
  auto &Tree = AM.getResult<DominatorTreeAnalysis>(F);
  auto &Loops = AM.getResult<LoopAnalysis>(F);
  auto &SE = AM.getResult<ScalarEvolutionAnalysis>(F);
  simplifyLoop(&L, &Tree, &Loops, &SE, nullptr, nullptr,
               /*PreserveLCSSA=*/false);
  if (!L.isLoopSimplifyForm())
    return true;
  formLCSSARecursively(*L.getOutermostLoop(), Tree, &Loops, &SE);
  thawIndices(L, SE);
  CommonCase Common(L, SE, Loops, Tree);
  if (Common.blocks().size() < L.getNumBlocks() && &Common.specialise() != &L) {
    addStringMetadataToLoop(&L, FallbackMD, 1);
    L.setLoopAlreadyUnrolled();
  }
  return true;
}

/// Returns whether it has changed anything, which may have deleted \p L.
bool stripLoop(Loop &L, const Target &Machine, FunctionAnalysisManager &AM) {
  Function &F = *L.getHeader()->getParent();
  auto &Remarks = AM.getResult<OptimizationRemarkEmitterAnalysis>(F);
  auto Decline = [&](StringRef Reason) {
    if (L.isInnermost() && !getBooleanLoopAttribute(&L, FallbackMD) &&
        overflowsRegisters(L, Machine, /*Operands=*/0))
      Remarks.emit(OptimizationRemarkMissed(RippleRemarks, "Spills",
                                            L.getStartLoc(), L.getHeader())
                   << "the blocks of this loop do not fit the registers, and "
                      "it cannot run in strips: "
                   << Reason);
  };
  if (findObstacle(L, /*AllowSlots=*/true)) {
    Decline("it has side effects");
    return false;
  }
  if (!isLarge(L, Machine))
    return false;

  auto &Tree = AM.getResult<DominatorTreeAnalysis>(F);
  auto &Loops = AM.getResult<LoopAnalysis>(F);
  bool Changed = simplifyLoop(&L, &Tree, &Loops, nullptr, nullptr, nullptr,
                              /*PreserveLCSSA=*/false);
  if (!L.isLoopSimplifyForm() || !L.getUniqueExitBlock()) {
    Decline("it has several exits");
    return Changed;
  }
  SmallVector<Slot> Slots;
  if (findObstacle(L, /*AllowSlots=*/false)) {
    Slots = promoteSlots(L, Tree);
    if (Slots.empty())
      return Changed;
    Changed = true;
  }
  if (Machine.broadcastsFromMemory())
    for (BasicBlock *Block : L.blocks())
      Changed |= broadcastFromMemory(*Block);
  Changed |= formLCSSARecursively(L, Tree, &Loops, nullptr);
  std::vector<Schedule> Strips = planStrips(L, Machine);
  if (Strips.size() < 2) {
    Decline("they would repeat too much work");
    return Changed;
  }
  Remarks.emit(OptimizationRemark(RippleRemarks, "Strips", L.getStartLoc(),
                                  L.getHeader())
               << versionLabel(*L.getHeader()->getParent())
               << "this loop runs in " << ore::NV("Strips", Strips.size())
               << " strips, so that its blocks fit the registers");
  replaceByStrips(L, Strips, Slots);
  return true;
}

/// Calls \p Change on the loops that \p F has now, outermost first, unless they
/// have been deleted since. Returns whether any call changed something.
bool changeLoops(Function &F, FunctionAnalysisManager &AM,
                 function_ref<bool(Loop &)> Change) {
  SmallVector<WeakVH> Headers;
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    Headers.emplace_back(L->getHeader());
  bool Changed = false;
  for (Value *Header : Headers)
    if (Header && Change(*AM.getResult<LoopAnalysis>(F).getLoopFor(
                      cast<BasicBlock>(Header)))) {
      AM.invalidate(F, PreservedAnalyses::none());
      Changed = true;
    }
  return Changed;
}

} // namespace

PreservedAnalyses StripsPass::run(Function &F, FunctionAnalysisManager &AM) {
  if (!isVectorized(F))
    return PreservedAnalyses::all();
  std::unique_ptr<Target> Owned = Target::of(F, AM);
  const Target &Machine = *Owned;
  if (changeLoops(F, AM,
                  [&](Loop &L) { return copyCommonCase(L, Machine, AM); }))
    runPass(SimplifyCFGPass(), F, AM);
  changeLoops(F, AM, [&](Loop &L) { return stripLoop(L, Machine, AM); });
  // Code that is never reached may be its own operand.
  for (BasicBlock *Block : depth_first(&F))
    reorderForRegisters(*Block, Machine, AM.getResult<AAManager>(F));
  return PreservedAnalyses::none();
}

} // namespace lanewise::lower

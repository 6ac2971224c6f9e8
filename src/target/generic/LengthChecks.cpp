#include "target/generic/LengthChecks.h"

#include "support/Marks.h"
#include "target/Architecture.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MustExecute.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::generic {

namespace {

constexpr StringLiteral CheckAttr = "lanewise-length-check";
constexpr StringLiteral PendingAttr = "lanewise-check-length";

std::optional<LengthCheck> checkFor(const Function &F) {
  const LengthRules *Rules = Architecture::of(F).lengthRules();
  return Rules && !isLengthVersion(F) ? Rules->checkFor(F) : std::nullopt;
}

Function *defineStop(const LengthCheck &Check, Module &M) {
  IRBuilder<> B(M.getContext());
  auto *Signature = FunctionType::get(B.getVoidTy(), false);
  auto *Stop = cast<Function>(
      M.getOrInsertFunction(Check.StopName, Signature).getCallee());
  if (!Stop->isDeclaration())
    return Stop;
  Stop->setLinkage(GlobalValue::InternalLinkage);
  for (Attribute::AttrKind Kind :
       {Attribute::Naked, Attribute::NoInline, Attribute::NoReturn,
        Attribute::NoUnwind, Attribute::Cold})
    Stop->addFnAttr(Kind);
  Stop->addFnAttr("target-features", Check.StopFeatures);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Stop));
  B.CreateCall(
      InlineAsm::get(Signature, Check.Stop, "", /*hasSideEffects=*/true));
  B.CreateUnreachable();
  return Stop;
}

SmallVector<CallInst *> checksOf(Function &F) {
  SmallVector<CallInst *> Checks;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->isInlineAsm() && Call->hasFnAttr(CheckAttr))
      Checks.push_back(Call);
  return Checks;
}

void dropRepeatedChecks(Function &F, const DominatorTree &Dominators) {
  SmallVector<CallInst *> Checks = checksOf(F);
  auto IsRepeated = [&](CallInst *Check) {
    return any_of(Checks, [&](CallInst *Earlier) {
      return Earlier->getArgOperand(0) == Check->getArgOperand(0) &&
             Dominators.dominates(Earlier, Check);
    });
  };
  for (CallInst *Check : filter_to_vector(Checks, IsRepeated))
    Check->eraseFromParent();
}

void hoist(CallInst &Check, DominatorTree &Dominators, LoopInfo &Loops) {
  while (Loop *Around = Loops.getLoopFor(Check.getParent())) {
    ICFLoopSafetyInfo Safety;
    Safety.computeLoopSafetyInfo(Around);
    if (!Safety.isGuaranteedToExecute(Check, &Dominators, Around))
      return;
    BasicBlock *Preheader = Around->getLoopPreheader();
    if (!Preheader)
      Preheader = InsertPreheaderForLoop(Around, &Dominators, &Loops, nullptr,
                                         /*PreserveLCSSA=*/false);
    if (!Preheader)
      return;
    Check.moveBefore(Preheader->getTerminator()->getIterator());
    Check.updateLocationAfterHoist();
  }
}

/// Blocks outside any loop, of which one runs before any vector code does.
SmallVector<BasicBlock *> blocksBeforeVectors(Function &F,
                                              const DominatorTree &Dominators,
                                              const LoopInfo &Loops) {
  auto IsVector = [](const Value *V) { return V->getType()->isVectorTy(); };
  auto UsesVectors = [&](const Instruction &I) {
    // What a phi takes is made on the way to it.
    return !isa<PHINode>(I) &&
           (IsVector(&I) || any_of(I.operand_values(), IsVector));
  };
  SmallVector<BasicBlock *> Found;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F)) {
    if (none_of(*Block, UsesVectors))
      continue;
    while (const Loop *Around = Loops.getLoopFor(Block))
      Block = Dominators[Around->getHeader()]->getIDom()->getBlock();
    if (none_of(Found, [&](const BasicBlock *Earlier) {
          return Dominators.dominates(Earlier, Block);
        }))
      Found.push_back(Block);
  }
  return Found;
}

} // namespace

/// One instruction with no edges, so that it neither splits a block nor makes
/// its function save the return address.
void insertCheck(const LengthCheck &Check, BasicBlock::iterator Before) {
  IRBuilder<> B(Before->getParent(), Before);
  auto *Signature = FunctionType::get(B.getIntPtrTy(Before->getDataLayout()),
                                      B.getPtrTy(), false);
  CallInst *Call =
      B.CreateCall(InlineAsm::get(Signature, Check.Test, Check.Constraints,
                                  /*hasSideEffects=*/true),
                   defineStop(Check, *Before->getModule()));
  Call->addFnAttr(Attribute::get(B.getContext(), CheckAttr));
  Call->setOnlyAccessesInaccessibleMemory();
  Call->setDoesNotThrow();
}

void checkLengthOnEntry(Function &F) {
  if (std::optional<LengthCheck> Check = checkFor(F))
    insertCheck(*Check, F.front().getFirstNonPHIOrDbgOrAlloca());
}

void checkLengthBeforeVectors(Function &F) {
  if (checkFor(F))
    F.addFnAttr(PendingAttr);
}

void checkLengthUnlessChecked(Function &F) {
  if (!hasLengthCheck(F))
    checkLengthBeforeVectors(F);
}

bool hasLengthCheck(Function &F) { return !checksOf(F).empty(); }

PreservedAnalyses HoistLengthChecksPass::run(Function &F,
                                             FunctionAnalysisManager &AM) {
  if (checksOf(F).empty())
    return PreservedAnalyses::all();
  auto &Dominators = AM.getResult<DominatorTreeAnalysis>(F);
  auto &Loops = AM.getResult<LoopAnalysis>(F);
  dropRepeatedChecks(F, Dominators);
  for (CallInst *Check : checksOf(F))
    hoist(*Check, Dominators, Loops);
  dropRepeatedChecks(F, Dominators);
  return PreservedAnalyses::none();
}

PreservedAnalyses FinishLengthChecksPass::run(Module &M,
                                              ModuleAnalysisManager &AM) {
  auto &Analyses =
      AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  bool Changed = false;
  for (Function &F : M) {
    if (!F.hasFnAttribute(PendingAttr))
      continue;
    F.removeFnAttr(PendingAttr);
    auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
    if (std::optional<LengthCheck> Check = checkFor(F))
      for (BasicBlock *Block : blocksBeforeVectors(
               F, Dominators, Analyses.getResult<LoopAnalysis>(F)))
        insertCheck(*Check, Block->getFirstNonPHIOrDbgOrAlloca());
    dropRepeatedChecks(F, Dominators);
    Changed = true;
  }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace lanewise::generic

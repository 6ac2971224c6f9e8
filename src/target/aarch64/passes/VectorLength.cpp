#include "target/aarch64/passes/VectorLength.h"

#include "support/Marks.h"
#include "target/aarch64/AArch64.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MustExecute.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

constexpr StringLiteral CheckAttr = "lanewise-length-check";
constexpr StringLiteral PendingAttr = "lanewise-check-length";

/// Writes {1}, the length that {0} reads, and {2} to stderr, and traps. One
/// system call keeps the lines of several threads apart, and unlike the C
/// library it does not mind streaming mode or a live ZA.
constexpr const char *ReportAndTrap = R"(
  {0} x0, #8
  mov x2, sp
  sub sp, sp, #64
  mov x1, x2
  mov x3, #10
1:
  udiv x4, x0, x3
  msub x5, x4, x3, x0
  add w5, w5, #48
  strb w5, [x1, #-1]!
  mov x0, x4
  cbnz x0, 1b
  sub x2, x2, x1
  adr x3, 2f
  adr x5, 3f
  adr x6, 4f
  sub x4, x5, x3
  sub x6, x6, x5
  stp x3, x4, [sp]
  stp x1, x2, [sp, #16]
  stp x5, x6, [sp, #32]
  mov x0, #2
  mov x1, sp
  mov x2, #3
  mov x8, #66 // writev
  svc #0
  add sp, sp, #64
  brk #1
2: .ascii "{1}"
3: .ascii "{2}"
4: .p2align 2)";

/// What some code takes the length of a vector to be.
struct Promise {
  static std::optional<Promise> of(const Function &F);

  /// LLVM would answer any other question about the length from the promise.
  StringRef reader() const { return Streaming ? "rdsvl" : "rdvl"; }
  std::string stopName() const {
    return formatv("__lanewise_needs_{0}_{1}{2}",
                   Streaming ? "streaming" : "sve", Bits,
                   OrMore ? "_or_more" : "");
  }
  /// The function that ends the program when the promise is broken.
  Function *defineStop(Module &M) const;
  void insertCheck(BasicBlock::iterator Before) const;

  bool Streaming;
  unsigned Bits;
  bool OrMore;
};

std::optional<Promise> Promise::of(const Function &F) {
  Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
  if (!Range.isValid() || !hasScalableVectors(F))
    return std::nullopt;
  unsigned Least = Range.getVScaleRangeMin();
  bool OrMore = Range.getVScaleRangeMax() != Least;
  if (OrMore && Least == 1)
    return std::nullopt;
  return Promise{.Streaming = isStreaming(F),
                 .Bits = Least * SVEGranuleBits,
                 .OrMore = OrMore};
}

Function *Promise::defineStop(Module &M) const {
  IRBuilder<> B(M.getContext());
  auto *Signature = FunctionType::get(B.getVoidTy(), false);
  auto *Stop =
      cast<Function>(M.getOrInsertFunction(stopName(), Signature).getCallee());
  if (!Stop->isDeclaration())
    return Stop;
  Stop->setLinkage(GlobalValue::InternalLinkage);
  for (Attribute::AttrKind Kind :
       {Attribute::Naked, Attribute::NoInline, Attribute::NoReturn,
        Attribute::NoUnwind, Attribute::Cold})
    Stop->addFnAttr(Kind);
  Stop->addFnAttr("target-features", Streaming ? "+sme" : "+sve");

  std::string Message =
      formatv("lanewise: this code needs {0} vectors of {1} bits{2} "
              "(-msve-{3}vector-bits={1}{4}), but this machine's have ",
              Streaming ? "streaming" : "SVE", Bits, OrMore ? " or more" : "",
              Streaming ? "streaming-" : "", OrMore ? "+" : "");
  std::string Text =
      M.getTargetTriple().isOSLinux()
          ? formatv(ReportAndTrap, reader(), Message, " bits\\n").str()
          : "brk #1";
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Stop));
  B.CreateCall(InlineAsm::get(Signature, Text, "", /*hasSideEffects=*/true));
  B.CreateUnreachable();
  return Stop;
}

/// One instruction with no edges, so that it neither splits a block nor makes
/// its function save the link register.
void Promise::insertCheck(BasicBlock::iterator Before) const {
  IRBuilder<> B(Before->getParent(), Before);
  std::string Text = formatv("{0} $0, #1\n\tcmp $0, #{1}\n\tb.{2} .+8\n\tbl $1",
                             reader(), Bits / 8, OrMore ? "hs" : "eq");
  auto *Signature = FunctionType::get(B.getInt64Ty(), B.getPtrTy(), false);
  CallInst *Check = B.CreateCall(
      InlineAsm::get(Signature, Text, "=r,S,~{cc}", /*hasSideEffects=*/true),
      defineStop(*Before->getModule()));
  Check->addFnAttr(Attribute::get(B.getContext(), CheckAttr));
  Check->setOnlyAccessesInaccessibleMemory();
  Check->setDoesNotThrow();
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

std::optional<unsigned> checkedVScale(Function &F) {
  std::optional<Promise> Promised = Promise::of(F);
  if (!Promised || Promised->OrMore ||
      (isLengthVersion(F) ? !isVectorized(F) : checksOf(F).empty()))
    return std::nullopt;
  return Promised->Bits / SVEGranuleBits;
}

void checkLengthOnEntry(Function &F) {
  if (std::optional<Promise> Length = Promise::of(F);
      Length && !isLengthVersion(F))
    Length->insertCheck(F.front().getFirstNonPHIOrDbgOrAlloca());
}

void checkStreamingLength(BasicBlock::iterator Before, unsigned FewestBits) {
  Promise{.Streaming = true, .Bits = FewestBits, .OrMore = true}.insertCheck(
      Before);
}

void checkLengthBeforeVectors(Function &F) {
  if (Promise::of(F) && !isLengthVersion(F))
    F.addFnAttr(PendingAttr);
}

void checkLengthUnlessChecked(Function &F) {
  if (checksOf(F).empty())
    checkLengthBeforeVectors(F);
}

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
    if (std::optional<Promise> Length = Promise::of(F))
      for (BasicBlock *Block : blocksBeforeVectors(
               F, Dominators, Analyses.getResult<LoopAnalysis>(F)))
        Length->insertCheck(Block->getFirstNonPHIOrDbgOrAlloca());
    dropRepeatedChecks(F, Dominators);
    Changed = true;
  }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace lanewise::aarch64

#include "target/aarch64/passes/Unroll.h"

#include "lower/loops/CommonCase.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/za/Ownership.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

namespace lanewise::aarch64 {

using namespace lower;

namespace {

constexpr const char *OfferedMD = "lanewise.loop.ripple";

/// Limits on the instructions of an unrolled body, and on the copies in it.
constexpr unsigned MaxPartialSize = 128, MaxPartialCount = 16;
constexpr unsigned MaxWholeSize = 1024, MaxWholeCount = 64;
/// The overhead of a larger body is not worth unrolling it completely.
constexpr unsigned MaxWholeBody = 32;
/// Nor is a larger body worth a second version.
constexpr unsigned MaxCopiedSize = 128;

bool mayUnroll(const Loop &L) {
  return wasOffered(L) && hasUnrollTransformation(&L) == TM_Unspecified;
}

/// Whether \p I only names registers, or will be part of an address.
bool isFree(const Instruction &I) {
  int Index = 0;
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    return Shuffle->isConcat() || Shuffle->isExtractSubvectorMask(Index);
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->isAssumeLikeIntrinsic() ||
           Call->getIntrinsicID() == Intrinsic::vector_insert ||
           Call->getIntrinsicID() == Intrinsic::vector_extract;
  return isa<PHINode, BitCastInst, FreezeInst, GetElementPtrInst,
             InsertElementInst>(I);
}

/// The data of \p I, if it is an access that the back end will do lane by lane.
FixedVectorType *accessedByLane(const Instruction &I, const Target &Machine) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call || !I.mayReadOrWriteMemory() || Call->arg_empty())
    return nullptr;
  auto *Data = dyn_cast<FixedVectorType>(
      (I.getType()->isVoidTy() ? I.getOperand(0) : &I)->getType());
  switch (Call->getIntrinsicID()) {
  case Intrinsic::masked_load:
  case Intrinsic::masked_store:
    return Data && !Machine.masksMemory(Data) ? Data : nullptr;
  case Intrinsic::masked_gather:
  case Intrinsic::masked_scatter:
    return Machine.prefersGathers() ? nullptr : Data;
  default:
    return nullptr;
  }
}

/// About how many instructions \p I becomes if it works on vectors, or else 0.
unsigned vectorSizeOf(const Instruction &I, const Target &Machine) {
  // A test, a branch and an access.
  if (FixedVectorType *Data = accessedByLane(I, Machine))
    return 3 * Data->getNumElements();
  unsigned Size = 0;
  auto Consider = [&](Type *Ty) {
    if (auto *Fixed = dyn_cast<FixedVectorType>(Ty))
      Size = std::max(Size, divideCeil(Fixed->getNumElements(),
                                       Machine.lanesOf(Ty->getScalarType())));
    else if (Ty->isVectorTy())
      Size = std::max(Size, 1U);
  };
  Consider(I.getType());
  for (const Value *Operand : I.operand_values())
    Consider(Operand->getType());

  return Size;
}

/// About how many instructions each copy of the body adds; 0 if unrolling is
/// pointless, because the loop calls a function or has no vectors.
unsigned sizeOf(ArrayRef<BasicBlock *> Body, const Target &Machine) {
  unsigned Vector = 0;
  unsigned Other = 0;
  for (const BasicBlock *Block : Body)
    for (const Instruction &I : *Block) {
      if (const auto *Call = dyn_cast<CallBase>(&I))
        if (!Call->isInlineAsm() && !isa<IntrinsicInst>(Call))
          return 0;
      if (isFree(I))
        continue;
      unsigned Size = vectorSizeOf(I, Machine);
      Vector += Size;
      // Most scalar arithmetic is counting, which the copies will share.
      Other +=
          Size == 0 && !isa<BinaryOperator, CastInst, CmpInst, BranchInst>(I);
    }
  return Vector == 0 ? 0 : Vector + Other;
}

/// How many scalars \p L loads in order to spread each across a register.
unsigned broadcastLoadsOf(const Loop &L) {
  unsigned Count = 0;
  for (const BasicBlock *Block : L.blocks())
    Count += count_if(*Block, [](const Instruction &I) {
      return isa<ShuffleVectorInst>(I) &&
             isa_and_present<LoadInst>(getSplatValue(&I));
    });
  return Count;
}

class Unroller {
public:
  Unroller(Function &F, FunctionAnalysisManager &AM)
      : Loops(AM.getResult<LoopAnalysis>(F)),
        Dominators(AM.getResult<DominatorTreeAnalysis>(F)),
        SE(AM.getResult<ScalarEvolutionAnalysis>(F)),
        Assumptions(AM.getResult<AssumptionAnalysis>(F)),
        Remarks(AM.getResult<OptimizationRemarkEmitterAnalysis>(F)),
        Machine(F, AM.getResult<TargetIRAnalysis>(F)) {}

  void run();

private:
  void runOnNest(Loop &L);
  /// Whether that settles the loops inside \p L too.
  bool run(Loop &L);
  void unroll(Loop &L, unsigned Count, bool Runtime);

  LoopInfo &Loops;
  DominatorTree &Dominators;
  ScalarEvolution &SE;
  AssumptionCache &Assumptions;
  OptimizationRemarkEmitter &Remarks;
  AArch64Target Machine;
};

void Unroller::unroll(Loop &L, unsigned Count, bool Runtime) {
  // LLVM runs the remainder first unless some variable starts as a constant,
  // and then loses track of how far apart the pointers are.
  if (Runtime) {
    IRBuilder<> B(L.getHeader());
    addCounter(L, B.getInt64(0), B.getInt64(1));
  }
  UnrollLoopOptions How{};
  How.Count = Count;
  How.Runtime = Runtime;
  How.AllowExpensiveTripCount = true;
  if (UnrollLoop(&L, How, &Loops, &SE, &Dominators, &Assumptions,
                 &Machine.llvmInfo(), &Remarks,
                 /*PreserveLCSSA=*/true) == LoopUnrollResult::PartiallyUnrolled)
    L.setLoopAlreadyUnrolled();
}

bool Unroller::run(Loop &L) {
  if (!L.isLoopSimplifyForm() || !L.isSafeToClone())
    return false;
  if (L.isInnermost())
    thawIndices(L, SE);
  CommonCase Common(L, SE, Loops, Dominators);
  unsigned Size = sizeOf(Common.blocks(), Machine);
  if (Size == 0 || Size > MaxCopiedSize || Common.hasInnerLoop())
    return false;

  unsigned Count = Common.count();
  bool Whole = Count > 1 && Count <= MaxWholeCount && Size <= MaxWholeBody &&
               Count * Size <= MaxWholeSize;
  if (!Whole && !L.isInnermost())
    return false;
  Loop &Hot = Whole || Common.isSimpler() ? Common.specialise() : L;
  if (&Hot != &L)
    L.setLoopAlreadyUnrolled();
  if (Whole) {
    unroll(Hot, Count, /*Runtime=*/false);
    return true;
  }

  // NEON's `ld1r` can step its pointer but takes no offset, so in the copies
  // each would cost as much as half the loop's overhead.
  if (Machine.registerBits() == SVEGranuleBits && broadcastLoadsOf(Hot) > 1)
    return true;
  // SME2 will do much of it for two registers at once, or four.
  const Function &F = *L.getHeader()->getParent();
  if (hasFeature(F, "+sme2") && whyNotInZA(F).empty())
    Size = divideCeil(Size, 2);
  Count = bit_floor(std::min(MaxPartialCount, MaxPartialSize / Size));
  unsigned Most = SE.getSmallConstantMaxTripCount(&Hot);
  if (Count > 1 && (Most == 0 || Most >= 2 * Count))
    unroll(Hot, Count, SE.getSmallConstantTripMultiple(&Hot) % Count != 0);
  return true;
}

void Unroller::runOnNest(Loop &L) {
  std::vector<Loop *> Inner = L.getSubLoops();
  if (all_of(Inner,
             [](const Loop *Each) {
               return Each->isInnermost() && mayUnroll(*Each);
             }) &&
      mayUnroll(L) && run(L))
    return;
  for (Loop *Each : Inner)
    runOnNest(*Each);
}

void Unroller::run() {
  for (Loop *Nest : to_vector(Loops))
    simplifyLoop(Nest, &Dominators, &Loops, &SE, &Assumptions, nullptr,
                 /*PreserveLCSSA=*/false);
  for (Loop *Nest : Loops)
    formLCSSARecursively(*Nest, Dominators, &Loops, &SE);
  for (Loop *Nest : to_vector(Loops))
    runOnNest(*Nest);
}

} // namespace

void offerLoopsForUnrolling(Function &F) {
  if (F.hasOptSize())
    return;
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder())
    addStringMetadataToLoop(L, OfferedMD, 1);
}

bool wasOffered(const Loop &L) {
  return getBooleanLoopAttribute(&L, OfferedMD);
}

PreservedAnalyses UnrollPass::run(Function &F, FunctionAnalysisManager &AM) {
  if (F.hasOptSize() ||
      none_of(AM.getResult<LoopAnalysis>(F).getLoopsInPreorder(),
              [](const Loop *L) { return mayUnroll(*L); }))
    return PreservedAnalyses::all();
  Unroller(F, AM).run();
  return PreservedAnalyses::none();
}

} // namespace lanewise::aarch64

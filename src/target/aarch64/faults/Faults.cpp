#include "target/aarch64/faults/Faults.h"

#include "lower/ShortFloats.h"
#include "support/Marks.h"
#include "support/Opaque.h"
#include "support/Vectors.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/faults/Extensions.h"
#include "target/aarch64/faults/PartialSums.h"
#include "target/aarch64/faults/ShortShuffles.h"
#include "target/aarch64/faults/Streaming.h"
#include "target/generic/SignedZeros.h"
#include "target/generic/StackRestores.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

/// Has the lanes of a long mask moved as bytes.
bool spreadMasksAsBytes(Function &F) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
    int Start = 0;
    if (!Shuffle || !isa<FixedVectorType>(I.getType()) ||
        elementBits(&I) != 1 || 8 * widthOf(&I) <= NEONBits ||
        Shuffle->isSelect() || Shuffle->isExtractSubvectorMask(Start) ||
        Shuffle->isConcat() || Shuffle->isIdentityWithPadding() ||
        Shuffle->isZeroEltSplat())
      continue;
    IRBuilder<> B(&I);
    auto Bytes = [&](Value *Mask) {
      return B.CreateSExt(Mask, Mask->getType()->getWithNewBitWidth(8));
    };
    Value *First = Bytes(I.getOperand(0));
    Value *Spread = B.CreateShuffleVector(First, Bytes(I.getOperand(1)),
                                          Shuffle->getShuffleMask());
    I.replaceAllUsesWith(B.CreateTrunc(Spread, I.getType()));
    I.eraseFromParent();
    Changed = true;
  }
  return Changed;
}

bool dropTemporalHints(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F))
    if (isa<CallInst>(I) && I.hasMetadata(LLVMContext::MD_nontemporal) &&
        (I.getType()->isFPOrFPVectorTy() ||
         I.getOperand(0)->getType()->isFPOrFPVectorTy())) {
      I.setMetadata(LLVMContext::MD_nontemporal, nullptr);
      Changed = true;
    }
  return Changed;
}

/// Bytes are always aligned.
bool accessAsBytes(Function &F) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Ty = isa<LoadInst, StoreInst>(I)
                   ? dyn_cast<FixedVectorType>(getLoadStoreType(&I))
                   : nullptr;
    const DataLayout &DL = F.getDataLayout();
    if (!Ty || !DL.typeSizeEqualsStoreSize(Ty->getElementType()) ||
        getLoadStoreAlignment(&I) >= DL.getTypeStoreSize(Ty->getElementType()))
      continue;
    IRBuilder<> B(&I);
    auto *Bytes = FixedVectorType::get(B.getInt8Ty(), DL.getTypeStoreSize(Ty));
    Type *Numbers = Ty->isPtrOrPtrVectorTy() ? DL.getIntPtrType(Ty) : Ty;
    if (isa<StoreInst>(I)) {
      I.setOperand(
          0, B.CreateBitCast(B.CreateBitOrPointerCast(I.getOperand(0), Numbers),
                             Bytes));
    } else {
      Value *Loaded =
          B.CreateAlignedLoad(Bytes, I.getOperand(0), Align(1), I.isVolatile());
      I.replaceAllUsesWith(
          B.CreateBitOrPointerCast(B.CreateBitCast(Loaded, Numbers), Ty));
      I.eraseFromParent();
    }
    Changed = true;
  }
  return Changed;
}

/// Ours are gone by now, so these are LLVM's or the user's.
bool lowerBFloatVectors(Function &F, const Target &Machine) {
  unsigned RoundedBits =
      hasFeature(F, "+bf16") ? Machine.registerBits() : NEONBits;
  auto IsFixed = [](const Value *V) {
    return isa<FixedVectorType>(V->getType());
  };
  return lower::lowerShortFloats(
      F, Type::getBFloatTy(F.getContext()), [&](const Instruction &I) {
        // One instruction rounds a register of floats.
        if (isa<FPTruncInst>(I) && IsFixed(&I) &&
            elementBits(I.getOperand(0)) == 32)
          return 32 * widthOf(&I) > RoundedBits;
        return IsFixed(&I) || any_of(I.operand_values(), IsFixed);
      });
}

/// A use of ZA before each return keeps the `smstop` there.
bool keepZAOnUntilReturn(Function &F) {
  if (!F.hasFnAttribute("aarch64_new_za"))
    return false;
  for (BasicBlock &Block : F)
    if (Instruction *End = Block.getTerminator(); isa<ReturnInst>(End)) {
      IRBuilder<> B(End);
      clobber(B, "za");
    }
  return true;
}

} // namespace

bool goesBeyondNEON(Function &F, FunctionAnalysisManager &AM) {
  return mayBeStreaming(F) || Target::of(F, AM)->registerBits() > NEONBits;
}

PreservedAnalyses AvoidFaultsPass::run(Function &F,
                                       FunctionAnalysisManager &AM) {
  // Plain code meets these as well.
  bool Changed = pinStackRestores(F);
  Changed |= keepZAOnUntilReturn(F);
  Changed |= splitPartialSums(F);
  Changed |= keepSignsOfZeros(F);
  if (hasFeature(F, "+strict-align") && goesBeyondNEON(F, AM))
    Changed |= accessAsBytes(F);
  if (mayBeStreaming(F))
    Changed |= avoidStreamingFaults(F, AM);
  std::unique_ptr<Target> Machine = Target::of(F, AM);
  bool IsWide = Machine->registerBits() > NEONBits;
  bool MixesWithNEON = IsWide && !mayBeStreaming(F);
  Changed |= MixesWithNEON && lowerBFloatVectors(F, *Machine);
  if (!isVectorized(F)) {
    Changed |= MixesWithNEON && hidePlainNarrowing(F, *Machine);
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  if (IsWide)
    Changed |= spreadMasksAsBytes(F);
  if (MixesWithNEON) {
    Changed |= widenShortShuffles(F, *Machine);
    Changed |= hideNarrowing(F, *Machine);
  }
  Changed |= dropTemporalHints(F);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

/// GlobalISel gives up on a function that mentions a scalable type.
PreservedAnalyses AvoidGlobalISelPass::run(Function &F,
                                           FunctionAnalysisManager &) {
  if (!isVectorized(F))
    return PreservedAnalyses::all();
  new FreezeInst(PoisonValue::get(ScalableVectorType::get(
                     Type::getInt1Ty(F.getContext()), 1)),
                 "", F.getEntryBlock().getFirstInsertionPt());
  return PreservedAnalyses::none();
}

} // namespace lanewise::aarch64

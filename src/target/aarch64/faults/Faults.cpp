#include "target/aarch64/faults/Faults.h"

#include "support/Marks.h"
#include "support/Opaque.h"
#include "support/Vectors.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/faults/ShortShuffles.h"
#include "target/generic/SignedZeros.h"
#include "target/generic/StackRestores.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"

using namespace llvm;

namespace lanewise::aarch64 {

using namespace PatternMatch;

namespace {

constexpr unsigned Lanes = 16;

bool isAffectedMask(const Value *V) {
  return V->getType() ==
         FixedVectorType::get(Type::getInt1Ty(V->getContext()), Lanes);
}

void replaceCast(Instruction &Cast) {
  Value *Mask = Cast.getOperand(0);
  for (User *U : make_early_inc_range(Cast.users()))
    if (auto *Test = dyn_cast<ICmpInst>(U);
        Test && Cast.getType()->isIntegerTy())
      if (Value *Holds = asReduction(*Test, Mask)) {
        Test->replaceAllUsesWith(Holds);
        Test->eraseFromParent();
      }
  if (!Cast.use_empty()) {
    IRBuilder<> B(&Cast);
    SmallVector<Constant *, Lanes> Weights;
    for (unsigned Lane : seq(Lanes))
      Weights.push_back(B.getInt16(1U << Lane));
    Constant *Set = ConstantVector::get(Weights);
    Value *Bits = B.CreateOrReduce(
        B.CreateSelect(Mask, Set, Constant::getNullValue(Set->getType())));
    Cast.replaceAllUsesWith(B.CreateBitCast(Bits, Cast.getType()));
  }
  Cast.eraseFromParent();
}

bool avoidMaskCasts(Function &F) {
  SmallVector<Instruction *> Casts;
  for (Instruction &I : instructions(F))
    if (isa<BitCastInst>(I) && isAffectedMask(I.getOperand(0)))
      Casts.push_back(&I);
  for (Instruction *Cast : Casts)
    replaceCast(*Cast);
  return !Casts.empty();
}

/// The back end makes loads out of other operations, so any scalar is hidden.
bool hideInsertedScalars(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    // The start of a splat is no insertion to the back end.
    if (!isa<InsertElementInst>(I) || !isa<FixedVectorType>(I.getType()) ||
        !is_contained({8U, 16U, 32U, 64U}, elementBits(&I)) ||
        isa<Constant>(I.getOperand(1)) ||
        match(&I, m_InsertElt(m_Undef(), m_Value(), m_Zero())))
      continue;
    IRBuilder<> B(&I);
    I.setOperand(1, opaqueCopy(B, I.getOperand(1)));
    Changed = true;
  }
  return Changed;
}

/// Passes \p Operand, which fits in half a NEON register, through an empty
/// `asm`. That costs no instruction, and hides where it came from.
void hideOrigin(Use &Operand, unsigned Count) {
  IRBuilder<> B(cast<Instruction>(Operand.getUser()));
  Type *Half = Operand->getType()->getWithNewBitWidth(NEONBits / 2 / Count);
  Value *Hidden = opaqueCopy(B, B.CreateSExt(Operand, Half));
  Operand.set(B.CreateTrunc(Hidden, Operand->getType()));
}

bool isLoaded(Value *V) {
  return isa<Constant, LoadInst>(V) ||
         match(V, m_Intrinsic<Intrinsic::masked_load>());
}

bool hideNarrowing(Function &F, const Target &Machine) {
  auto BitsOf = [&](const Value *V) -> uint64_t {
    return isa<FixedVectorType>(V->getType())
               ? F.getDataLayout().getTypeSizeInBits(V->getType())
               : 0;
  };
  if (none_of(instructions(F),
              [&](const Instruction &I) { return BitsOf(&I) > NEONBits; }))
    return false;

  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!is_contained<unsigned>({Instruction::ZExt, Instruction::UIToFP,
                                 Instruction::UDiv, Instruction::URem},
                                I.getOpcode()))
      continue;
    for (Use &Operand : I.operands()) {
      auto *Ty = dyn_cast<FixedVectorType>(Operand->getType());
      if (!Ty || (Ty->getScalarSizeInBits() < 8 && !isa<UIToFPInst>(I)) ||
          isLoaded(Operand))
        continue;
      // A result of several registers is extended in pieces, which may be
      // short.
      unsigned PieceBits = Machine.lanesOf(I.getType()->getScalarType()) *
                           Ty->getScalarSizeInBits();
      if (is_contained({2U, 4U, 8U}, Ty->getNumElements()) &&
          BitsOf(Operand) <= NEONBits / 2) {
        hideOrigin(Operand, Ty->getNumElements());
        Changed = true;
      } else if (PieceBits < NEONBits / 2 && BitsOf(Operand) % NEONBits == 0) {
        IRBuilder<> B(&I);
        Operand.set(fenced(B, Operand));
        Changed = true;
      }
    }
  }
  return Changed;
}

/// The back end moves shuffles through arithmetic, so any short vector is
/// hidden. It cuts a longer one into such, if the registers are short.
bool hideDeinterleaving(Function &F, const Target &Machine) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!isa<ZExtInst, UIToFPInst>(I) || !isa<FixedVectorType>(I.getType()))
      continue;
    Use &Operand = I.getOperandUse(0);
    if (!is_contained({8U, 16U}, elementBits(Operand)) || isLoaded(Operand))
      continue;
    unsigned Bits = widthOf(Operand) * elementBits(Operand);
    if (Bits == NEONBits / 2) {
      hideOrigin(Operand, widthOf(Operand));
      Changed = true;
    } else if (isa<ShuffleVectorInst>(Operand) && Bits % NEONBits == 0 &&
               Machine.registerBits() == NEONBits) {
      IRBuilder<> B(&I);
      Operand.set(fenced(B, Operand));
      Changed = true;
    }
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

/// A use of ZA before each return keeps the `smstop` there.
bool keepZAOnUntilReturn(Function &F) {
  if (!F.hasFnAttribute("aarch64_new_za"))
    return false;
  for (BasicBlock &Block : F)
    if (Instruction *End = Block.getTerminator(); isa<ReturnInst>(End)) {
      IRBuilder<> B(End);
      B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false), "",
                                  "~{za}", /*hasSideEffects=*/true))
          ->setDoesNotThrow();
    }
  return true;
}

} // namespace

bool goesBeyondNEON(Function &F, FunctionAnalysisManager &AM) {
  return mayBeStreaming(F) || Target::of(F, AM)->registerBits() > NEONBits;
}

Value *asReduction(ICmpInst &Test, Value *Mask) {
  bool Any = match(Test.getOperand(1), m_Zero());
  if (!Test.isEquality() || !(Any || match(Test.getOperand(1), m_AllOnes())))
    return nullptr;
  IRBuilder<> B(&Test);
  Value *Holds = Any ? B.CreateOrReduce(Mask) : B.CreateAndReduce(Mask);
  return Any == Test.isTrueWhenEqual() ? B.CreateNot(Holds) : Holds;
}

/// Has the lanes of a long mask moved as bytes.
static bool spreadMasksAsBytes(Function &F) {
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

PreservedAnalyses AvoidFaultsPass::run(Function &F,
                                       FunctionAnalysisManager &AM) {
  // Plain code meets these as well.
  bool Changed = pinStackRestores(F);
  Changed |= keepZAOnUntilReturn(F);
  Changed |= keepSignsOfZeros(F);
  if (hasFeature(F, "+strict-align") && goesBeyondNEON(F, AM))
    Changed |= accessAsBytes(F);
  if (mayBeStreaming(F)) {
    // The back end would do this itself, and make more of these forms.
    Changed |= !ScalarizeMaskedMemIntrinPass().run(F, AM).areAllPreserved();
    Changed |= avoidMaskCasts(F);
    Changed |= hideInsertedScalars(F);
    Changed |= hideDeinterleaving(F, *Target::of(F, AM));
  }
  if (!isVectorized(F))
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();

  if (!mayBeStreaming(F) && goesBeyondNEON(F, AM)) {
    std::unique_ptr<Target> Wide = Target::of(F, AM);
    Changed |= spreadMasksAsBytes(F);
    Changed |= widenShortShuffles(F, *Wide);
    Changed |= hideNarrowing(F, *Wide);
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

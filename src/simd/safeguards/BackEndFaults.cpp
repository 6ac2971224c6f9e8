#include "simd/safeguards/BackEndFaults.h"

#include "simd/Marks.h"
#include "simd/Opaque.h"
#include "simd/Target.h"
#include "simd/safeguards/ShortShuffles.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"

using namespace llvm;

namespace lanewise::simd {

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
    if (auto *Test = dyn_cast<ICmpInst>(U))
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

bool avoidMaskCasts(Function &F, FunctionAnalysisManager &AM) {
  if (none_of(instructions(F), [](const Instruction &I) {
        return any_of(I.operand_values(), isAffectedMask);
      }))
    return false;
  // The back end would do this itself, and make more of the casts.
  ScalarizeMaskedMemIntrinPass().run(F, AM);
  SmallVector<Instruction *> Casts;
  for (Instruction &I : instructions(F))
    if (isa<BitCastInst>(I) && isAffectedMask(I.getOperand(0)))
      Casts.push_back(&I);
  for (Instruction *Cast : Casts)
    replaceCast(*Cast);
  return true;
}

/// Passes \p Operand, which fits in half a NEON register, through an empty
/// `asm`. That costs no instruction, and hides where it came from.
void hideOrigin(Use &Operand, unsigned Count) {
  IRBuilder<> B(cast<Instruction>(Operand.getUser()));
  Type *Half = Operand->getType()->getWithNewBitWidth(NEONBits / 2 / Count);
  Value *Hidden = opaqueCopy(B, B.CreateSExt(Operand, Half));
  Operand.set(B.CreateTrunc(Hidden, Operand->getType()));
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
          isa<Constant, LoadInst>(Operand) ||
          match(Operand.get(), m_Intrinsic<Intrinsic::masked_load>()))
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

bool storeSingleLanes(Function &F) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Constant *Mask = nullptr;
    if (!match(&I, m_Intrinsic<Intrinsic::masked_store>(m_Value(), m_Value(),
                                                        m_ImmConstant(Mask))))
      continue;
    auto *Ty = cast<FixedVectorType>(I.getOperand(0)->getType());
    auto Stored = filter_to_vector(seq(Ty->getNumElements()), [&](unsigned At) {
      return Mask->getAggregateElement(At)->isOneValue();
    });
    if (Stored.size() != 1)
      continue;
    IRBuilder<> B(&I);
    Value *Lane = B.CreateExtractElement(I.getOperand(0), Stored[0]);
    B.CreateAlignedStore(
        Lane, B.CreateConstGEP1_32(Lane->getType(), I.getOperand(1), Stored[0]),
        Align(1));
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

/// The register allocator moves the restoring up to where its operand is last
/// copied, which may be the top of the block. Here that is an `asm`, which
/// stays behind the accesses.
bool pinStackRestores(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    Instruction *Saved = nullptr;
    if (!match(&I,
               m_Intrinsic<Intrinsic::stackrestore>(m_Instruction(Saved))) ||
        Saved->getParent() == I.getParent())
      continue;
    IRBuilder<> B(&I);
    Type *Ty = Saved->getType();
    CallInst *Pinned =
        B.CreateCall(InlineAsm::get(FunctionType::get(Ty, Ty, false), "",
                                    "=r,0,~{memory}", /*hasSideEffects=*/true),
                     Saved);
    Pinned->setDoesNotThrow();
    I.setOperand(0, Pinned);
    Changed = true;
  }
  return Changed;
}

/// The back end looks for that instruction only where `pmullq` is slow.
bool avoidSplitIFMA(Function &F, FunctionAnalysisManager &AM) {
  constexpr unsigned ProductBits = 52;
  constexpr unsigned WideLanes = 8;
  if (!hasFeature(F, "+avx512ifma") || hasFeature(F, "-slow-pmullq") ||
      AM.getResult<TargetIRAnalysis>(F).isTypeLegal(
          FixedVectorType::get(Type::getInt64Ty(F.getContext()), WideLanes)))
    return false;
  auto IsSmall = [&](const Value *Factor) {
    return computeKnownBits(Factor, F.getDataLayout()).countMaxActiveBits() <=
           ProductBits;
  };
  auto IsAffected = [&](const Instruction &I) {
    auto *Ty = dyn_cast<FixedVectorType>(I.getType());
    if (!Ty || Ty->getNumElements() <= WideLanes / 2)
      return false;
    if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
      return !has_single_bit(
          F.getDataLayout()
              .getTypeAllocSize(Address->getSourceElementType())
              .getKnownMinValue());
    return I.getOpcode() == Instruction::Mul &&
           Ty->getElementType()->isIntegerTy(64) &&
           all_of(I.operand_values(), IsSmall);
  };
  if (none_of(instructions(F), IsAffected))
    return false;
  F.addFnAttr(
      "target-features",
      (F.getFnAttribute("target-features").getValueAsString() + ",-slow-pmullq")
          .str());
  return true;
}

const Value *thawed(const Value *V) {
  return isa<FreezeInst>(V) ? cast<User>(V)->getOperand(0) : V;
}

/// Whether \p V has its lanes moved, and is then chosen under \p Mask.
bool feedsMaskedShuffle(const Value *V, const Value *Mask, bool Moved = false,
                        unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 6;
  return Depth < MaxDepth &&
         any_of(
             V->users(),
             [&](const User *U) {
               if (isa<SelectInst>(U))
                 return Moved && thawed(U->getOperand(0)) == thawed(Mask);
               const auto *Call = dyn_cast<IntrinsicInst>(U);
               bool Moves =
                   isa<TruncInst, ShuffleVectorInst>(U) ||
                   (Call && Call->getCalledFunction()->isTargetIntrinsic());
               return (Moves || isa<FreezeInst, BitCastInst>(U)) &&
                      feedsMaskedShuffle(U, Mask, Moved || Moves, Depth + 1);
             });
}

/// No load is folded through a fence.
bool keepLoadsOutOfShuffles(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    Value *Mask = nullptr;
    if (!match(&I, m_MaskedLoad(m_Value(), m_Value(Mask), m_Value())) ||
        !feedsMaskedShuffle(&I, Mask))
      continue;
    uint64_t Bits = I.getType()->getPrimitiveSizeInBits();
    if (Bits == 0 || Bits % 32 != 0)
      continue;
    SmallVector<Use *> Uses(make_pointer_range(I.uses()));
    IRBuilder<> B(I.getNextNode());
    Value *Fenced = fenced(B, &I);
    for (Use *U : Uses)
      U->set(Fenced);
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

/// A freeze costs no instruction, and the back end does not look through it.
bool keepMasksOutOfLoops(Function &F, FunctionAnalysisManager &AM) {
  const TargetTransformInfo &TTI = AM.getResult<TargetIRAnalysis>(F);
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!isa<CmpInst>(I) || !I.getType()->isVectorTy() ||
        !TTI.isTypeLegal(I.getType()))
      continue;
    auto IsInLaterLoop = [&](Use &U) {
      const Loop *Around = AM.getResult<LoopAnalysis>(F).getLoopFor(
          cast<Instruction>(U.getUser())->getParent());
      return Around && !Around->contains(&I) && !isa<FreezeInst>(U.getUser());
    };
    if (none_of(I.uses(), IsInLaterLoop))
      continue;
    I.replaceUsesWithIf(new FreezeInst(&I, "", std::next(I.getIterator())),
                        IsInLaterLoop);
    Changed = true;
  }
  return Changed;
}

} // namespace

bool goesBeyondNEON(Function &F, FunctionAnalysisManager &AM) {
  return mayBeStreaming(F) ||
         Target(F, AM.getResult<TargetIRAnalysis>(F)).registerBits() > NEONBits;
}

Value *asReduction(ICmpInst &Test, Value *Mask) {
  bool Any = match(Test.getOperand(1), m_Zero());
  if (!Test.isEquality() || !(Any || match(Test.getOperand(1), m_AllOnes())))
    return nullptr;
  IRBuilder<> B(&Test);
  Value *Holds = Any ? B.CreateOrReduce(Mask) : B.CreateAndReduce(Mask);
  return Any == Test.isTrueWhenEqual() ? B.CreateNot(Holds) : Holds;
}

PreservedAnalyses BackEndFaultsPass::run(Function &F,
                                         FunctionAnalysisManager &AM) {
  const Triple &Machine = F.getParent()->getTargetTriple();
  // Plain code meets these too.
  bool Changed = Machine.isX86() && avoidSplitIFMA(F, AM);
  if (hasFeature(F, "+avx512f"))
    Changed |= keepLoadsOutOfShuffles(F);
  if (Machine.isAArch64()) {
    Changed |= pinStackRestores(F);
    Changed |= keepZAOnUntilReturn(F);
    if (hasFeature(F, "+strict-align") && goesBeyondNEON(F, AM))
      Changed |= accessAsBytes(F);
  }
  if (!isVectorized(F))
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();

  if (Machine.isX86()) {
    Changed |= storeSingleLanes(F);
    Changed |= keepMasksOutOfLoops(F, AM);
  } else if (mayBeStreaming(F)) {
    Changed |= avoidMaskCasts(F, AM);
  } else if (goesBeyondNEON(F, AM)) {
    Target Wide(F, AM.getResult<TargetIRAnalysis>(F));
    Changed |= widenShortShuffles(F, Wide);
    Changed |= hideNarrowing(F, Wide);
  }
  if (Machine.isAArch64())
    Changed |= dropTemporalHints(F);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

PreservedAnalyses ThawLoadsPass::run(Function &F, FunctionAnalysisManager &) {
  if (!isVectorized(F))
    return PreservedAnalyses::all();
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Value *Idle = nullptr;
    if (match(&I,
              m_Freeze(m_MaskedLoad(m_Value(), m_Value(), m_Value(Idle)))) &&
        isGuaranteedNotToBeUndefOrPoison(Idle)) {
      I.replaceAllUsesWith(I.getOperand(0));
      I.eraseFromParent();
    }
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise::simd

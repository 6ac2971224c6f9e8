#include "target/x86/Faults.h"

#include "lower/ShortFloats.h"
#include "support/Marks.h"
#include "support/Opaque.h"
#include "support/Vectors.h"
#include "target/Target.h"
#include "target/generic/StackRestores.h"
#include "target/x86/MaskShifts.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::x86 {

using namespace PatternMatch;

namespace {

/// Marks the `asm` that hides the masks.
constexpr StringLiteral Veil = "# lanewise";

void hideStoreMasks(Function &F) {
  IRBuilder<> B(F.getContext());
  Value *True = nullptr;
  for (Instruction &I : instructions(F)) {
    auto *Store = dyn_cast<IntrinsicInst>(&I);
    if (!Store || Store->getIntrinsicID() != Intrinsic::masked_store ||
        isa<Constant>(Store->getArgOperand(2)))
      continue;
    if (!True) {
      B.SetInsertPointPastAllocas(&F);
      True = B.CreateIsNotNull(opaqueCopy(B, B.getInt32(1), Veil));
    }
    B.SetInsertPoint(Store);
    Use &Mask = Store->getArgOperandUse(2);
    ElementCount Lanes = cast<VectorType>(Mask->getType())->getElementCount();
    Mask.set(B.CreateAnd(Mask, B.CreateVectorSplat(Lanes, True)));
  }
}

/// By repeating each across a register, which waits for nothing.
bool broadcastHalves(Function &F) {
  constexpr unsigned Loaded = 8, Converted = 4;
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Value *Half = nullptr;
    if (!I.getType()->isFloatTy() || !match(&I, m_FPExt(m_Value(Half))) ||
        !isa<LoadInst>(Half) || !Half->getType()->isHalfTy())
      continue;
    IRBuilder<> B(&I);
    Value *Bits = B.CreateBitCast(Half, B.getInt16Ty());
    Value *Halves =
        B.CreateBitCast(fenced(B, B.CreateVectorSplat(Loaded, Bits)),
                        FixedVectorType::get(B.getHalfTy(), Loaded));
    Value *Floats = B.CreateFPExt(sliceOf(B, Halves, 0, Converted),
                                  FixedVectorType::get(I.getType(), Converted));
    I.replaceAllUsesWith(B.CreateExtractElement(Floats, uint64_t{0}));
    I.eraseFromParent();
    Changed = true;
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

void disable(Function &F, StringRef Feature) {
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  F.addFnAttr("target-features", (Features + ",-" + Feature).str());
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
  disable(F, "slow-pmullq");
  return true;
}

/// The assembler takes any instruction, whatever the features of the function.
void spellOutSSE4A(CallBase &Call) {
  auto Spell = [&](StringRef Text, StringRef Constraints) {
    Call.setCalledOperand(InlineAsm::get(
        Call.getFunctionType(), Text, Constraints, /*hasSideEffects=*/false));
    Call.setAttributes({});
    Call.setDoesNotAccessMemory();
    Call.setDoesNotThrow();
    Call.addFnAttr(Attribute::WillReturn);
  };
  switch (Call.getIntrinsicID()) {
  case Intrinsic::x86_sse4a_extrq:
    return Spell("extrq $2, $0", "=x,0,x");
  case Intrinsic::x86_sse4a_extrqi:
    return Spell("extrq $3, $2, $0", "=x,0,i,i");
  case Intrinsic::x86_sse4a_insertq:
    return Spell("insertq $2, $0", "=x,0,x");
  case Intrinsic::x86_sse4a_insertqi:
    return Spell("insertq $4, $3, $2, $0", "=x,0,x,i,i");
  default:
    return;
  }
}

bool avoidSSE4A(Function &F) {
  if (!hasFeature(F, "+sse4a") || hasFeature(F, "-sse4a"))
    return false;
  bool IsWrong = !hasFeature(F, "+sse4.1") &&
                 any_of(instructions(F), [](const Instruction &I) {
                   return I.getType()->isVectorTy();
                 });
  // FMA4 would go with it.
  bool IsSlow =
      isVectorized(F) && hasFeature(F, "+avx") && !hasFeature(F, "+fma4");
  if (!IsWrong && !IsSlow)
    return false;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I))
      spellOutSSE4A(*Call);
  disable(F, "sse4a");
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

/// Whether 64 lanes of \p Shuffle repeat bytes of one half of a register.
bool spreadsBytes(const ShuffleVectorInst &Shuffle) {
  constexpr unsigned Whole = 64, Half = 32;
  if (elementBits(&Shuffle) != 8 || Shuffle.isZeroEltSplat())
    return false;
  for (ArrayRef<int> Rest = Shuffle.getShuffleMask(); Rest.size() >= Whole;
       Rest = Rest.drop_front(Whole)) {
    auto Lanes = filter_to_vector(Rest.take_front(Whole),
                                  [](int Lane) { return Lane >= 0; });
    if (Lanes.size() > Half &&
        all_equal(map_range(Lanes, [](int Lane) { return Lane / Half; })))
      return true;
  }
  return false;
}

/// Whether \p Shuffle of a whole register of bytes takes several steps, since
/// some leave their 128 bits.
bool movesBytesFar(const ShuffleVectorInst &Shuffle) {
  constexpr int Whole = 64, Part = 16;
  return elementBits(&Shuffle) == 8 && widthOf(&Shuffle) >= Whole &&
         !Shuffle.isZeroEltSplat() &&
         any_of(enumerate(Shuffle.getShuffleMask()), [](auto Lane) {
           return Lane.value() >= 0 &&
                  Lane.value() % Whole / Part !=
                      static_cast<int>(Lane.index()) % Whole / Part;
         });
}

bool keepArithmeticOutOfShuffles(Function &F) {
  bool TakesSteps = isVectorized(F) && !hasFeature(F, "+avx512vbmi");
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
    if (!Shuffle ||
        !(spreadsBytes(*Shuffle) ||
          (TakesSteps && movesBytesFar(*Shuffle) &&
           any_of(Shuffle->operand_values(), IsaPred<BinaryOperator>))))
      continue;
    IRBuilder<> B(Shuffle);
    for (Use &Source : Shuffle->operands())
      if (isa<Instruction>(Source) && !isa<LoadInst>(Source) &&
          widthOf(Source) % 4 == 0) {
        Source.set(fenced(B, Source));
        Changed = true;
      }
  }
  return Changed;
}

bool keepShufflesOutOfExtremes(Function &F) {
  using namespace PatternMatch;
  auto Moved = m_Shuffle(m_Value(), m_Value());
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I);
    if (!Extreme || Extreme->isSigned() || !I.getType()->isVectorTy() ||
        elementBits(&I) != 64 || widthOf(&I) <= 2)
      continue;
    IRBuilder<> B(&I);
    for (Use &Source : Extreme->args())
      if (match(thawed(Source), m_CombineOr(Moved, m_BitCast(Moved)))) {
        Source.set(fenced(B, Source));
        Changed = true;
      }
  }
  return Changed;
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

bool convertsOrFindsExtremes(const Instruction &I) {
  if (I.getNumOperands() == 0 || !I.getOperand(0)->getType()->isVectorTy())
    return false;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return is_contained(
        {Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::minimum,
         Intrinsic::maximum, Intrinsic::minimumnum, Intrinsic::maximumnum,
         Intrinsic::vector_reduce_fmin, Intrinsic::vector_reduce_fmax,
         Intrinsic::vector_reduce_fminimum, Intrinsic::vector_reduce_fmaximum},
        Call->getIntrinsicID());
  return isa<SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(I) ||
         (isa<FCmpInst>(I) && any_of(I.users(), IsaPred<SelectInst>));
}

} // namespace

PreservedAnalyses AvoidFaultsPass::run(Function &F,
                                       FunctionAnalysisManager &AM) {
  // Plain code meets these as well.
  bool Changed = avoidSplitIFMA(F, AM);
  Changed |= avoidSSE4A(F);
  if (hasFeature(F, "+avx512f")) {
    Changed |= keepLoadsOutOfShuffles(F);
    Changed |= keepArithmeticOutOfShuffles(F);
    Changed |= clearShiftedInLanes(F);
  }
  if (hasFeature(F, "+avx10.2"))
    Changed |= lower::lowerShortFloats(F, Type::getBFloatTy(F.getContext()),
                                       convertsOrFindsExtremes);
  if (hasFeature(F, "+avx") && !hasFeature(F, "+avx2"))
    Changed |= keepShufflesOutOfExtremes(F);
  if (isVectorized(F)) {
    Changed |= pinStackRestores(F);
    Changed |= storeSingleLanes(F);
    Changed |= keepMasksOutOfLoops(F, AM);
    if (hasFeature(F, "+avx2") && hasFeature(F, "+f16c") &&
        !hasFeature(F, "+avx512fp16"))
      Changed |= broadcastHalves(F);
  }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

PreservedAnalyses HideStoreMasksPass::run(Module &M, ModuleAnalysisManager &) {
  if (none_of(M, isVectorized))
    return PreservedAnalyses::all();
  for_each(make_filter_range(M, isVectorized), hideStoreMasks);
  return PreservedAnalyses::none();
}

PreservedAnalyses RevealStoreMasksPass::run(Module &M,
                                            ModuleAnalysisManager &) {
  if (none_of(M, isVectorized))
    return PreservedAnalyses::all();
  Value *Hiding = identityAsm(Type::getInt32Ty(M.getContext()), Veil);
  for (User *Copy : to_vector(Hiding->users()))
    if (auto *Call = cast<CallInst>(Copy); Call->getModule() == &M)
      replaceAndRecursivelySimplify(Call, Call->getArgOperand(0));
  return PreservedAnalyses::none();
}

} // namespace lanewise::x86

#include "target/aarch64/za/VectorSums.h"

#include "support/Opaque.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/Lengths.h"
#include "target/aarch64/Registers.h"
#include "target/aarch64/za/Ownership.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::aarch64 {

using namespace Intrinsic;

namespace {

/// An instruction for two registers, and for four.
using Forms = std::array<ID, 2>;

/// `Sum + Factors[0] * Factors[1]`, or a sum of four such products in each
/// lane.
struct Step {
  static std::optional<Step> after(Value *Sum);

  Instruction *Result;
  std::array<Value *, 2> Factors;
  /// Where the registers share the second factor, where they share the first,
  /// and where they share neither.
  std::array<Forms, 3> With;
};

Value *behindConversion(Value *Register) {
  Value *Fixed = nullptr;
  return match(Register,
               m_Intrinsic<vector_insert>(m_Poison(), m_Value(Fixed), m_Zero()))
             ? Fixed
             : Register;
}

std::optional<Step> Step::after(Value *Sum) {
  constexpr Forms FMLA{aarch64_sme_fmla_single_vg1x2,
                       aarch64_sme_fmla_single_vg1x4};
  constexpr Forms SDOT{aarch64_sme_sdot_single_za32_vg1x2,
                       aarch64_sme_sdot_single_za32_vg1x4};
  constexpr Forms UDOT{aarch64_sme_udot_single_za32_vg1x2,
                       aarch64_sme_udot_single_za32_vg1x4};
  if (!Sum->hasOneUse())
    return std::nullopt;
  auto *I = cast<Instruction>(Sum->user_back());
  // SVE's own instructions have a conversion on either side.
  if (I->hasOneUse() && behindConversion(I) == Sum) {
    Sum = I;
    I = cast<Instruction>(I->user_back());
  }
  Step Own{.Result = I, .Factors = {}, .With = {}};
  auto X = m_Value(Own.Factors[0]);
  auto Y = m_Value(Own.Factors[1]);
  auto S = m_Specific(Sum);
  Instruction *Product = nullptr;
  if (match(I, m_Intrinsic<fmuladd>(X, Y, S)) ||
      match(I, m_Intrinsic<Intrinsic::fma>(X, Y, S)) ||
      (match(I, m_c_FAdd(S, m_Instruction(Product))) &&
       match(Product, m_FMul(X, Y)) && I->hasAllowContract() &&
       Product->hasAllowContract()))
    Own.With = {FMLA, FMLA, {aarch64_sme_fmla_vg1x2, aarch64_sme_fmla_vg1x4}};
  else if (match(I, m_Intrinsic<aarch64_sve_sdot>(S, X, Y)))
    Own.With = {
        SDOT, SDOT, {aarch64_sme_sdot_za32_vg1x2, aarch64_sme_sdot_za32_vg1x4}};
  else if (match(I, m_Intrinsic<aarch64_sve_udot>(S, X, Y)))
    Own.With = {
        UDOT, UDOT, {aarch64_sme_udot_za32_vg1x2, aarch64_sme_udot_za32_vg1x4}};
  else if (match(I, m_Intrinsic<aarch64_sve_usdot>(S, X, Y)))
    Own.With = {{{aarch64_sme_usdot_single_za32_vg1x2,
                  aarch64_sme_usdot_single_za32_vg1x4},
                 {aarch64_sme_sudot_single_za32_vg1x2,
                  aarch64_sme_sudot_single_za32_vg1x4},
                 {aarch64_sme_usdot_za32_vg1x2, aarch64_sme_usdot_za32_vg1x4}}};
  else
    return std::nullopt;
  for (Value *&Factor : Own.Factors)
    Factor = behindConversion(Factor);
  if (I->hasOneUse() &&
      match(I->user_back(), m_Intrinsic<vector_extract>(m_Value(), m_Zero())))
    Own.Result = cast<Instruction>(I->user_back());
  return Own;
}

/// A register that a loop of one block only adds to.
struct Chain {
  static std::optional<Chain> from(PHINode &Start);

  PHINode *Start;
  SmallVector<Step> Steps;
};

std::optional<Chain> Chain::from(PHINode &Start) {
  BasicBlock *Body = Start.getParent();
  Chain Own{.Start = &Start, .Steps = {}};
  Value *Sum = &Start;
  do {
    std::optional<Step> Next = Step::after(Sum);
    if (!Next || Next->Result->getParent() != Body)
      return std::nullopt;
    Sum = Own.Steps.emplace_back(*Next).Result;
  } while (Sum != Start.getIncomingValueForBlock(Body));
  return count_if(Sum->users(),
                  [&](User *U) {
                    return cast<Instruction>(U)->getParent() == Body;
                  }) == 1
             ? std::optional(Own)
             : std::nullopt;
}

bool areAlike(ArrayRef<Chain> Group) {
  return all_of(Group, [&](const Chain &Own) {
    return Own.Start->getType() == Group.front().Start->getType() &&
           all_of_zip(
               Own.Steps, Group.front().Steps,
               [](const Step &X, const Step &Y) { return X.With == Y.With; });
  });
}

/// Whether four would be loaded as two pairs, and each pair then together with
/// that of the next step.
bool loadsPairs(ArrayRef<Chain> Four, ScalarEvolution &SE) {
  return any_of(seq(2), [&](int Side) {
    auto IsNext = [&](int At) {
      auto *Low = dyn_cast<LoadInst>(Four[At].Steps.front().Factors[Side]);
      auto *High = dyn_cast<LoadInst>(Four[At + 1].Steps.front().Factors[Side]);
      std::optional<APInt> Gap =
          Low && High ? SE.computeConstantDifference(
                            SE.getSCEV(High->getPointerOperand()),
                            SE.getSCEV(Low->getPointerOperand()))
                      : std::nullopt;
      return Gap && *Gap == Low->getDataLayout()
                                .getTypeStoreSize(Low->getType())
                                .getKnownMinValue();
    };
    return IsNext(0) && !IsNext(1);
  });
}

Value *inRegister(IRBuilderBase &B, Value *V) {
  return V->getType()->isScalableTy() ? V : toScalable(B, V);
}

void addStep(ArrayRef<Chain> Group, size_t Index, Value *First,
             unsigned Slice) {
  auto Steps = map_to_vector<4>(
      Group, [&](const Chain &Own) { return Own.Steps[Index]; });
  IRBuilder<> B(max_element(Steps, [](const Step &X, const Step &Y) {
                  return X.Result->comesBefore(Y.Result);
                })->Result);
  auto IsShared = [&](int Side) {
    return all_equal(
        map_range(Steps, [&](const Step &Own) { return Own.Factors[Side]; }));
  };
  unsigned Form = IsShared(1) ? 0 : IsShared(0) ? 1 : 2;
  SmallVector<Value *> Operands{B.CreateAdd(First, B.getInt32(Slice))};
  for (const Step &Own : Steps)
    Operands.push_back(inRegister(B, Own.Factors[Form == 1]));
  for (const Step &Own :
       ArrayRef(Steps).take_front(Form == 2 ? Steps.size() : 1))
    Operands.push_back(inRegister(B, Own.Factors[Form != 1]));
  B.CreateIntrinsic(B.getVoidTy(), Steps.front().With[Form][Group.size() / 4],
                    Operands);
}

void moveToZA(ArrayRef<Chain> Group, const Loop &L, Value *First,
              unsigned Slice) {
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  SmallVector<Value *> Operands{B.CreateAdd(First, B.getInt32(Slice))};
  for (const Chain &Own : Group)
    Operands.push_back(inRegister(
        B, Own.Start->getIncomingValueForBlock(L.getLoopPreheader())));
  B.CreateIntrinsic(B.getVoidTy(),
                    Group.size() == 2 ? aarch64_sme_write_vg1x2
                                      : aarch64_sme_write_vg1x4,
                    Operands);
  for (size_t Index : seq(Group.front().Steps.size()))
    addStep(Group, Index, First, Slice);

  BasicBlock *Exit = L.getExitBlock();
  B.SetInsertPoint(Exit, Exit->getFirstInsertionPt());
  Value *Sums = B.CreateIntrinsic(
      Group.size() == 2 ? aarch64_sme_read_vg1x2 : aarch64_sme_read_vg1x4,
      Operands.back()->getType(), B.CreateAdd(First, B.getInt32(Slice)));
  for (auto [Index, Own] : enumerate(Group)) {
    Value *Sum = B.CreateExtractValue(Sums, Index);
    if (!Own.Start->getType()->isScalableTy())
      Sum = fromScalable(B, Sum, widthOf(Own.Start));
    Own.Steps.back().Result->replaceUsesOutsideBlock(Sum, L.getHeader());
  }
}

void moveSums(const Loop &L, unsigned VScale, ScalarEvolution &SE) {
  BasicBlock &Body = *L.getHeader();
  SmallVector<Chain, 0> Chains;
  for (PHINode &Phi : Body.phis())
    if (auto *Ty = dyn_cast<VectorType>(Phi.getType());
        Ty && elementBits(&Phi) == 32 &&
        Ty->getElementCount().getKnownMinValue() ==
            (Ty->isScalableTy() ? 4 : 4 * VScale))
      if (std::optional<Chain> Own = Chain::from(Phi))
        Chains.push_back(*Own);
  if (Chains.size() < 2 || any_of(Body, [](const Instruction &I) {
        return isa<CallBase>(I) && !isa<IntrinsicInst>(I);
      }))
    return;
  FoldSingleEntryPHINodes(L.getExitBlock());
  // Given a small constant, LLVM 22 may leave the index register unset.
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  Value *First = opaqueCopy(B, B.getInt32(0));
  unsigned Slice = 0;
  for (ArrayRef<Chain> Rest = Chains; Rest.size() >= 2 && Slice < 4 * VScale;) {
    ArrayRef<Chain> Group =
        Rest.take_front(Rest.size() >= 4 && areAlike(Rest.take_front(4)) &&
                                !loadsPairs(Rest, SE)
                            ? 4
                            : 2);
    if (areAlike(Group))
      moveToZA(Group, L, First, Slice++);
    Rest = Rest.drop_front(areAlike(Group) ? Group.size() : 1);
  }
  DeleteDeadPHIs(&Body);
}

} // namespace

PreservedAnalyses VectorSumsPass::run(Function &F,
                                      FunctionAnalysisManager &AM) {
  std::optional<unsigned> VScale = checkedVScale(F);
  if (!VScale || !hasFeature(F, "+sme2") || !whyNotInZA(F).empty())
    return PreservedAnalyses::all();
  LoopInfo &Loops = AM.getResult<LoopAnalysis>(F);
  ScalarEvolution &SE = AM.getResult<ScalarEvolutionAnalysis>(F);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (L->getNumBlocks() != 1)
      continue;
    simplifyLoop(L, &AM.getResult<DominatorTreeAnalysis>(F), &Loops, &SE,
                 nullptr, nullptr, /*PreserveLCSSA=*/false);
    if (L->isLoopSimplifyForm() && L->getNumBlocks() == 1 &&
        L->getExitBlock() && L->getExitBlock()->getSinglePredecessor())
      moveSums(*L, *VScale, SE);
  }
  return PreservedAnalyses::none();
}

} // namespace lanewise::aarch64

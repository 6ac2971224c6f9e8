#include "target/aarch64/za/DeepProducts.h"

#include "block/ir/Access.h"
#include "block/transforms/contract/Views.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/Registers.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::aarch64 {

using namespace Intrinsic;

namespace {

constexpr unsigned Depth = 4;
/// The operands of an outer product.
enum : uint8_t { TileNumber, RowMask, ColumnMask, Rows, Columns };

/// The lanes of 32 bits behind a factor, or null.
Value *wordsOf(const Instruction &Product, unsigned Side) {
  Value *Words = nullptr;
  Value *Mask = nullptr;
  return match(Product.getOperand(Side),
               m_BitCast(m_Intrinsic<vector_insert>(m_Poison(), m_Value(Words),
                                                    m_Zero()))) &&
                 match(Product.getOperand(Side - 2),
                       m_Intrinsic<aarch64_sve_convert_to_svbool>(
                           m_Value(Mask))) &&
                 isa<FixedVectorType>(Words->getType()) &&
                 elementBits(Words) == 32 &&
                 Mask->getType() ==
                     scalableOf(Words->getType()->getScalarType())
                         ->getWithNewBitWidth(1)
             ? Words
             : nullptr;
}

bool isShallow(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call &&
         is_contained({aarch64_sme_smopa_wide, aarch64_sme_umopa_wide,
                       aarch64_sme_sumopa_wide, aarch64_sme_usmopa_wide,
                       aarch64_sme_smops_wide, aarch64_sme_umops_wide,
                       aarch64_sme_sumops_wide, aarch64_sme_usmops_wide},
                      Call->getIntrinsicID()) &&
         wordsOf(I, Rows) && wordsOf(I, Columns);
}

/// Whether a factor is taken from records, or else its bytes would have to be
/// interleaved, which costs what it saves.
bool isPacked(Value *Words) {
  for (Value *V = Words; auto *I = dyn_cast<Instruction>(
                             block::originOf({.Source = V, .Lane = 0}).Source);
       V = I->getOperand(0)) {
    if (std::optional<block::Access> Load = block::Access::of(*I))
      return Load->recordSize(I->getDataLayout()).has_value();
    if (!isa<CastInst, BinaryOperator>(I) || isa<BitCastInst>(I))
      break;
  }
  return false;
}

void merge(ArrayRef<Instruction *> Four, block::Views &Lanes) {
  Instruction &Last = *Four.back();
  IRBuilder<> B(&Last);
  for (unsigned Side : {Rows, Columns}) {
    auto Words =
        map_to_vector(Four, [&](Instruction *I) { return wordsOf(*I, Side); });
    block::Shape Whole(Depth * widthOf(Words.front()));
    Value *Wide =
        Lanes
            .pick(B,
                  map_to_vector(seq<int>(Whole.size()),
                                [&](int Lane) {
                                  return LaneRef{.Source = Words[Lane % Depth],
                                                 .Lane = Lane / int{Depth}};
                                }),
                  Whole)
            .in(B, Whole);
    Value *Bytes = toScalable(
        B, B.CreateTrunc(Wide, Wide->getType()->getWithNewBitWidth(8)));
    Last.setOperand(Side, Bytes);
    Last.setOperand(
        Side - 2, predicateOfBytes(
                      B, cast<User>(Last.getOperand(Side - 2))->getOperand(0)));
  }
  for (Instruction *I : Four.drop_back())
    I->eraseFromParent();
}

} // namespace

PreservedAnalyses DeepProductsPass::run(Function &F,
                                        FunctionAnalysisManager &AM) {
  if (!isStreaming(F))
    return PreservedAnalyses::all();
  block::Views Lanes(AM.getResult<ScalarEvolutionAnalysis>(F));
  for (BasicBlock &Block : F) {
    // Sums of integers may be added in any order, until something reads them.
    std::map<std::array<Value *, 4>, SmallVector<Instruction *, Depth>> Open;
    for (Instruction &I : make_early_inc_range(Block)) {
      if (!isShallow(I) || !isPacked(wordsOf(I, Rows)) ||
          !isPacked(wordsOf(I, Columns))) {
        if (auto *Call = dyn_cast<CallBase>(&I);
            Call && !Call->onlyAccessesArgMemory() && !block::Access::of(I))
          Open.clear();
        continue;
      }
      auto &Own =
          Open[{cast<CallBase>(I).getCalledOperand(), I.getOperand(TileNumber),
                I.getOperand(RowMask), I.getOperand(ColumnMask)}];
      Own.push_back(&I);
      if (Own.size() == Depth)
        merge(std::exchange(Own, {}), Lanes);
    }
  }
  return PreservedAnalyses::none();
}

} // namespace lanewise::aarch64

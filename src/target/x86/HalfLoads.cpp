#include "target/x86/HalfLoads.h"

#include "support/Opaque.h"
#include "support/Vectors.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::x86 {

namespace {

constexpr unsigned HalvesInRegister = 8;

bool isLoadedHalf(Value *V) {
  Value *Half = nullptr;
  return V->getType()->isFloatTy() && match(V, m_FPExt(m_Value(Half))) &&
         isa<LoadInst>(Half) && Half->getType()->isHalfTy();
}

/// Whether \p V is such a half, or a product of them and of loaded floats.
bool isScale(Value *V) {
  Value *X = nullptr;
  Value *Y = nullptr;
  return isLoadedHalf(V) ||
         (match(V, m_OneUse(m_FMul(m_Value(X), m_Value(Y)))) &&
          (isLoadedHalf(X) || isLoadedHalf(Y)) &&
          all_of(ArrayRef{X, Y}, [](Value *Factor) {
            return isLoadedHalf(Factor) || isa<LoadInst>(Factor);
          }));
}

/// \p Scale in each of \p Lanes, computed there.
Value *spread(Instruction &Scale, unsigned Lanes) {
  IRBuilder<> B(Scale.getNextNode());
  if (isa<LoadInst>(Scale))
    return B.CreateVectorSplat(Lanes, &Scale);
  auto Operand = [&](unsigned Index) -> Instruction & {
    return *cast<Instruction>(Scale.getOperand(Index));
  };
  if (isa<BinaryOperator>(Scale)) {
    Value *Left = spread(Operand(0), Lanes);
    return B.CreateFMulFMF(Left, spread(Operand(1), Lanes), &Scale);
  }
  unsigned Loaded = std::max(Lanes, HalvesInRegister);
  Value *Halves =
      fenced(B, B.CreateVectorSplat(
                    Loaded, B.CreateBitCast(&Operand(0), B.getInt16Ty())));
  Halves = B.CreateBitCast(Halves, FixedVectorType::get(B.getHalfTy(), Loaded));
  return B.CreateFPExt(sliceOf(B, Halves, 0, Lanes),
                       FixedVectorType::get(B.getFloatTy(), Lanes));
}

} // namespace

bool broadcastHalfLoads(Function &F) {
  SmallVector<WeakTrackingVH> Old;
  auto Replace = [&](Instruction &I, Value *New) {
    I.replaceAllUsesWith(New);
    Old.emplace_back(&I);
  };
  for (Instruction &I : instructions(F))
    if (Value *Scale = isa<ShuffleVectorInst>(I) ? getSplatValue(&I) : nullptr;
        Scale && is_contained({4U, 8U, 16U}, widthOf(&I)) && isScale(Scale))
      Replace(I, spread(*cast<Instruction>(Scale), widthOf(&I)));
  bool Changed = RecursivelyDeleteTriviallyDeadInstructionsPermissive(Old);
  for (Instruction &I : instructions(F))
    if (isLoadedHalf(&I)) {
      auto *Lanes = cast<Instruction>(spread(I, 4));
      Replace(I, IRBuilder<>(Lanes->getNextNode())
                     .CreateExtractElement(Lanes, uint64_t{0}));
    }
  return RecursivelyDeleteTriviallyDeadInstructionsPermissive(Old) || Changed;
}

} // namespace lanewise::x86

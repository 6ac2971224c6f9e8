#include "simd/refine/Reloads.h"

#include "simd/Strided.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::simd {

using namespace PatternMatch;

namespace {

/// Whether \p Wide holds wherever \p Narrow does.
bool covers(Value *Wide, Value *Narrow, unsigned Depth = 4) {
  Value *Left = nullptr;
  Value *Right = nullptr;
  return Wide == Narrow || match(Wide, m_AllOnes()) ||
         (Depth != 0 &&
          match(Narrow, m_LogicalAnd(m_Value(Left), m_Value(Right))) &&
          (covers(Wide, Left, Depth - 1) || covers(Wide, Right, Depth - 1)));
}

/// \p Load with a mask that covers its own.
void relax(CallInst &Load, Value *Mask) {
  IRBuilder<> B(&Load);
  auto *Wide = cast<CallInst>(Load.clone());
  Wide->setArgOperand(1, Mask);
  Value *Result = B.Insert(Wide);
  // As ever, the freeze keeps InstCombine from merging the two.
  if (!Strided::match(Load))
    Result = B.CreateSelect(Load.getArgOperand(1), B.CreateFreeze(Wide),
                            Load.getArgOperand(2));
  Load.replaceAllUsesWith(Result);
  Load.eraseFromParent();
}

} // namespace

bool relaxReloads(Function &F) {
  bool Changed = false;
  for (BasicBlock &Block : F) {
    // By address, type and stride, the mask of a load since the last write.
    DenseMap<std::tuple<Value *, Type *, unsigned>, Value *> Masks;
    for (Instruction &I : make_early_inc_range(Block)) {
      std::optional<Strided> Field = Strided::match(I);
      if (I.mayWriteToMemory()) {
        Masks.clear();
      } else if (isa<LoadInst>(I) && I.getType()->isVectorTy()) {
        Masks[{I.getOperand(0), I.getType(), 0}] =
            ConstantInt::getTrue(CmpInst::makeCmpResultType(I.getType()));
      } else if (Field ? !Field->isGuarded()
                       : match(&I, m_Intrinsic<Intrinsic::masked_load>())) {
        Value *Own = I.getOperand(1);
        Value *&Earlier =
            Masks[{I.getOperand(0), I.getType(), Field ? Field->stride() : 0}];
        if (!Earlier || Earlier == Own || !covers(Earlier, Own)) {
          Earlier = Own;
          continue;
        }
        relax(cast<CallInst>(I), Earlier);
        Changed = true;
      }
    }
  }
  return Changed;
}

} // namespace lanewise::simd

#include "block/transforms/MergeLoads.h"

#include "block/ir/Access.h"
#include "support/Vectors.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

#include <map>

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

constexpr int64_t LongestJoined = 16;

/// Whether \p Wide holds wherever \p Narrow does.
bool covers(Value *Wide, Value *Narrow, unsigned Depth = 4) {
  Value *Left = nullptr;
  Value *Right = nullptr;
  return Wide == Narrow ||
         (Depth != 0 &&
          match(Narrow, m_LogicalAnd(m_Value(Left), m_Value(Right))) &&
          (covers(Wide, Left, Depth - 1) || covers(Wide, Right, Depth - 1)));
}

bool covers(const Access &Wide, const Access &Narrow) {
  const Affine &First = Wide.Form.value();
  const Affine &Second = Narrow.Form.value();
  auto IsKept = [&](const Prefix &Limit) {
    return any_of(Narrow.Prefixes, [&](const Prefix &Own) {
      return Own.Dim == Limit.Dim && Own.Count == Limit.Count;
    });
  };
  return Wide.Element == Narrow.Element && Wide.Whole == Narrow.Whole &&
         First.Rows == Second.Rows && First.Bases == Second.Bases &&
         First.Strides == Second.Strides && all_of(Wide.Prefixes, IsKept) &&
         (!Wide.Bits || (Narrow.Bits && Wide.BitsAlong == Narrow.BitsAlong &&
                         covers(Wide.Bits, Narrow.Bits)));
}

/// By their offsets from one pointer.
using Neighbours = std::map<int64_t, Instruction *>;

bool joinRuns(const Neighbours &Loads, Value *Base) {
  bool Changed = false;
  for (auto First = Loads.begin(); First != Loads.end();) {
    Type *Element = First->second->getType()->getScalarType();
    unsigned Size = Element->getScalarSizeInBits() / 8;
    int64_t Start = First->first;
    int64_t Bytes = 0;
    SmallVector<std::pair<int64_t, Instruction *>> Run;
    for (; First != Loads.end() && First->first == Start + Bytes &&
           Bytes < LongestJoined &&
           First->second->getType()->getScalarType() == Element;
         ++First) {
      Run.push_back(*First);
      Bytes += widthOf(First->second) * Size;
    }
    if (Bytes != LongestJoined && Bytes != LongestJoined / 2)
      continue;
    IRBuilder<> B(std::ranges::min(
        make_second_range(Run),
        [](Instruction *X, Instruction *Y) { return X->comesBefore(Y); }));
    Access Where = Access::dense(B, B.CreatePtrAdd(Base, B.getInt64(Start)),
                                 Shape(Bytes / Size), Element);
    Where.Alignment = Align(1);
    Value *Joined = Where.create(B);
    for (auto [Offset, Old] : Run)
      Old->replaceAllUsesWith(
          sliceOf(B, Joined, (Offset - Start) / Size, widthOf(Old)));
    Changed = true;
  }
  return Changed;
}

} // namespace

bool joinShortLoads(Function &F) {
  const DataLayout &DL = F.getDataLayout();
  MapVector<Value *, Neighbours> Loads;
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (I.isTerminator() || I.mayHaveSideEffects())
      for (const auto &[Base, Own] : Loads.takeVector())
        Changed |= joinRuns(Own, Base);
    std::optional<Access> Load = Access::of(I);
    if (!Load || Load->Stored || Load->isMasked() || !Load->Form ||
        !Load->isDense(DL) || DL.getTypeStoreSize(I.getType()) > 2)
      continue;
    int64_t Offset = 0;
    Value *Base =
        GetPointerBaseWithConstantOffset(Load->Form->Bases.front(), Offset, DL);
    Loads[Base].emplace(Offset, &I);
  }
  return Changed;
}

bool mergeLoads(Function &F) {
  bool Changed = false;
  for (BasicBlock &Block : F) {
    // By their first base, the loads since the last write.
    DenseMap<Value *, SmallVector<Instruction *, 1>> Loads;
    for (Instruction &I : make_early_inc_range(Block)) {
      if (I.mayWriteToMemory())
        Loads.clear();
      std::optional<Access> Load = Access::of(I);
      if (!Load || Load->Stored || !Load->Form || Load->Form->Guard)
        continue;
      SmallVector<Instruction *, 1> &Earlier = Loads[Load->Form->Bases.front()];
      auto *Found = find_if(Earlier, [&](Instruction *Other) {
        return covers(Access::of(*Other).value(), *Load);
      });
      if (Found == Earlier.end()) {
        Earlier.push_back(&I);
        continue;
      }
      I.replaceAllUsesWith(*Found);
      I.eraseFromParent();
      Changed = true;
    }
  }
  return Changed;
}

} // namespace lanewise::block

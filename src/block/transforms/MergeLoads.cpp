#include "block/transforms/MergeLoads.h"

#include "block/ir/Access.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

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

} // namespace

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

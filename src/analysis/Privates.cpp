#include "analysis/Privates.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

/// The copies of more would not stay in the cache.
static constexpr uint64_t MaxBytes = 8192;

/// Whether nothing outside \p L does more with \p Address than to add to it.
static bool isConfined(const Value &Address, const Loop &L) {
  return all_of(Address.users(), [&](const User *U) {
    return isa<GetElementPtrInst>(U) ? isConfined(*U, L)
                                     : L.contains(cast<Instruction>(U));
  });
}

/// Whether \p Local is dead at each back edge of \p L.
static bool endsInIteration(const AllocaInst &Local, const Loop &L) {
  SetVector<const BasicBlock *> Before;
  Before.insert(L.getLoopLatch());
  for (unsigned Index = 0; Index < Before.size(); ++Index) {
    const BasicBlock &Block = *Before[Index];
    auto Last = find_if(reverse(Block), [&](const Instruction &I) {
      return I.isLifetimeStartOrEnd() && I.getOperand(0) == &Local;
    });
    if (Last == Block.rend() && &Block != L.getHeader())
      Before.insert_range(predecessors(&Block));
    else if (Last != Block.rend() &&
             match(&*Last, m_Intrinsic<Intrinsic::lifetime_start>()))
      return false;
  }
  return true;
}

Privates Privates::of(const Loop &L) {
  Privates Found;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      auto *Local = match(&I, m_Intrinsic<Intrinsic::lifetime_start>())
                        ? dyn_cast<AllocaInst>(I.getOperand(0))
                        : nullptr;
      if (!Local || !Local->isStaticAlloca() || !isConfined(*Local, L) ||
          Local->getAllocatedType()->isScalableTy())
        continue;
      uint64_t Size = Local->getAllocationSize(I.getDataLayout()).value();
      if (Found.Bytes + Size <= MaxBytes && endsInIteration(*Local, L) &&
          Found.Locals.insert(Local))
        Found.Bytes += Size;
    }
  return Found;
}

AllocaInst *Privates::holds(const Value *Address) const {
  if (Locals.empty() || !Address->getType()->isPointerTy())
    return nullptr;
  auto *Local = dyn_cast<AllocaInst>(
      getUnderlyingObject(const_cast<Value *>(Address), /*MaxLookup=*/0));
  return Locals.contains(Local) ? Local : nullptr;
}

} // namespace lanewise

#include "lower/strips/Pressure.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace lanewise::lower {

unsigned registersFor(const Value *V, const Target &Machine) {
  auto *Vector = dyn_cast<FixedVectorType>(V->getType());
  if (!Vector || isa<Constant>(V) || Vector->isIntOrIntVectorTy(1))
    return 0;
  return divideCeil(Vector->getNumElements(),
                    Machine.lanesOf(Vector->getElementType()));
}

unsigned peakRegisters(ArrayRef<Instruction *> Code,
                       function_ref<bool(const Value *)> Outlives,
                       const Target &Machine) {
  DenseSet<const Value *> Live;
  unsigned Now = 0;
  auto Keep = [&](const Value *V) {
    if (Live.insert(V).second)
      Now += registersFor(V, Machine);
  };
  for (const Instruction *I : Code) {
    if (Outlives(I))
      Keep(I);
    if (!isa<PHINode>(I))
      for_each(make_filter_range(I->operand_values(), Outlives), Keep);
  }

  unsigned Peak = Now;
  for (const Instruction *I : reverse(Code)) {
    if (isa<PHINode>(I))
      continue;
    if (Live.erase(I))
      Now -= registersFor(I, Machine);
    for_each(I->operand_values(), Keep);
    Peak = std::max(Peak, Now);
  }
  return Peak;
}

void scheduleDepthFirst(Instruction *Root, Schedule &Order,
                        function_ref<bool(Instruction *)> InScope) {
  auto IsPending = [&](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    return I && InScope(I) && !Order.contains(I);
  };
  SmallVector<Value *> Roots{Root};
  SmallVector<Instruction *> Path;
  while (!Roots.empty()) {
    if (Value *Next = Roots.pop_back_val(); IsPending(Next))
      Path.push_back(cast<Instruction>(Next));
    while (!Path.empty()) {
      Instruction *I = Path.back();
      if (isa<PHINode>(I)) {
        append_range(Roots, I->operand_values());
      } else if (const Use *Operand = find_if(I->operands(), IsPending);
                 Operand != I->op_end()) {
        Path.push_back(cast<Instruction>(Operand->get()));
        continue;
      }
      Order.insert(Path.pop_back_val());
    }
  }
}

} // namespace lanewise::lower

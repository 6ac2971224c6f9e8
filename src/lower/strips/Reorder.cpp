#include "lower/strips/Reorder.h"

#include "lower/strips/Pressure.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

/// Bounds the alias queries for each store.
constexpr unsigned MaxPassedLoads = 512;

class Reorderer {
public:
  Reorderer(const BasicBlock &Block, AAResults &Aliases)
      : Block(Block), Aliases(Aliases) {}

  Schedule run(ArrayRef<Instruction *> Code);

private:
  void add(Instruction *Root) {
    scheduleDepthFirst(Root, Order, [&](Instruction *I) {
      return I->getParent() == &Block && !isa<PHINode>(I);
    });
  }
  bool mayPassWaiting(const Instruction &Effect);
  void addWaiting(const Instruction *Until);

  const BasicBlock &Block;
  BatchAAResults Aliases;
  Schedule Order;
  /// Instructions with no side effect, which need not have been added yet.
  SmallVector<Instruction *> Waiting;
  SmallVector<Instruction *> WaitingLoads;
};

bool Reorderer::mayPassWaiting(const Instruction &Effect) {
  const auto *Store = dyn_cast<StoreInst>(&Effect);
  erase_if(WaitingLoads, [&](Instruction *I) { return Order.contains(I); });
  return Store && Store->isSimple() && WaitingLoads.size() <= MaxPassedLoads &&
         none_of(WaitingLoads, [&](const Instruction *Load) {
           return isModOrRefSet(
               Aliases.getModRefInfo(Load, MemoryLocation::get(Store)));
         });
}

/// Starts from the values that are still needed once \p Until has come.
void Reorderer::addWaiting(const Instruction *Until) {
  for (Instruction *I : Waiting)
    if (I->use_empty() || any_of(I->users(), [&](const User *U) {
          const auto *Later = cast<Instruction>(U);
          return Later->getParent() != &Block || isa<PHINode>(Later) ||
                 !Later->comesBefore(Until);
        }))
      add(I);
  Waiting.clear();
  WaitingLoads.clear();
}

Schedule Reorderer::run(ArrayRef<Instruction *> Code) {
  for (Instruction *I : Code) {
    if (!I->mayHaveSideEffects() && !I->isTerminator() && !I->isEHPad() &&
        !isa<AllocaInst>(I)) {
      Waiting.push_back(I);
      if (I->mayReadFromMemory())
        WaitingLoads.push_back(I);
      continue;
    }
    for (Value *Operand : I->operand_values())
      if (auto *Input = dyn_cast<Instruction>(Operand))
        add(Input);
    if (!mayPassWaiting(*I))
      addWaiting(I);
    Order.insert(I);
  }
  return std::move(Order);
}

} // namespace

void reorderForRegisters(BasicBlock &Block, const Target &Machine,
                         AAResults &Aliases) {
  auto Outlives = [&](const Value *V) {
    const auto *I = dyn_cast<Instruction>(V);
    return I && I->getParent() == &Block && registersFor(I, Machine) > 0 &&
           any_of(I->users(), [&](const User *U) {
             return isa<PHINode>(U) ||
                    cast<Instruction>(U)->getParent() != &Block;
           });
  };
  auto Peak = [&](ArrayRef<Instruction *> Code) {
    return peakRegisters(Code, Outlives, Machine);
  };
  auto Code = to_vector(
      make_pointer_range(make_range(Block.getFirstNonPHIIt(), Block.end())));
  unsigned Before = Peak(Code);
  if (Before <= Machine.registers() || Block.getTerminatingMustTailCall())
    return;
  Schedule Order = Reorderer(Block, Aliases).run(Code);
  assert(Order.size() == Code.size());
  if (Peak(Order.getArrayRef()) < Before)
    for (Instruction *I : Order)
      I->moveBeforePreserving(Block, Block.end());
}

} // namespace lanewise::lower

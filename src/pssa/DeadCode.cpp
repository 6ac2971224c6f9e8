#include "pssa/DeadCode.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise::pssa {

void deleteDeadCode(llvm::Function &F) {
  SetVector<Instruction *> Live;
  for (Instruction &I : instructions(F))
    if (!wouldInstructionBeTriviallyDead(&I))
      Live.insert(&I);
  for (unsigned Index = 0; Index < Live.size(); ++Index)
    for (Value *Operand : Live[Index]->operand_values())
      if (auto *Needed = dyn_cast<Instruction>(Operand))
        Live.insert(Needed);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (!Live.contains(&I)) {
      I.replaceAllUsesWith(PoisonValue::get(I.getType()));
      I.eraseFromParent();
    }
}

} // namespace lanewise::pssa

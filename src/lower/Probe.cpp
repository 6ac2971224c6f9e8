#include "lower/Probe.h"

#include "lower/Lower.h"
#include "pssa/DeadCode.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::lower {

void probe(const Instruction &I, const Target &Machine,
           function_ref<void(const Instruction &)> Visit) {
  auto *Owner = const_cast<Function *>(I.getFunction());
  auto Inputs = map_to_vector(I.operand_values(),
                              [](const Value *V) { return V->getType(); });
  Function *Alone =
      Function::Create(FunctionType::get(I.getType(), Inputs, false),
                       Function::PrivateLinkage, "", Owner->getParent());
  copyTarget(*Owner, *Alone);
  IRBuilder<> B(BasicBlock::Create(I.getContext(), "", Alone));
  Instruction *Copy = B.Insert(I.clone());
  for (auto [Operand, Input] : zip_equal(Copy->operands(), Alone->args()))
    if (!isa<Constant>(Operand))
      Operand.set(&Input);
  B.CreateRet(I.getType()->isVoidTy() ? nullptr : Copy);

  Reporter Silent;
  lowerBlocks(*Alone, Machine, Scope::All, Silent);
  pssa::deleteDeadCode(*Alone);
  for (const Instruction &Part : instructions(*Alone))
    if (!isa<ReturnInst>(Part))
      Visit(Part);
  Alone->eraseFromParent();
}

} // namespace lanewise::lower

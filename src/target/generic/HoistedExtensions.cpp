#include "target/generic/HoistedExtensions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::generic {

namespace {

/// The instructions that compute the indices of \p F from what it has read.
SetVector<Instruction *> indexArithmeticOf(Function &F) {
  SetVector<Instruction *> Found;
  auto AddOperands = [&](Instruction &I) {
    for (Value *Operand : I.operand_values())
      if (isa<CastInst, BinaryOperator, SelectInst, PHINode, IntrinsicInst>(
              Operand) &&
          Operand->getType()->isIntegerTy())
        Found.insert(cast<Instruction>(Operand));
  };
  for (Instruction &I : instructions(F))
    if (isa<GetElementPtrInst>(I))
      AddOperands(I);
  unsigned Done = 0;
  while (Done < Found.size())
    AddOperands(*Found[Done++]);
  return Found;
}

struct DropPromisesPass : FunctionPass {
  static inline char ID;
  DropPromisesPass() : FunctionPass(ID) {}

  StringRef getPassName() const override {
    return "Lanewise: distrust hoisted extensions";
  }
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
  }

  /// By now only alias analysis draws on the promise from another block.
  bool runOnFunction(Function &F) override {
    bool Changed = false;
    for (Instruction *I : indexArithmeticOf(F))
      if (match(I, m_Trunc(m_NNegZExt(m_Value())))) {
        cast<Instruction>(I->getOperand(0))->setNonNeg(false);
        Changed = true;
      }
    return Changed;
  }
};

} // namespace

void distrustHoistedExtensions() {
  static RegisterTargetPassConfigCallback Registered(
      [](TargetMachine &, PassManagerBase &, TargetPassConfig *Passes) {
        // LLVM exports no ID for this pass.
        const PassInfo *Prepare = PassRegistry::getPassRegistry()->getPassInfo(
            StringRef("codegenprepare"));
        Passes->insertPass(Prepare->getTypeInfo(), new DropPromisesPass());
      });
}

} // namespace lanewise::generic

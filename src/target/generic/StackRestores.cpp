#include "target/generic/StackRestores.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

/// The register allocator moves the restoring up to where its operand is last
/// copied, which may be the top of the block. Here that is an `asm`, which
/// stays behind the accesses.
bool pinStackRestores(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    Instruction *Saved = nullptr;
    if (!match(&I,
               m_Intrinsic<Intrinsic::stackrestore>(m_Instruction(Saved))) ||
        Saved->getParent() == I.getParent())
      continue;
    IRBuilder<> B(&I);
    Type *Ty = Saved->getType();
    CallInst *Pinned =
        B.CreateCall(InlineAsm::get(FunctionType::get(Ty, Ty, false), "",
                                    "=r,0,~{memory}", /*hasSideEffects=*/true),
                     Saved);
    Pinned->setDoesNotThrow();
    I.setOperand(0, Pinned);
    Changed = true;
  }
  return Changed;
}

} // namespace lanewise

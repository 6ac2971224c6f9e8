#include "support/Jumps.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise {

bool mayJump(const Instruction &I) {
  SmallPtrSet<const Function *, 8> Seen;
  SmallVector<const Function *> Unread;
  auto JumpsItself = [&](const Instruction &Next) {
    const auto *Call = dyn_cast<CallBase>(&Next);
    if (!Call)
      return isa<ResumeInst>(Next);
    if (Call->isInlineAsm() || isa<IntrinsicInst>(Call) ||
        (Call->doesNotThrow() && Call->willReturn()))
      return false;
    const Function *Callee = Call->getCalledFunction();
    if (!Callee)
      return true;
    // The ABI's support routines are declared with no such attributes.
    if (Callee->isDeclaration() || Callee->isInterposable())
      return !Callee->getName().starts_with("__arm_");
    if (Seen.insert(Callee).second)
      Unread.push_back(Callee);
    return false;
  };
  if (JumpsItself(I))
    return true;
  while (!Unread.empty())
    if (any_of(instructions(Unread.pop_back_val()), JumpsItself))
      return true;
  return false;
}

} // namespace lanewise

#include "target/aarch64/za/Ownership.h"

#include "target/aarch64/AArch64.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::aarch64 {

static constexpr std::array Sharing{"aarch64_in_za", "aarch64_out_za",
                                    "aarch64_inout_za", "aarch64_preserves_za"};

bool sharesZA(const Function &F) {
  return any_of(Sharing, [&](StringRef Way) { return F.hasFnAttribute(Way); });
}

bool usesZA(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return !Assembly->getAsmString().empty() &&
           Assembly->getConstraintString().contains("{za");
  if (isa<IntrinsicInst>(Call))
    return Call->getCalledFunction()->getName().starts_with(
               "llvm.aarch64.sme.") &&
           !Call->getCalledFunction()->getName().contains(".zt") &&
           !Call->doesNotAccessMemory();
  return any_of(Sharing, [&](StringRef Way) { return Call->hasFnAttr(Way); });
}

StringRef whyNotInZA(const Function &F) {
  if (!isStreaming(F) || !F.hasFnAttribute("aarch64_new_za"))
    return "the function is not both streaming and __arm_new(\"za\")";
  if (any_of(instructions(F), usesZA))
    return "the function has another use for ZA";
  return {};
}

} // namespace lanewise::aarch64

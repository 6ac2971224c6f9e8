#include "support/Remarks.h"
#include "support/Marks.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace lanewise {

std::string versionLabel(const Function &F) {
  unsigned Bits = lengthOfVersion(F);
  return Bits ? "at " + std::to_string(Bits) + " bits, " : "";
}

void reportSafeguard(const Function &F, StringRef Text) {
  if (!isVectorized(F))
    F.getContext().diagnose(
        OptimizationRemark(AutomaticRemarks, "Safeguard", &F) << Text);
}

void Reporter::turnTo(const Function &F) {
  Subject =
      OptimizationRemarkEmitter::allowExtraAnalysis(F, Pass) ? &F : nullptr;
}

template <typename Remark>
void Reporter::emitOnce(const Instruction &I, StringRef Name,
                        const Twine &Text) {
  if (!Subject)
    return;
  // Point at the function's own file, and not into a library's header.
  const DILocation *Where = I.getDebugLoc();
  while (Where && Where->getInlinedAt() &&
         Where->getFile() != Where->getInlinedAtScope()->getFile())
    Where = Where->getInlinedAt();
  std::string Message = versionLabel(*Subject) + Text.str();
  if (!Where || Said.emplace(Where->getFile(), Where->getLine(),
                             Where->getColumn(), Message)
                    .second)
    I.getContext().diagnose(
        Remark(Pass, Name, DebugLoc(Where), &Subject->front()) << Message);
}

void Reporter::passed(const Instruction &I, StringRef Name, const Twine &Text) {
  emitOnce<OptimizationRemark>(I, Name, Text);
}

void Reporter::slow(const Instruction &I, StringRef Name, const Twine &Text) {
  emitOnce<OptimizationRemarkMissed>(I, Name, Text);
}

void Reporter::detail(const Instruction &I, StringRef Name, const Twine &Text) {
  if (Subject && !isLengthVersion(*Subject))
    emitOnce<OptimizationRemarkAnalysis>(I, Name, Text);
}

} // namespace lanewise

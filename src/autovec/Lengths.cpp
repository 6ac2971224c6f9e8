#include "autovec/Lengths.h"

#include "analysis/Analyses.h"
#include "target/Architecture.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::autovec {

LengthVersions copyIfWorthLengths(Function &F, FunctionAnalysisManager &AM) {
  constexpr unsigned FewestIterations = 16;
  const LengthRules *Rules = Architecture::of(F).lengthRules();
  if (!Rules || Rules->lengthsFor(F).empty())
    return {};
  Analyses With(F, AM);
  auto IsLong = [&](const Loop *L) {
    unsigned Most = With.Evolution.getSmallConstantMaxTripCount(L);
    return Most == 0 || Most >= FewestIterations;
  };
  auto MayChange = [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && mayChangeLength(*Call, With.Library);
  };
  if (none_of(With.Loops.getLoopsInPreorder(), IsLong) ||
      any_of(instructions(F), MayChange))
    return {};
  return copyForLengths(F);
}

} // namespace lanewise::autovec

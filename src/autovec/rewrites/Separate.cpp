/// \file
/// Checks once that the arrays of a whole nest lie apart, so that later
/// rewrites need only look at the accesses to one array at a time.

#include "autovec/nests/Analyze.h"
#include "autovec/rewrites/Steps.h"

#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace lanewise::autovec {

bool separateArrays(Site &Here) {
  auto Describe = [&](LoopFacts &Facts) {
    return !describeLoop(Facts, Here.with()) && Facts.RunsThrough &&
           findSeparation(
               Facts.L, Facts.Where,
               [](const Access &A, const Access &B) {
                 return A.Object != B.Object;
               },
               Here.with(), Facts.Memory);
  };
  if (LoopFacts Facts(Here.loop());
      !Describe(Facts) || Facts.Memory.Checks.empty())
    return false;
  Here.makeFallback();
  LoopFacts Facts(Here.loop());
  if (!Describe(Facts))
    return false;
  IRBuilder<> B(Here.loop().getLoopPreheader()->getTerminator());
  recordSeparation(Facts.Memory, B, std::identity());
  Here.require(Here.check(Facts));
  return true;
}

} // namespace lanewise::autovec

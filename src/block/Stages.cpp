#include "block/Stages.h"

#include "block/ir/Verify.h"
#include "pssa/Verify.h"

using namespace llvm;

namespace lanewise::block {

void StageWatcher::after(StringRef Stage, const Function &F) const {
  if (Print)
    errs() << "; After " << Stage << ":\n" << F << "\n";
  if (!Verify)
    return;
  pssa::verifyAfter(Stage, F);
  if (verify(F, errs()))
    reportFatalInternalError("lanewise: broken block IR after " + Stage);
}

} // namespace lanewise::block

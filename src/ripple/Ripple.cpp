#include "ripple/Ripple.h"

using namespace llvm;

namespace lanewise::ripple {

PreservedAnalyses RipplePass::run(Module &, ModuleAnalysisManager &) {
  return PreservedAnalyses::all();
}

} // namespace lanewise::ripple

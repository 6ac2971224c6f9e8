#include "superword/SuperVectorize.h"

using namespace llvm;

namespace lanewise::superword {

PreservedAnalyses SuperVectorizePass::run(Function &,
                                          FunctionAnalysisManager &) const {
  return PreservedAnalyses::all();
}

} // namespace lanewise::superword

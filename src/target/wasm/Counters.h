/// \file
/// Our loops count in 64 bits, and addresses here have 32. The back end cannot
/// make one variable of the two, and an engine has few registers to spare. So a
/// loop whose iterations fit is given a counter as wide as an address.

#ifndef LANEWISE_TARGET_WASM_COUNTERS_H
#define LANEWISE_TARGET_WASM_COUNTERS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::wasm {

struct NarrowCountersPass : llvm::PassInfoMixin<NarrowCountersPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::wasm

#endif

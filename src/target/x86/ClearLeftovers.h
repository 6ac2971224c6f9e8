/// \file
/// Clears `xmm15` where control leaves our vector code for another function.
///
/// With AVX, LLVM's scalar conversions copy their upper lanes from that
/// register, and it computes `(double)(int)x` on all the lanes. So what we left
/// there could stop a program that has enabled floating-point traps, and that
/// works with Clang, whose code seldom needs so many registers.

#ifndef LANEWISE_TARGET_X86_CLEARLEFTOVERS_H
#define LANEWISE_TARGET_X86_CLEARLEFTOVERS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::x86 {

struct ClearLeftoversPass : llvm::PassInfoMixin<ClearLeftoversPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::x86

#endif

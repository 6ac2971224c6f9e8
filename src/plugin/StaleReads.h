/// \file
/// Steers round a fault of LLVM 22's GVN, which loses a store. In
///
///     if (c) { x = 3 * strlen(p); p[1] = 0; r = p; }
///     else   { x = 3 * strlen(q);           r = q; }
///     y = 3 * strlen(r);
///
/// it takes `y` for `x`. Where paths join, it finds a call that reads memory
/// equal to one on each path if *any* path is free of stores. Masked loads and
/// the block IR's loads are such calls.
///
/// GVN finds a convergent call equal to no other, so such reads are marked
/// convergent.

#ifndef LANEWISE_PLUGIN_STALEREADS_H
#define LANEWISE_PLUGIN_STALEREADS_H

#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::plugin {

/// Marks the calls at risk while GVN runs, and for no longer: other passes
/// would not move or copy them. LLVM has no place for a pass next to GVN.
void avoidStaleReads(llvm::PassInstrumentationCallbacks &Callbacks);

/// Marks the loads of our vector code for good, for a linker that does not load
/// the plugin. Its inlining may put any of them at risk.
struct AvoidStaleReadsInLinkerPass
    : llvm::PassInfoMixin<AvoidStaleReadsInLinkerPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::plugin

#endif

/// \file
/// The passes that only put the pipeline together.

#ifndef LANEWISE_PLUGIN_PASSES_H
#define LANEWISE_PLUGIN_PASSES_H

#include "plugin/Options.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::plugin {

/// Leaves the module as Clang would have emitted it without tracking locations.
struct StripLocationsPass : llvm::PassInfoMixin<StripLocationsPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &) const;
  static bool isRequired() { return true; }

  /// Keeps them for the warnings about loops that a pragma asks to vectorize.
  bool UnlessNeeded = false;
};

/// RipplePass where there is no front end to show its diagnostics.
struct StandaloneRipplePass : llvm::PassInfoMixin<StandaloneRipplePass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &AM) const;
  static bool isRequired() { return true; }

  bool LengthVersions = true;
};

} // namespace lanewise::plugin

#endif

/// \file
/// The pass that turns Ripple constructs into vector code.

#ifndef LANEWISE_RIPPLE_RIPPLE_H
#define LANEWISE_RIPPLE_RIPPLE_H

#include "block/Stages.h"
#include "ripple/diagnostics/Diagnostics.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::ripple {

struct Options {
  /// Bitcode files of vector candidates.
  std::vector<std::string> Libraries;
  bool LinkLibraries = true;
  /// Whether code gets versions for several lengths of vector.
  bool LengthVersions = true;
  /// Whether products may be fused into sums. Those round a reduction may then
  /// be regrouped too.
  bool RegroupsSums = false;
  /// Run the verifiers of LLVM and of Predicated SSA after every stage.
  block::StageWatcher Stages;
  DiagnosticSink Sink;
};

/// Requires: IR as Clang emits it, with line locations, before any optimizer.
/// Ensures:  no construct remains, and the IR is valid even after an error. A
///           module without Ripple code is unchanged.
class RipplePass : public llvm::PassInfoMixin<RipplePass> {
public:
  explicit RipplePass(Options Opts) : Opts(std::move(Opts)) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }

private:
  Options Opts;
};

} // namespace lanewise::ripple

#endif

/// \file
/// The automatic vectorizer.
///
/// It plans on copies, and changes a function only where the plan beats what
/// LLVM's own vectorizers would do.

#ifndef LANEWISE_AUTOVEC_PASS_H
#define LANEWISE_AUTOVEC_PASS_H

#include "analysis/Refusal.h"
#include "autovec/Notes.h"
#include "autovec/Selection.h"
#include "block/Stages.h"
#include "support/Remarks.h"
#include "target/Target.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::autovec {

struct Options {
  /// Whether the lanes may be iterations of a loop; off under -fno-vectorize.
  bool Loops = true;
  /// Whether they may be separate statements; off under -fno-slp-vectorize too.
  bool Statements = true;
  /// Whether a function may get versions for several lengths of vector.
  bool LengthVersions = true;
  /// In the linker: try only the loops that the compiler deferred.
  bool OnlyDeferred = false;
  /// For tests: vectorize whatever is legal.
  bool IgnoreCosts = false;
  /// For the test of what a crash prints.
  bool CrashesForTest = false;
  PricedLoops Priced;
  Selection Selected;
  block::StageWatcher Stages;
};

/// Says why no loop is vectorized, where this pass does not run.
struct NoteOffPass : llvm::PassInfoMixin<NoteOffPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM) const;
  static bool isRequired() { return true; }

  PricedLoops Priced;
};

/// Takes the block IR of \p F to registers.
void finishVectorCode(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                      const Target &Machine, Reporter Remarks,
                      block::StageWatcher Stages);

/// Ensures: results are unchanged, to the bit unless fast-math flags allow
///          otherwise. A function that does not gain is not touched.
class SuperVectorizePass : public llvm::PassInfoMixin<SuperVectorizePass> {
public:
  explicit SuperVectorizePass(Options Opts) : Opts(std::move(Opts)) {}
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM) const;

private:
  Options Opts;
};

} // namespace lanewise::autovec

#endif

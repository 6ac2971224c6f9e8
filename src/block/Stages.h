/// \file
/// Watches a function on its way from stage to stage.

#ifndef LANEWISE_BLOCK_STAGES_H
#define LANEWISE_BLOCK_STAGES_H

#include "llvm/IR/Function.h"

namespace lanewise::block {

struct StageWatcher {
  /// Prints \p F as \p Stage has left it, and stops the compiler if it is
  /// broken.
  void after(llvm::StringRef Stage, const llvm::Function &F) const;

  bool Verify = false;
  bool Print = false;
};

} // namespace lanewise::block

#endif

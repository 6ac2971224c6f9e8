/// \file
/// Lets an exception leave block code, taking all the lanes with it.
///
/// As an edge of the graph, unwinding would be one more way for lanes to part.
/// So while the function is vectorized, its invokes are plain calls, and a
/// handler is reached from a `caught()` test ahead of the block code, as if by
/// `setjmp`.

#ifndef LANEWISE_RIPPLE_PREPARE_UNWINDING_H
#define LANEWISE_RIPPLE_PREPARE_UNWINDING_H

#include "ripple/diagnostics/Diagnostics.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Instructions.h"

namespace lanewise::ripple {

/// The blocks of \p F that can run without an exception having been thrown.
llvm::SmallPtrSet<llvm::BasicBlock *, 32> ordinaryBlocks(llvm::Function &F);

class Unwinding {
public:
  /// Turns the invokes in the block code of \p F into calls. Returns false
  /// after an error. From here on, no local may be promoted to a register.
  bool detach(llvm::Function &F, Diagnostics &Diags);

  /// Turns the calls, and their copies, back into invokes.
  void restore(llvm::Function &F);

private:
  struct Handler {
    /// The UnwindsToMD of its calls.
    llvm::MDNode *Tag;
    llvm::CallInst *Caught;
    /// Holds the exception.
    llvm::AllocaInst *Slot;
    /// In no block: the model for new landing pads.
    llvm::unique_value Pad;
  };

  void detach(llvm::ArrayRef<llvm::InvokeInst *> Invokes,
              llvm::BasicBlock &Anchor);

  std::vector<Handler> Handlers;
};

} // namespace lanewise::ripple

#endif

/// \file
/// Takes one Ripple function through every stage.

#ifndef LANEWISE_RIPPLE_VECTORIZE_H
#define LANEWISE_RIPPLE_VECTORIZE_H

#include "block/Stages.h"
#include "ripple/calls/Inline.h"
#include "ripple/shapes/Inference.h"

namespace lanewise::ripple {

struct Vectorizer {
  /// Replaces the body of \p F by vector code. After an error it returns false,
  /// and the body only traps. \p Inspect sees the shapes before they are used.
  bool run(llvm::Function &F, Diagnostics &Diags,
           llvm::function_ref<void(const Inferred &)> Inspect) const;

  const Inliner &Calls;
  const InferenceContext &Context;
  /// Whether to run the verifiers after every stage.
  block::StageWatcher Stages;
  /// As in the options.
  bool RegroupsSums;
};

} // namespace lanewise::ripple

#endif

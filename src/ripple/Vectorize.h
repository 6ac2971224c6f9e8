/// \file
/// Takes one Ripple function through every stage.

#ifndef LANEWISE_RIPPLE_VECTORIZE_H
#define LANEWISE_RIPPLE_VECTORIZE_H

#include "ripple/Inference.h"
#include "ripple/Inline.h"

namespace lanewise::ripple {

struct Vectorizer {
  /// Replaces the body of \p F by vector code. After an error it returns false,
  /// and the body only traps. \p Inspect sees the shapes before they are used.
  bool run(llvm::Function &F, Diagnostics &Diags,
           llvm::function_ref<void(const Inferred &)> Inspect) const;

  const Inliner &Calls;
  const InferenceContext &Context;
  /// Whether to run the verifiers after every stage.
  bool Verify;
};

} // namespace lanewise::ripple

#endif

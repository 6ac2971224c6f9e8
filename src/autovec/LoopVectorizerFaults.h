/// \file
/// Steers LLVM 22's loop vectorizer round the loops that it would miscompile,
/// whether they are the programmer's or what we leave behind:
///
/// - It takes the test that a wide index does not wrap round to cover a narrow
///   one too, and so runs past the end of `w` in `w[i % 16] += b[k + i]`. So
///   does the pass after it, which hands a stored value on to the next
///   iteration.
/// - It hoists an overlap check out of the loop around, over as many iterations
///   as that loop's bound allows. If another exit comes first, the bound may be
///   so large that the range of addresses wraps round.
/// - Its check spans addresses that a condition keeps the loop from touching.
///   One that lies far below its array wraps round too.
/// - Under a mask it loads the whole record for `if (2 * i < n) s += a[2 * i]`,
///   though the array may end after the field that is read.
/// - Under `omp simd` its lanes share one copy of a private array.
/// - When it is asked for remarks, it crashes on a loop that a computed `goto`
///   enters.
///
/// A loop with none of these is left as it is.

#ifndef LANEWISE_AUTOVEC_LOOPVECTORIZERFAULTS_H
#define LANEWISE_AUTOVEC_LOOPVECTORIZERFAULTS_H

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::autovec {

/// Must come just before that vectorizer.
struct LoopVectorizerFaultsPass
    : llvm::PassInfoMixin<LoopVectorizerFaultsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM) const;

  /// The name under which its remarks appear.
  const char *Pass;
  /// The vectorizer will run in a linker, which may not load the plugin. It is
  /// kept off every such loop, unless this pass runs there again.
  bool BeforeLink = false;
};

/// Whether \p L stores to a local, at a place that may be the same in two
/// iterations.
bool sharesLocal(const llvm::Loop &L, llvm::ScalarEvolution &Evolution);

/// Whether \p Address is so far below its base that it may be below address 0.
bool startsFarBelowBase(const llvm::SCEV *Address);

} // namespace lanewise::autovec

#endif

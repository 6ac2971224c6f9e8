/// \file
/// How the clauses of `omp simd` get from the syntax tree into the IR.
///
/// The front end annotates the directive's own variables, and this pass turns
/// those annotations into a Promise and into lifetimes of one iteration.

#ifndef LANEWISE_AUTOVEC_OPENMP_CLAUSES_H
#define LANEWISE_AUTOVEC_OPENMP_CLAUSES_H

#include "llvm/IR/PassManager.h"

#include <string>

namespace lanewise::autovec {

struct SimdClauses {
  /// For the variable that counts the iterations.
  std::string annotation() const;

  /// 0 if it is not given.
  unsigned SimdLength = 0;
  unsigned SafeLength = 0;
  bool HasReduction = false;
  /// Whether a part of the body is `ordered`.
  bool IsOrdered = false;
  /// Whether a clause makes an object on the heap, or one that owns memory
  /// there. Clang has one for all lanes.
  bool SharesObject = false;
};

/// The annotation for a copy that a `private` clause makes.
inline constexpr llvm::StringLiteral PrivateAnnotation = "lanewise.private";

/// The assumption that marks a function with an `ordered` region.
inline constexpr llvm::StringLiteral OrderedAssumption = "lanewise.ordered";

/// Whether \p F has an `ordered` region, or may call a function that has.
/// Requires: the clauses have been read.
bool reachesOrderedRegion(const llvm::Function &F);

/// Runs on Clang's IR as it is emitted.
struct ReadClausesPass : llvm::PassInfoMixin<ReadClausesPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::autovec

#endif

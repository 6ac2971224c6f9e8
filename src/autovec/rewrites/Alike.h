/// \file
/// Compares the copies of a statement in an unrolled loop.

#ifndef LANEWISE_AUTOVEC_REWRITES_ALIKE_H
#define LANEWISE_AUTOVEC_REWRITES_ALIKE_H

#include "analysis/Analyses.h"
#include "llvm/ADT/MapVector.h"

namespace lanewise::autovec {

/// Tells whether one value is computed like another, but from the elements some
/// places further on in the same arrays.
class Alike {
public:
  Alike(llvm::ScalarEvolution &Evolution, int64_t Places)
      : Evolution(Evolution), Places(Places) {}

  bool operator()(llvm::Value *First, llvm::Value *Later, unsigned Depth = 0);

  /// The pairs of instructions that it has matched, the later ones by the
  /// first.
  llvm::SmallMapVector<llvm::Instruction *, llvm::Instruction *, 8> Matched;
  /// The values that both use.
  llvm::SmallPtrSet<llvm::Value *, 4> Shared;

private:
  llvm::ScalarEvolution &Evolution;
  int64_t Places;
};

} // namespace lanewise::autovec

#endif

/// \file
/// Gives Ripple code its versions for each length of vector. They are copied
/// before shapes are inferred, since `ripple_native_lanes` differs between
/// them. A version calls versions, so the choice is made once, on the way in
/// from other code.

#ifndef LANEWISE_RIPPLE_CALLS_LENGTHS_H
#define LANEWISE_RIPPLE_CALLS_LENGTHS_H

#include "ripple/diagnostics/Diagnostics.h"
#include "target/Lengths.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::ripple {

class Candidates;

class CodeForLengths {
public:
  /// Copies each function from which calls lead to a construct.
  CodeForLengths(llvm::Module &M, const Candidates &Vectors,
                 llvm::FunctionAnalysisManager &Analyses);

  /// Puts the copies to use. \p Results has the functions that were vectorized,
  /// and gains all the copies, so that those which stay unused can be deleted.
  void finish(llvm::MapVector<llvm::Function *, Diagnostics> &Results);

private:
  /// The copies that a copy of the caller calls in place of the function that
  /// \p U uses, or null.
  const LengthVersions *copiesCalledAt(const llvm::Use &U) const;
  bool
  areSound(const llvm::MapVector<llvm::Function *, Diagnostics> &Results) const;

  llvm::FunctionAnalysisManager &Analyses;
  llvm::MapVector<llvm::Function *, LengthVersions> Copies;
  /// One that would see other native lanes than the copies do, or null.
  const llvm::Function *Uncopied = nullptr;
  /// Callers that take the choice on themselves, so that kernels can be
  /// inlined.
  llvm::SmallPtrSet<const llvm::Function *, 8> Wrappers;
};

} // namespace lanewise::ripple

#endif

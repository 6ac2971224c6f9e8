/// \file
/// Switches the vectorizer off for a part of a program, to find or avoid a
/// fault.
///
/// `lanewise-bisect` sets `LANEWISE_BISECT` to a number and a path, with a
/// space between. Each place that could be vectorized is hashed, and is left
/// alone unless its hash is below that number. Either way it adds a line to
/// that file.

#ifndef LANEWISE_AUTOVEC_SELECTION_H
#define LANEWISE_AUTOVEC_SELECTION_H

#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/Function.h"

namespace lanewise::autovec {

struct Selection {
  /// Reads that variable.
  Selection();

  bool isBisecting() const { return !Log.empty(); }
  bool skips(const llvm::Function &F) const;
  /// To be asked of code at \p Where in \p F, once it is worth vectorizing.
  bool allows(const llvm::Function &F, const llvm::DebugLoc &Where) const;

  /// Symbols, or names as the source has them, with their scopes.
  std::vector<std::string> Skipped;

private:
  uint64_t Bound = 0;
  std::string Log;
};

} // namespace lanewise::autovec

#endif

/// \file
/// From a control-flow graph to Predicated SSA.

#ifndef LANEWISE_PSSA_BUILD_H
#define LANEWISE_PSSA_BUILD_H

#include "pssa/IR.h"

#include <optional>
#include <string>

namespace lanewise::pssa {

/// Why some code has no Predicated SSA form.
struct Refusal {
  const llvm::Instruction *At;
  std::string Reason;
};

/// The first thing in \p F that keeps it from being converted whole, if any.
std::optional<Refusal> findObstacle(const llvm::Function &F);

/// Converts all of \p F, first putting its graph in a canonical form.
///
/// Requires: findObstacle(F) finds nothing.
/// Ensures:  the use lists of the instructions are intact.
std::unique_ptr<Function> build(llvm::Function &F);

} // namespace lanewise::pssa

#endif

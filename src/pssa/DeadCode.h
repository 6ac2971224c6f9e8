/// \file
/// Clears a function of dead instructions before it is converted.

#ifndef LANEWISE_PSSA_DEADCODE_H
#define LANEWISE_PSSA_DEADCODE_H

#include "llvm/IR/Function.h"

namespace lanewise::pssa {

/// Deletes what no side effect or branch needs, cycles of phis included. Unlike
/// LLVM's ADCE, it leaves every block and edge in place.
void deleteDeadCode(llvm::Function &F);

} // namespace lanewise::pssa

#endif

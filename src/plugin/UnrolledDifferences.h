/// \file
/// Steers round a fault of LLVM 22's unroller. For Apple's CPUs it gives each
/// copy of `s -= a[i]` a total of its own, and at the end subtracts the totals
/// from each other where it should add them.
///
/// So the unroller is shown `s += -a[i]`, which is folded back after it.

#ifndef LANEWISE_PLUGIN_UNROLLEDDIFFERENCES_H
#define LANEWISE_PLUGIN_UNROLLEDDIFFERENCES_H

#include "llvm/IR/PassInstrumentation.h"

namespace lanewise::plugin {

/// LLVM has no place for a pass between its last folding and the unroller.
void unrollDifferencesAsSums(llvm::PassInstrumentationCallbacks &Callbacks);

} // namespace lanewise::plugin

#endif

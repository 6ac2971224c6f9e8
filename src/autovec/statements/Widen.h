/// \file
/// Turns a template into vector code, with the widener that loops and Ripple
/// use.

#ifndef LANEWISE_AUTOVEC_STATEMENTS_WIDEN_H
#define LANEWISE_AUTOVEC_STATEMENTS_WIDEN_H

#include "autovec/statements/Template.h"
#include "target/Target.h"

namespace lanewise::autovec::pack {

/// Replaces the items of \p Rerolled, and returns the total of the chain if
/// there is one.
///
/// Ensures: every item is needed, so their costs can be summed.
llvm::Value *widen(Template &Rerolled, const Group &Statements,
                   pssa::Function &Body, const Target &Machine);

/// Runs \p Emit with \p Items standing in for the top list of \p Body.
void emitInto(pssa::ItemList &Items, pssa::Function &Body,
              llvm::function_ref<void()> Emit);

} // namespace lanewise::autovec::pack

#endif

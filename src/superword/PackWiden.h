/// \file
/// Turns a template into vector code, with the widener that loops and Ripple
/// use.

#ifndef LANEWISE_SUPERWORD_PACKWIDEN_H
#define LANEWISE_SUPERWORD_PACKWIDEN_H

#include "superword/PackTemplate.h"

namespace lanewise::superword::pack {

/// Replaces the items of \p Rerolled, and returns the total of the chain if
/// there is one.
///
/// Ensures: every item is needed, so their costs can be summed.
llvm::Value *widen(Template &Rerolled, const Group &Statements,
                   pssa::Function &Body, const simd::Target &Machine);

/// Runs \p Emit with \p Items standing in for the top list of \p Body.
void emitInto(pssa::ItemList &Items, pssa::Function &Body,
              llvm::function_ref<void()> Emit);

} // namespace lanewise::superword::pack

#endif

/// \file
/// From Predicated SSA back to a control-flow graph.

#ifndef LANEWISE_PSSA_LOWER_H
#define LANEWISE_PSSA_LOWER_H

#include "pssa/IR.h"

namespace lanewise::pssa {

/// What a real holds on a path that does not compute it. Poison is whatever was
/// left in its register, which may trap if code that names it runs regardless.
enum class SkippedReals : uint8_t { Poison, One };

/// Replaces the blocks of the source function by ones that run \p Body.
/// Instructions that no item refers to are deleted. Allocas of constant size
/// that were in the entry block stay there.
void lower(std::unique_ptr<Function> Body,
           SkippedReals Skipped = SkippedReals::Poison);

} // namespace lanewise::pssa

#endif

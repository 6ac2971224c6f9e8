/// \file
/// From Predicated SSA back to a control-flow graph.

#ifndef LANEWISE_PSSA_LOWER_H
#define LANEWISE_PSSA_LOWER_H

#include "pssa/IR.h"

namespace lanewise::pssa {

/// Replaces the blocks of the source function by ones that run \p Body.
/// Instructions that no item refers to are deleted. Allocas of constant size
/// that were in the entry block stay there.
void lower(std::unique_ptr<Function> Body);

} // namespace lanewise::pssa

#endif

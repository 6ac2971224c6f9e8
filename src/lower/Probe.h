/// \file
/// Shows what one block operation would become.

#ifndef LANEWISE_LOWER_PROBE_H
#define LANEWISE_LOWER_PROBE_H

#include "target/Target.h"

namespace lanewise::lower {

/// Lowers a copy of \p I alone, and calls \p Visit on each instruction of the
/// result.
void probe(const llvm::Instruction &I, const Target &Machine,
           llvm::function_ref<void(const llvm::Instruction &)> Visit);

} // namespace lanewise::lower

#endif

/// \file
/// Puts findings beside the lines that they are about.

#ifndef LANEWISE_EXPLAIN_ANNOTATE_H
#define LANEWISE_EXPLAIN_ANNOTATE_H

#include "explain/Records.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace lanewise::explain {

/// \p Source is named by its path. \p Found may be about other files too.
Listing annotate(llvm::MemoryBufferRef Source, llvm::ArrayRef<Finding> Found);

} // namespace lanewise::explain

#endif

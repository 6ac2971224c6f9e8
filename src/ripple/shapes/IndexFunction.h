/// \file
/// Runs the index function of a shuffle at compile time.

#ifndef LANEWISE_RIPPLE_SHAPES_INDEXFUNCTION_H
#define LANEWISE_RIPPLE_SHAPES_INDEXFUNCTION_H

#include "llvm/IR/Function.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace lanewise::ripple {

/// Fn(k, Count) for each k below \p Count, or why that cannot be known, as a
/// phrase such as "it reads the variable 'table', which is not constant".
/// Always ends, and leaves the module as it was.
llvm::Expected<std::vector<uint64_t>> evaluateIndices(llvm::Function &Fn,
                                                      unsigned Count);

} // namespace lanewise::ripple

#endif

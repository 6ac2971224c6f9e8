/// \file
/// Makes one instruction of two products of shorts that are added together, as
/// the taps of a filter are.
///
///     s + sext(a) * k + sext(b) * l    =>    contract s, zip(a, b), zip(k, l)

#ifndef LANEWISE_BLOCK_TRANSFORMS_PAIRPRODUCTS_H
#define LANEWISE_BLOCK_TRANSFORMS_PAIRPRODUCTS_H

#include "target/Target.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool pairProducts(llvm::Function &F, const Target &Machine);

} // namespace lanewise::block

#endif

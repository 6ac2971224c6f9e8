/// \file
/// Takes small structs apart, so that each member can be a block of its own.
///
/// The ABI passes them as tuples, short vectors or integers, and Clang copies
/// them with `memcpy`; those forms outlive inlining.

#ifndef LANEWISE_RIPPLE_PREPARE_AGGREGATES_H
#define LANEWISE_RIPPLE_PREPARE_AGGREGATES_H

#include "llvm/IR/Function.h"

namespace lanewise::ripple {

/// Makes the readers of members use the members' own values, one level deep,
/// and leaves the rest to be deleted. Once none is left, cuts the integers that
/// stand for several members in memory. Returns whether it changed anything.
bool splitAggregates(llvm::Function &F);

} // namespace lanewise::ripple

#endif

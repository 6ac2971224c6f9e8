/// \file
/// Where all the fields of a record are computed alike from those of other
/// records, does the work in the order of memory, and takes nothing apart.
///
///     r, g = deinterleave p                 x = p * <k, l, k, l, ...>
///     x = interleave r * k, g * l     =>

#ifndef LANEWISE_BLOCK_TRANSFORMS_INPLACE_H
#define LANEWISE_BLOCK_TRANSFORMS_INPLACE_H

#include "block/ir/Access.h"

namespace lanewise::block {

/// Whether \p Where is a group of all the fields of its records.
bool isWholeRecord(const Access &Where, const llvm::DataLayout &DL);

/// The same memory with no dimension for the fields, which alternate along the
/// first. Requires: the group has the first field of its records, and the last
/// too unless it is one row with no mask.
Access inMemoryOrder(llvm::IRBuilderBase &B, const Access &Where);

/// Records that are to be stored.
struct Interleaving {
  llvm::Instruction *Before;
  llvm::SmallVector<llvm::Value *, 4> Fields;
  /// Null if that would save no shuffles.
  llvm::Value *InOrder = nullptr;
};

/// Sets InOrder in each of \p Stores, which are of one basic block. They may
/// share work, as the two results of a butterfly do.
void computeInPlace(llvm::MutableArrayRef<Interleaving> Stores);

} // namespace lanewise::block

#endif

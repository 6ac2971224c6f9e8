/// \file
/// Looks up small tables by permuting registers, which beats any gather.

#ifndef LANEWISE_SIMD_TABLE_H
#define LANEWISE_SIMD_TABLE_H

#include "simd/Block.h"

namespace lanewise::simd {

/// An array, all of which may be read.
struct Table {
  llvm::Value *Start;
  llvm::Type *Element;
  uint64_t Entries;
};

bool isTableElement(const llvm::Type *Ty);

/// The entry at each of the i32 \p Indices, or anything for one out of range.
/// Fails if the target has no cheap way to do it.
std::optional<Block> lookUp(Emitter &E, const Table &From,
                            const Block &Indices);

} // namespace lanewise::simd

#endif

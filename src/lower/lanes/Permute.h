/// \file
/// Operations that move lanes, or their bits, about a block. All of them count
/// lanes in flat order.

#ifndef LANEWISE_LOWER_LANES_PERMUTE_H
#define LANEWISE_LOWER_LANES_PERMUTE_H

#include "lower/Mask.h"

namespace lanewise::lower {

/// Lane k is lane `Indices[k] mod n` of \p Value, which has their shape. The
/// indices are signed.
Grid permute(Emitter &E, const Grid &Value, const Grid &Indices);

/// Lane k is lane `(k + Amount) mod n`. The amount is a signed i64.
Grid rotate(Emitter &E, const Grid &Value, llvm::Value *Amount);

/// The bits of \p Value as \p Whole elements of another type.
Grid reinterpret(Emitter &E, const Grid &Value, const Shape &Whole,
                 llvm::Type *Element);

/// Stores the lanes where \p Chosen holds side by side, and nothing else.
void storePacked(Emitter &E, llvm::Value *Start, llvm::Align Alignment,
                 const Grid &Value, const Grid &Chosen);

/// Loads one element after another into the lanes where \p Chosen holds.
Grid loadPacked(Emitter &E, llvm::Value *Start, llvm::Align Alignment,
                llvm::Type *Element, const Grid &Chosen);

/// The first lanes of \p Value, dealt out to where \p Chosen holds; zeros
/// elsewhere.
Grid expand(Emitter &E, const Grid &Value, const Grid &Chosen);

/// Whether permute() has shuffles for \p Count lanes.
bool permutesInRegisters(const Target &Machine, unsigned Count,
                         llvm::Type *Element);

} // namespace lanewise::lower

#endif

/// \file
/// Operations that move lanes, or their bits, about a block. All of them count
/// lanes in flat order.

#ifndef LANEWISE_SIMD_PERMUTE_H
#define LANEWISE_SIMD_PERMUTE_H

#include "simd/Mask.h"

namespace lanewise::simd {

/// Lane k is lane `Indices[k] mod n` of one register of n lanes.
llvm::Value *permuteRegister(Emitter &E, llvm::Value *Source,
                             llvm::Value *Indices);

/// Lane k is lane `Indices[k] mod n` of \p Value, which has their shape. The
/// indices are signed.
Block permute(Emitter &E, const Block &Value, const Block &Indices);

/// Lane k is lane `(k + Amount) mod n`. The amount is a signed i64.
Block rotate(Emitter &E, const Block &Value, llvm::Value *Amount);

/// For each lane of \p Result, the first lane along \p Dims that is \p Chosen.
Block pickFirst(Emitter &E, const Block &Value, const Mask &Chosen, DimSet Dims,
                const Shape &Result);

/// The bits of \p Value as \p Whole elements of another type.
Block reinterpret(Emitter &E, const Block &Value, const Shape &Whole,
                  llvm::Type *Element);

/// Stores the lanes where \p Chosen holds side by side, and nothing else.
void storePacked(Emitter &E, llvm::Value *Start, llvm::Align Alignment,
                 const Block &Value, const Block &Chosen);

/// Loads one element after another into the lanes where \p Chosen holds.
Block loadPacked(Emitter &E, llvm::Value *Start, llvm::Align Alignment,
                 llvm::Type *Element, const Block &Chosen);

/// The first lanes of \p Value, dealt out to where \p Chosen holds; zeros
/// elsewhere.
Block expand(Emitter &E, const Block &Value, const Block &Chosen);

} // namespace lanewise::simd

#endif

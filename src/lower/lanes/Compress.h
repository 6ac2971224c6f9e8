/// \file
/// Moves the chosen lanes of a block to its front, and fills the rest with
/// zeros.
///
/// A target does that within a piece of at most a register: by an instruction,
/// or by a shuffle that it looks up in a table. The pieces are joined in
/// memory.

#ifndef LANEWISE_LOWER_LANES_COMPRESS_H
#define LANEWISE_LOWER_LANES_COMPRESS_H

#include "lower/memory/Memory.h"

namespace lanewise::lower {

struct Compressed {
  struct Piece {
    /// Its chosen lanes, then zeros.
    llvm::Value *Lanes;
    /// How many they are, as an i64.
    llvm::Value *Count;
  };

  Shape Whole;
  llvm::Type *Element = nullptr;
  llvm::SmallVector<Piece, 2> Pieces;
};

/// The lanes of \p Value, in flat order, where \p Chosen of the same shape
/// holds.
Compressed compress(Emitter &E, const Grid &Value, const Grid &Chosen);

Grid toGrid(Emitter &E, const Compressed &Packed);

/// Stores every lane of \p Packed, if \p Addresses are side by side and that is
/// quicker than storing its block.
bool storeIfDense(Emitter &E, const Affine &Addresses, llvm::Align Alignment,
                  const Compressed &Packed);

/// Stores the chosen lanes of \p Packed from \p Start, and nothing past them.
void storeExactly(Emitter &E, llvm::Value *Start, llvm::Align Alignment,
                  const Compressed &Packed);

} // namespace lanewise::lower

#endif

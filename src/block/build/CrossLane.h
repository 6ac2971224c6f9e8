/// \file
/// Builds the operations that combine lanes or move them about. They count
/// lanes in flat order, and Op.h says what each gives.

#ifndef LANEWISE_BLOCK_BUILD_CROSSLANE_H
#define LANEWISE_BLOCK_BUILD_CROSSLANE_H

#include "block/build/Mask.h"
#include "block/ir/Combiner.h"

namespace lanewise::block {

Block reduce(Builder &B, const Block &Value, DimSet Dims, Combiner By,
             bool Loose = false);
Block scan(Builder &B, const Block &Value, DimSet Dims, Combiner By);

Block permute(Builder &B, const Block &Value, const Block &Indices);
Block rotate(Builder &B, const Block &Value, llvm::Value *Amount);
/// These two require that \p Chosen has the shape of \p Value.
Block compress(Builder &B, const Block &Value, const Block &Chosen);
Block expand(Builder &B, const Block &Value, const Block &Chosen);

/// Moves the lanes \p Distance further, and puts \p Filler in those that are
/// left behind.
Block shift(Builder &B, const Block &Value, unsigned Distance,
            llvm::Value *Filler);

/// Gives each lane the value of the nearest \p Chosen lane up to itself, or
/// \p Otherwise if there is none.
Block fillForward(Builder &B, Block Value, Block Chosen,
                  llvm::Value *Otherwise);

/// For each lane of \p Result, the first lane along \p Dims that is \p Chosen.
Block pickFirst(Builder &B, const Block &Value, const Mask &Chosen, DimSet Dims,
                const Shape &Result);

/// The lanes of \p Form, as integers or pointers of type \p Element.
/// Requires: it has one base and no guard.
Block toBlock(Builder &B, const Affine &Form, const Shape &Whole,
              llvm::Type *Element);

} // namespace lanewise::block

#endif

/// \file
/// Reductions and prefix scans along chosen dimensions.

#ifndef LANEWISE_SIMD_REDUCE_H
#define LANEWISE_SIMD_REDUCE_H

#include "simd/Block.h"

namespace lanewise::simd {

/// An associative operator, named by the `llvm.vector.reduce` intrinsic for it.
struct Combiner {
  llvm::Intrinsic::ID Reduction;
  /// What may be assumed of floating-point operands.
  llvm::FastMathFlags Flags = {};

  /// The operand that changes nothing.
  llvm::Constant *neutral(llvm::Type *Element) const;
  llvm::Value *combine(llvm::IRBuilderBase &B, llvm::Value *Left,
                       llvm::Value *Right) const;
};

/// Combines the lanes along \p Dims, in no particular order.
Block reduce(Emitter &E, const Block &Value, DimSet Dims, Combiner Op);

/// Moves the lanes \p Distance further in flat order over \p Dims, and puts
/// \p Filler in those that are left behind.
Block shift(Emitter &E, const Block &Value, DimSet Dims, unsigned Distance,
            llvm::Value *Filler);

/// Gives each lane the combination of itself and the lanes before it, in flat
/// order over \p Dims.
Block scan(Emitter &E, Block Value, DimSet Dims, Combiner Op);

/// Gives each lane the value of the nearest \p Chosen lane up to itself in flat
/// order, or \p Otherwise if there is none.
Block fillForward(Emitter &E, Block Value, Block Chosen,
                  llvm::Value *Otherwise);

} // namespace lanewise::simd

#endif

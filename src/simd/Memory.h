/// \file
/// Loads and stores of blocks.
///
/// Ensures: an inactive lane touches no memory, and nothing is read outside the
/// range from the lowest to the highest address of the active lanes.

#ifndef LANEWISE_SIMD_MEMORY_H
#define LANEWISE_SIMD_MEMORY_H

#include "simd/Affine.h"
#include "simd/Mask.h"

namespace lanewise::simd {

/// The widest stride, in elements, that is cheaper as whole registers and a
/// shuffle than lane by lane.
inline constexpr int MaxShuffledStride = 4;

/// What is loaded or stored, and where.
struct Access {
  llvm::Type *Element;
  Shape Whole;
  llvm::Align Alignment;
  /// The strides of the addresses, if they have any.
  std::optional<Affine> Form;
  /// May be null if the form has constant strides and no guard.
  const Block *Addresses = nullptr;
  /// The scalar instruction whose metadata applies, or null.
  const llvm::Instruction *Original = nullptr;
};

/// The lanes side by side from \p Start, in flat order.
Access denseAccess(Emitter &E, llvm::Value *Start, const Shape &Whole,
                   llvm::Type *Element);

/// Whether loading, or else storing, takes an address for each lane.
bool isScattered(const Emitter &E, const Access &Where, bool IsLoad);

/// Inactive lanes hold anything.
Block load(Emitter &E, const Access &Where, const Mask &Active = {});
/// Where two lanes have one address, the later one in flat order wins.
void store(Emitter &E, const Access &Where, const Block &Value,
           const Mask &Active = {});

/// A new stack array that holds \p Value in flat order, and has room for
/// \p Extra more elements.
llvm::AllocaInst *spill(Emitter &E, const Block &Value, unsigned Extra = 0);

} // namespace lanewise::simd

#endif

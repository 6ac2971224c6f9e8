/// \file
/// Loads and stores of blocks.
///
/// Ensures: an inactive lane touches no memory, and nothing is read outside the
/// range from the lowest to the highest address of the active lanes.

#ifndef LANEWISE_LOWER_MEMORY_MEMORY_H
#define LANEWISE_LOWER_MEMORY_MEMORY_H

#include "lower/Mask.h"

namespace lanewise::lower {

using block::Affine;

/// The widest stride, in elements, that is cheaper as whole registers and a
/// shuffle than lane by lane.
inline constexpr int MaxShuffledStride = 4;

/// Lane k is at `Base + Scale * Index[k]`.
template <typename Lanes> struct IndexedBy {
  /// A scalar, or a pointer for each lane.
  Lanes Base;
  /// Signed. It is a scalar 0 if the base is all there is.
  Lanes Index;
  unsigned Scale = 1;
};

/// What is loaded or stored, and where: block::Access, in registers.
struct Access {
  /// The addresses in each register. Requires: \p Lanes has the shape.
  llvm::SmallVector<IndexedBy<llvm::Value *>> places(Emitter &E,
                                                     const Layout &Lanes) const;
  void tag(llvm::Instruction *I, bool SpansGaps = false) const {
    block::copyAccessMetadata(*I, Original);
    if (SpansGaps && I->mayReadFromMemory())
      block::forgetAliasTags(*I);
  }

  llvm::Type *Element;
  Shape Whole;
  llvm::Align Alignment;
  /// The strides of the addresses, if they have any.
  std::optional<Affine> Form;
  /// Needed if there is no form, or it has a guard.
  std::optional<IndexedBy<Grid>> Scattered = {};
  /// Unless it is 0, the bytes in a record of which each lane is a field.
  unsigned RecordSize = 0;
  unsigned Fields = 0;
  /// The instruction whose metadata applies, or null.
  const llvm::Instruction *Original = nullptr;
  /// Whether to take an address for each lane, whatever the form says.
  bool ByLane = false;
};

/// The lanes side by side from \p Start, in flat order.
Access denseAccess(Emitter &E, llvm::Value *Start, const Shape &Whole,
                   llvm::Type *Element);

/// Whether loading, or else storing, takes an address for each lane.
bool isScattered(const Emitter &E, const Access &Where, const Mask &Active,
                 bool IsLoad);

/// Inactive lanes hold anything.
Grid load(Emitter &E, const Access &Where, const Mask &Active = {});
/// Where two lanes have one address, the later one in flat order wins.
void store(Emitter &E, const Access &Where, const Grid &Value,
           const Mask &Active = {});

/// A new stack array that holds \p Value in flat order, and has room for
/// \p Extra more elements.
llvm::AllocaInst *spill(Emitter &E, const Grid &Value, unsigned Extra = 0);

} // namespace lanewise::lower

#endif

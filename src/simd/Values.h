/// \file
/// What the scalar values of a function turn into when it is widened.

#ifndef LANEWISE_SIMD_VALUES_H
#define LANEWISE_SIMD_VALUES_H

#include "simd/Affine.h"
#include "llvm/ADT/MapVector.h"

namespace lanewise::simd {

/// The lanes of each instruction, mu and output: the input to widening.
struct Shapes {
  Shape operator[](const llvm::Value *V) const { return Of.lookup(V); }

  /// Absent means scalar. An instruction with no result has the shape in which
  /// it runs, and an alloca with a shape is one object for each lane.
  llvm::DenseMap<const llvm::Value *, Shape> Of;
  /// For an alloca whose copies alternate element by element, the size of an
  /// element. Offsets into it must be scaled by the number of copies.
  llvm::DenseMap<const llvm::Value *, uint64_t> Interleaved;
  /// Where a phi has fewer dimensions than its gates, several may hold at once.
  /// The value named here wins, or else the one behind the most tests.
  llvm::DenseMap<const llvm::PHINode *, const llvm::Value *> Preferred;
};

/// A block, and whatever else is known of its lanes.
struct Widened {
  Block Value;
  std::optional<Affine> Form = {};
  /// For a Boolean that holds in the first lanes only.
  std::optional<Prefix> First = {};
  /// Likewise for one that fails there only.
  std::optional<Prefix> AllButFirst = {};
  /// The table knows nothing of what the original was computed from.
  bool IsInput = false;
};

class ValueTable {
public:
  /// A value that was never defined here stands for itself.
  const Widened &operator[](llvm::Value *Original);
  void define(llvm::Value *Original, Widened Replacement);

  /// Makes the scalar code that was kept use the scalars that were redefined.
  void redirectScalarUses();

private:
  llvm::MapVector<llvm::Value *, std::unique_ptr<Widened>> Table;
};

} // namespace lanewise::simd

#endif

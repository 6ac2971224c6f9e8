/// \file
/// What the scalar values of a function turn into when it is widened.

#ifndef LANEWISE_BLOCK_WIDEN_VALUES_H
#define LANEWISE_BLOCK_WIDEN_VALUES_H

#include "block/shapes/Shapes.h"
#include "block/widen/Strides.h"
#include "llvm/ADT/MapVector.h"

namespace lanewise::block {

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

} // namespace lanewise::block

#endif

/// \file
/// Finds the sums of outer products that a loop can update in place.
///
/// The values that a sum takes in the loop are its versions: the mu, the
/// updates, and the phis, mus and outputs that pass them on. One place can hold
/// them all if nothing else reads them, and none is wanted after the next has
/// been made.

#ifndef LANEWISE_TARGET_AARCH64_ZA_ACCUMULATORS_H
#define LANEWISE_TARGET_AARCH64_ZA_ACCUMULATORS_H

#include "block/widen/Values.h"
#include "target/aarch64/za/Tiles.h"

namespace lanewise::aarch64 {

/// What is known of a function's values before it is widened.
struct Facts {
  explicit Facts(const Shapes &Lanes) : Lanes(Lanes) {}

  const Shapes &Lanes;
  /// For a sum along a third dimension, what it adds up.
  llvm::SmallDenseMap<const llvm::Value *, llvm::Value *> Totals;
};

/// An instruction that adds outer products to a block of two dimensions.
struct Update {
  static std::optional<Update> match(llvm::Instruction &I, const Facts &Known);

  llvm::Value *Sum;
  llvm::SmallVector<OuterProduct, 1> Terms;
  /// Why no instruction for ZA gives this result, if none does.
  llvm::StringRef Obstacle = {};
  /// The dimensions along which conditions inside the loop vary.
  DimSet Masked = 0;
};

struct Accumulator {
  /// Follows \p Carried, a mu of \p L.
  Accumulator(const pssa::Loop &L, pssa::Mu Carried, const Facts &Known);

  /// Takes all the versions but the updates out of \p L, and returns those that
  /// were its outputs.
  llvm::SmallVector<llvm::Value *, 1> removeFrom(pssa::Loop &L) const;

  pssa::Mu Carried;
  llvm::SmallPtrSet<llvm::Value *, 8> Versions;
  llvm::MapVector<llvm::Instruction *, Update> Updates;
  /// Why it cannot be updated in place, if it cannot.
  llvm::StringRef Obstacle;
};

} // namespace lanewise::aarch64

#endif

/// \file
/// Restates flat code as a function of the memory that it starts with. A load
/// of what it has stored becomes that value, and only the last store to a place
/// remains. A local array that it both fills and reads disappears.
///
/// That is right if accesses to different rows never meet. Checks.h sees to it.

#ifndef LANEWISE_AUTOVEC_STRAIGHT_EFFECTS_H
#define LANEWISE_AUTOVEC_STRAIGHT_EFFECTS_H

#include "autovec/straight/Places.h"

namespace lanewise::autovec::straight {

struct Effects {
  struct Store {
    llvm::WeakTrackingVH Stored, Condition;
    /// Its index among the accesses, which tells its place and its time.
    unsigned Access;
  };

  /// The run of \p Load's row that holds it, and all of which may be read. It
  /// is empty if the load may be made only under its condition.
  Span readableAround(const Place &Load) const;

  /// The loads that remain, each with its index among the accesses.
  llvm::DenseMap<const llvm::Value *, unsigned> Loads;
  /// Those among them that may be made only under their conditions.
  llvm::SmallPtrSet<const llvm::Value *, 8> Guarded;
  /// By row, and then by offset.
  std::vector<Store> Stores;
  /// For each row, in rising order.
  std::vector<llvm::SmallVector<Span, 2>> Readable;
};

/// The values that vector code may need though no instruction of \p Code uses
/// them.
llvm::SmallVector<llvm::Value *>
hiddenUses(const FlatCode &Code, const Places &Where, const Effects &Memory);

/// Rewrites the uses of \p Code's loads, and erases nothing.
std::optional<Refusal> findEffects(const Region &Source, FlatCode &Code,
                                   Places &Where, Effects &Result);

} // namespace lanewise::autovec::straight

#endif

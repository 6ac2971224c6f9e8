/// \file
/// Moves blocks into and out of ZA by a loop over their rows.
///
/// The arithmetic between memory and ZA is widened a second time, for one row:
///
///     t = 2 * sum                   for y in active rows:
///     store c[y][x], t      =>        store c[y][x], 2 * row y of ZA
///
/// Its first, whole form is then dead code, unless something else uses it. A
/// row is a slice across the higher of a block's two dimensions, or across the
/// lower for a store that transposes.

#ifndef LANEWISE_TARGET_AARCH64_ZA_ROWS_H
#define LANEWISE_TARGET_AARCH64_ZA_ROWS_H

#include "block/widen/Widen.h"
#include "target/aarch64/za/Tiles.h"

namespace lanewise::aarch64 {

class RowLoops {
public:
  explicit RowLoops(Widener &Outer) : Outer(Outer) {}

  /// Notes that \p Source, which has been widened, may be again.
  void noteSource(llvm::Value *Result, pssa::Item &Source);
  /// Notes that the loads so far might now give other values.
  void noteWrite() { ++Writes; }

  /// Sets \p Place to \p V, in the lanes where \p Where holds at least.
  void fill(const Tiles &Place, llvm::Value *V, const pssa::Predicate *Where);
  /// Emits \p Store, if it depends on a block in ZA and can go row by row.
  bool store(pssa::Operation &Store);

  /// The values that ZA holds now.
  llvm::DenseMap<const llvm::Value *, Tiles> Held;

private:
  class Slice;
  struct Source {
    pssa::Item *Item;
    /// Stands for the list that the item is in.
    const Controls *List;
    unsigned WritesBefore;
  };

  Widener &Outer;
  llvm::DenseMap<const llvm::Value *, Source> Sources;
  unsigned Writes = 0;
};

} // namespace lanewise::aarch64

#endif

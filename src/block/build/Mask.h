/// \file
/// Which lanes are active.
///
/// A test of the form `base + lane < n` stays a count of lanes until a register
/// needs it, because each target has a far better way to make such a mask than
/// comparing 64-bit indices.

#ifndef LANEWISE_BLOCK_BUILD_MASK_H
#define LANEWISE_BLOCK_BUILD_MASK_H

#include "block/build/Builder.h"
#include "block/ir/Access.h"

namespace lanewise::block {

/// The conjunction of some prefixes and some Booleans, one per lane. It is
/// never poison.
class Mask {
public:
  /// All lanes.
  Mask() = default;

  bool isAll() const { return Prefixes.empty() && !Bits; }
  /// Whether it is made of prefixes alone.
  bool isCount() const { return !Bits; }
  Shape shape() const;

  /// The same mask, known to have an active lane.
  Mask nonEmpty() const;
  bool isNonEmpty() const { return isAll() || NonEmpty; }

  /// The active lanes where \p Condition holds. It may be poison elsewhere.
  Mask where(Builder &B, const Block &Condition) const;
  Mask where(Builder &B, const Prefix &Condition) const;

  /// The mask of an operation of shape \p Whole, each lane of which runs if any
  /// of the lanes that match it is active.
  Mask fit(Builder &B, const Shape &Whole) const;

  /// An i64 that bounds the active lanes along \p Dim, or null.
  llvm::Value *countAlong(unsigned Dim) const;
  /// The mask of each slice across \p Dim up to that count, if they are alike.
  std::optional<Mask> across(unsigned Dim) const;

  /// Whether some lane is active; null if that is known.
  llvm::Value *any(Builder &B) const;

  Block toBlock(Builder &B) const;
  /// \p Value, with \p Filler in the lanes that are not active.
  Block blend(Builder &B, const Block &Value, llvm::Constant *Filler) const;

  /// Confines \p Where to the active lanes.
  void confine(Builder &B, Access &Where) const;

private:
  llvm::SmallVector<Prefix, 1> Prefixes;
  std::optional<Block> Bits;
  bool NonEmpty = false;
};

Block toBlock(Builder &B, const Prefix &First);

} // namespace lanewise::block

#endif

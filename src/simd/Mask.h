/// \file
/// Which lanes are active.
///
/// A test of the form `base + lane < n` stays a count of lanes until a register
/// needs it, because each target has a far better way to make such a mask than
/// comparing 64-bit indices.

#ifndef LANEWISE_SIMD_MASK_H
#define LANEWISE_SIMD_MASK_H

#include "simd/Block.h"

namespace lanewise::simd {

/// Holds for the first Count lanes along one dimension.
struct Prefix {
  unsigned Dim;
  unsigned Extent;
  /// An unsigned i64, which may exceed the extent.
  llvm::Value *Count;
};

/// A mask as one register sees it. Null parts hold everywhere.
struct RegisterMask {
  /// A scalar: if it is false, no lane is active.
  llvm::Value *Guard = nullptr;
  /// A vector, which is false in the padding.
  llvm::Value *Active = nullptr;
};

/// The conjunction of some prefixes and some Booleans, one per lane. It is
/// never poison outside the padding.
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
  Mask where(Emitter &E, const Block &Condition) const;
  Mask where(Emitter &E, const Prefix &Condition) const;

  /// The mask of an operation of shape \p Whole, each lane of which runs if any
  /// of the lanes that match it is active.
  Mask fit(Emitter &E, const Shape &Whole) const;

  Mask transpose(Emitter &E, unsigned First, unsigned Second) const;

  /// An i64 that bounds the active lanes along \p Dim, or null.
  llvm::Value *countAlong(unsigned Dim) const;
  /// The mask of each slice across \p Dim up to that count, if they are alike.
  std::optional<Mask> across(unsigned Dim) const;

  /// Whether some lane is active; null if that is known.
  llvm::Value *any(Emitter &E) const;

  Block toBlock(Emitter &E) const;
  /// \p Value, with \p Filler in the lanes that are not active.
  Block blend(Emitter &E, const Block &Value, llvm::Constant *Filler) const;

  /// The mask of each register of a memory access laid out as \p Lanes.
  /// Requires: it is fitted to that shape.
  llvm::SmallVector<RegisterMask> split(Emitter &E, const Layout &Lanes) const;

private:
  llvm::SmallVector<Prefix, 1> Prefixes;
  std::optional<Block> Bits;
  bool NonEmpty = false;
};

Block toBlock(Emitter &E, const Prefix &First);

} // namespace lanewise::simd

#endif

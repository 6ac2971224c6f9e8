/// \file
/// A two-dimensional block that is kept in ZA, SME's matrix of accumulators.
///
/// ZA is four square tiles of 32-bit elements, or eight of 64-bit ones, whose
/// edge is a streaming register. The block's lower dimension runs along a row.
/// Where the machine's registers may be longer than the flags promise, only the
/// promised corner of each tile is used.

#ifndef LANEWISE_TARGET_AARCH64_ZA_TILES_H
#define LANEWISE_TARGET_AARCH64_ZA_TILES_H

#include "block/build/Mask.h"
#include "block/ir/Layout.h"

namespace lanewise::aarch64 {

using namespace block;

/// Bit t stands for 64-bit tile t, as in the operand of `zero`.
using TileSet = unsigned;

/// `sum += Left * Right`, where Left varies by row and Right by column. Bytes
/// may both vary along a third dimension, along which the products are added
/// up.
struct OuterProduct {
  llvm::Value *Left;
  llvm::Value *Right;
  bool Subtracts = false;
  /// Integer operands fit bytes of this signedness.
  bool LeftSigned = false;
  bool RightSigned = false;
};

class Tiles {
public:
  /// Takes tiles outside \p Busy, if there are enough.
  /// Requires: \p Whole has two dimensions, and \p Element 32 or 64 bits.
  static std::optional<Tiles> place(const Shape &Whole, llvm::Type *Element,
                                    const Target &Machine, TileSet Busy);

  bool operator==(const Tiles &) const = default;

  const Shape &shape() const { return Whole; }
  /// The rows, and the columns, of one tile.
  unsigned edge() const { return Edge; }
  unsigned count() const { return Numbers.size(); }
  TileSet occupied() const { return Occupied; }

  void clear(Builder &B) const;

  /// Adds \p Term, whose operands were widened to \p Left and \p Right. Along
  /// the dimensions \p Masked, only the lanes of \p Active change.
  /// Requires: there, a lane is active if its row and its column are.
  void accumulate(Builder &B, const OuterProduct &Term, const Block &Left,
                  const Block &Right, const Mask &Active, DimSet Masked) const;

  /// The row or column at \p First + \p Offset along \p Dim, which lies in the
  /// same tiles as that at \p First.
  Block readSlice(Builder &B, unsigned Dim, unsigned First,
                  llvm::Value *Offset) const;
  void writeRow(Builder &B, unsigned First, llvm::Value *Offset,
                const Block &Row) const;
  Block read(Builder &B) const;

private:
  Tiles() = default;

  unsigned columnDim() const { return llvm::countr_zero(Whole.dims()); }
  unsigned rowDim() const { return Whole.rank() - 1; }
  Layout layoutAlong(unsigned Dim) const {
    return {Whole.only(1U << Dim), Edge};
  }
  /// The tiles that hold \p Row, from left to right.
  llvm::ArrayRef<unsigned> tilesOf(unsigned Row) const;

  llvm::Value *allLanes(Builder &B) const;
  /// One scalable register for each tile along \p Dim.
  llvm::SmallVector<llvm::Value *, 4> cut(Builder &B, const Block &Value,
                                          unsigned Dim) const;
  /// Likewise, with four bytes along the third dimension in each lane.
  llvm::SmallVector<llvm::Value *, 4>
  cutDeep(Builder &B, const Block &Value, unsigned Dim, unsigned First) const;
  llvm::SmallVector<llvm::Value *, 4> predicates(Builder &B, const Mask &Active,
                                                 unsigned Dim) const;
  llvm::Value *sliceIndex(Builder &B, unsigned First,
                          llvm::Value *Offset) const;

  Shape Whole;
  llvm::Type *Element = nullptr;
  unsigned Edge = 0;
  /// In flat order.
  llvm::SmallVector<unsigned, 8> Numbers;
  TileSet Occupied = 0;
};

} // namespace lanewise::aarch64

#endif

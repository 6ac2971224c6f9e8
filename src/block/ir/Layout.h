/// \file
/// Where each lane of a block lives in a grid of registers.
///
/// A register holds one tile of the block. The tile takes as much of dimension
/// 0 as fits, rounded up to a power of two, then as much of dimension 1, and so
/// on. With 16 lanes to a register:
///
///     shape    tile    grid
///     64x6     16x1    4x6     a 64x1 operand is the same 4 registers, 6 times
///     42       16      3       the last register has 6 lanes of padding
///     3x5      4x4     1x2

#ifndef LANEWISE_BLOCK_IR_LAYOUT_H
#define LANEWISE_BLOCK_IR_LAYOUT_H

#include "block/ir/Shape.h"
#include "llvm/ADT/SmallVector.h"

namespace lanewise::block {

/// One lane of one register.
struct Position {
  unsigned Register;
  unsigned Lane;
};

class Layout {
public:
  /// The layout of a scalar.
  Layout() = default;
  /// \p MaxWidth, the most lanes to a register, is a power of two.
  Layout(const Shape &Whole, unsigned MaxWidth);

  bool operator==(const Layout &) const = default;

  const Shape &shape() const { return Whole; }
  const Shape &tile() const { return Tile; }
  const Shape &grid() const { return Grid; }
  /// The lanes in a register. At width 1 a register is a plain scalar.
  unsigned width() const { return Tile.size(); }
  unsigned registers() const { return Grid.size(); }

  /// The coordinates of the first lane of a register.
  Coord origin(unsigned Register) const;
  /// The coordinates of each lane of a register, or nothing for padding.
  llvm::SmallVector<std::optional<Coord>, 16> lanes(unsigned Register) const;
  bool isPadded(unsigned Register) const;

  /// Ignores the dimensions of extent 1, as broadcasting does.
  Position locate(const Coord &At) const;

private:
  Shape Whole;
  Shape Tile;
  Shape Grid;
};

} // namespace lanewise::block

#endif

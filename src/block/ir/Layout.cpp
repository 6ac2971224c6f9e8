#include "block/ir/Layout.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace lanewise::block {

Layout::Layout(const Shape &Whole, unsigned MaxWidth) : Whole(Whole) {
  for (unsigned Dim = 0; Dim < MaxRank; ++Dim) {
    Tile[Dim] = std::min(MaxWidth, bit_ceil(Whole[Dim]));
    Grid[Dim] = divideCeil(Whole[Dim], Tile[Dim]);
    MaxWidth /= Tile[Dim];
  }
}

Coord Layout::origin(unsigned Register) const {
  Coord At = Grid.coordOf(Register);
  for (unsigned Dim = 0; Dim < MaxRank; ++Dim)
    At[Dim] *= Tile[Dim];
  return At;
}

SmallVector<std::optional<Coord>, 16> Layout::lanes(unsigned Register) const {
  Coord Origin = origin(Register);
  SmallVector<std::optional<Coord>, 16> Lanes(width());
  for (auto [Lane, Result] : enumerate(Lanes)) {
    Coord At = Tile.coordOf(Lane);
    bool Inside = true;
    for (unsigned Dim = 0; Dim < MaxRank; ++Dim) {
      At[Dim] += Origin[Dim];
      Inside &= At[Dim] < Whole[Dim];
    }
    if (Inside)
      Result = At;
  }
  return Lanes;
}

bool Layout::isPadded(unsigned Register) const {
  Coord Origin = origin(Register);
  for (unsigned Dim = 0; Dim < MaxRank; ++Dim)
    if (Origin[Dim] + Tile[Dim] > Whole[Dim])
      return true;
  return false;
}

Position Layout::locate(const Coord &At) const {
  Position Result{};
  for (unsigned Dim = MaxRank; Dim-- > 0;) {
    if (Whole[Dim] == 1)
      continue;
    Result.Register = (Result.Register * Grid[Dim]) + (At[Dim] / Tile[Dim]);
    Result.Lane = (Result.Lane * Tile[Dim]) + (At[Dim] % Tile[Dim]);
  }
  return Result;
}

} // namespace lanewise::block

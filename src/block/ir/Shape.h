/// \file
/// The extents of a block of lanes.

#ifndef LANEWISE_BLOCK_IR_SHAPE_H
#define LANEWISE_BLOCK_IR_SHAPE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <optional>
#include <string>

namespace lanewise::block {

inline constexpr unsigned MaxRank = 10;
/// The most lanes that one value may have.
inline constexpr unsigned MaxLanes = 1U << 16;

/// Bit d selects dimension d.
using DimSet = unsigned;
inline constexpr DimSet AllDims = (1U << MaxRank) - 1;
inline bool contains(DimSet Dims, unsigned Dim) { return (Dims >> Dim) & 1; }

/// In rising order.
llvm::SmallVector<unsigned, MaxRank> dimsIn(DimSet Dims);

/// The position of a lane along each dimension.
using Coord = std::array<unsigned, MaxRank>;

/// An extent per dimension; a scalar has 1 everywhere. In flat order,
/// dimension 0 varies fastest.
class Shape {
public:
  Shape() { Extents.fill(1); }
  /// Requires: at most MaxRank extents, none of them 0.
  explicit Shape(llvm::ArrayRef<unsigned> Leading);

  unsigned operator[](unsigned Dim) const { return Extents[Dim]; }
  unsigned &operator[](unsigned Dim) { return Extents[Dim]; }
  bool operator==(const Shape &) const = default;

  /// The number of lanes, saturating far above MaxLanes.
  unsigned size() const;
  /// The dimensions whose extent is not 1.
  DimSet dims() const;
  /// One more than the last dimension whose extent is not 1.
  unsigned rank() const;
  bool isScalar() const { return dims() == 0; }

  /// This shape with 1 outside \p Dims.
  Shape only(DimSet Dims) const;
  Shape without(DimSet Dims) const { return only(~Dims); }

  Coord coordOf(unsigned Flat) const;
  /// Ignores the dimensions of extent 1, as broadcasting does.
  unsigned flatIndex(const Coord &At) const;

  /// For example "32x4", or "scalar".
  std::string str() const;
  /// Reads what str writes for a block.
  static std::optional<Shape> parse(llvm::StringRef Text);

private:
  std::array<unsigned, MaxRank> Extents;
};

/// The smallest shape to which both can be repeated, if there is one.
std::optional<Shape> broadcast(const Shape &A, const Shape &B);

/// The larger extent in each dimension: the broadcast of shapes known to agree.
Shape operator|(const Shape &A, const Shape &B);

} // namespace lanewise::block

#endif

#include "block/ir/Shape.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace lanewise::block {

SmallVector<unsigned, MaxRank> dimsIn(DimSet Dims) {
  SmallVector<unsigned, MaxRank> Result;
  for (; Dims != 0; Dims &= Dims - 1)
    Result.push_back(countr_zero(Dims));
  return Result;
}

Shape::Shape(ArrayRef<unsigned> Leading) : Shape() {
  copy(Leading, Extents.begin());
}

unsigned Shape::size() const {
  unsigned Size = 1;
  for (unsigned Extent : Extents)
    Size = SaturatingMultiply(Size, Extent);
  return Size;
}

DimSet Shape::dims() const {
  DimSet Dims = 0;
  for (unsigned Dim = 0; Dim < MaxRank; ++Dim)
    Dims |= static_cast<DimSet>(Extents[Dim] != 1) << Dim;
  return Dims;
}

unsigned Shape::rank() const { return bit_width(dims()); }

Shape Shape::only(DimSet Dims) const {
  Shape Result;
  for (unsigned Dim = 0; Dim < MaxRank; ++Dim)
    if (contains(Dims, Dim))
      Result[Dim] = Extents[Dim];
  return Result;
}

Coord Shape::coordOf(unsigned Flat) const {
  Coord At{};
  for (unsigned Dim = 0; Dim < MaxRank && Flat != 0; ++Dim) {
    At[Dim] = Flat % Extents[Dim];
    Flat /= Extents[Dim];
  }
  return At;
}

unsigned Shape::flatIndex(const Coord &At) const {
  unsigned Flat = 0;
  for (unsigned Dim = MaxRank; Dim-- > 0;)
    if (Extents[Dim] != 1)
      Flat = (Flat * Extents[Dim]) + At[Dim];
  return Flat;
}

std::string Shape::str() const {
  if (isScalar())
    return "scalar";
  std::string Text = std::to_string(Extents[0]);
  for (unsigned Dim = 1; Dim < rank(); ++Dim)
    Text += "x" + std::to_string(Extents[Dim]);
  return Text;
}

std::optional<Shape> Shape::parse(StringRef Text) {
  SmallVector<unsigned, MaxRank> Leading;
  for (StringRef Extent : split(Text, 'x'))
    if (Leading.size() == MaxRank ||
        !to_integer(Extent, Leading.emplace_back(), 10) || Leading.back() == 0)
      return std::nullopt;
  return Shape(Leading);
}

std::optional<Shape> broadcast(const Shape &A, const Shape &B) {
  DimSet Shared = A.dims() & B.dims();
  if (A.only(Shared) != B.only(Shared))
    return std::nullopt;
  return A | B;
}

Shape operator|(const Shape &A, const Shape &B) {
  Shape Result;
  for (unsigned Dim = 0; Dim < MaxRank; ++Dim)
    Result[Dim] = std::max(A[Dim], B[Dim]);
  return Result;
}

} // namespace lanewise::block

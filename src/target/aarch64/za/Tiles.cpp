#include "target/aarch64/za/Tiles.h"

#include "support/Opaque.h"
#include "target/aarch64/Registers.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsAArch64.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

constexpr unsigned BytesInLane = 4;

Intrinsic::ID instructionFor(const OuterProduct &Term, bool IsInteger) {
  using namespace Intrinsic;
  if (!IsInteger)
    return Term.Subtracts ? aarch64_sme_mops : aarch64_sme_mopa;
  static constexpr ID ByLeftAndRight[2][2][2] = {
      {{aarch64_sme_umopa_wide, aarch64_sme_umops_wide},
       {aarch64_sme_usmopa_wide, aarch64_sme_usmops_wide}},
      {{aarch64_sme_sumopa_wide, aarch64_sme_sumops_wide},
       {aarch64_sme_smopa_wide, aarch64_sme_smops_wide}}};
  return ByLeftAndRight[Term.LeftSigned][Term.RightSigned][Term.Subtracts];
}

} // namespace

std::optional<Tiles> Tiles::place(const Shape &Whole, Type *Element,
                                  const Target &Machine, TileSet Busy) {
  Tiles Result;
  Result.Whole = Whole;
  Result.Element = Element;
  Result.Edge = Machine.lanesOf(Element);
  unsigned Needed = Result.layoutAlong(Result.rowDim()).registers() *
                    Result.layoutAlong(Result.columnDim()).registers();
  // ZA has as many tiles as their elements have bytes, and their rows
  // alternate.
  unsigned Bytes = Element->getScalarSizeInBits() / 8;
  for (unsigned Tile : seq(Bytes)) {
    TileSet Own = (Bytes == 4 ? 0x11U : 0x01U) << Tile;
    if (Own & Busy)
      continue;
    Result.Numbers.push_back(Tile);
    Result.Occupied |= Own;
    if (Result.count() == Needed)
      return Result;
  }
  return std::nullopt;
}

ArrayRef<unsigned> Tiles::tilesOf(unsigned Row) const {
  size_t Across = layoutAlong(columnDim()).registers();
  return ArrayRef(Numbers).slice(Row / Edge * Across, Across);
}

Value *Tiles::allLanes(Builder &B) const {
  return ConstantInt::getTrue(
      scalableOf(Element)->getWithNewType(B.getInt1Ty()));
}

SmallVector<Value *, 4> Tiles::cut(Builder &B, const Block &Value,
                                   unsigned Dim) const {
  // Only a whole register becomes a scalable one for nothing.
  return map_to_vector<4>(
      seq(layoutAlong(Dim).registers()), [&](unsigned Tile) {
        Block Piece =
            B.rearrange(Shape(Edge), Value.Element, [&](const Coord &Lane) {
              Coord At{};
              At[Dim] = Tile * Edge + Lane[0];
              return At[Dim] < Whole[Dim] ? Value.at(At) : LaneRef();
            });
        return toScalable(B, Piece.value());
      });
}

SmallVector<Value *, 4> Tiles::cutDeep(Builder &B, const Block &Value,
                                       unsigned Dim, unsigned First) const {
  Block Bytes = B.cast(Instruction::Trunc, Value, B.getInt8Ty());
  unsigned Depth = countr_zero(Value.shape().dims() & ~Whole.dims());
  return map_to_vector<4>(
      seq(layoutAlong(Dim).registers()), [&](unsigned Tile) {
        Block Piece = B.rearrange(
            Shape(BytesInLane * Edge), Bytes.Element, [&](const Coord &Lane) {
              Coord At{};
              At[Dim] = Tile * Edge + Lane[0] / BytesInLane;
              At[Depth] = First + Lane[0] % BytesInLane;
              return At[Dim] < Whole[Dim] && At[Depth] < Value.shape()[Depth]
                         ? Bytes.at(At)
                         : LaneRef{.Source = B.getInt8(0)};
            });
        return toScalable(B, Piece.value());
      });
}

SmallVector<Value *, 4> Tiles::predicates(Builder &B, const Mask &Active,
                                          unsigned Dim) const {
  Layout Lanes = layoutAlong(Dim);
  if (Active.isAll())
    return SmallVector<Value *, 4>(Lanes.registers(), allLanes(B));
  Block Wide =
      B.cast(Instruction::SExt, Active.fit(B, Lanes.shape()).toBlock(B),
             B.getIntNTy(Element->getScalarSizeInBits()));
  return map_to_vector<4>(cut(B, Wide, Dim), [&](Value *Piece) {
    return B.CreateIsNotNull(B.CreateFreeze(Piece));
  });
}

Value *Tiles::sliceIndex(Builder &B, unsigned First, Value *Offset) const {
  // Given a small constant, LLVM 22 may leave the index register unset.
  Value *Zero = opaqueCopy(B, B.getInt32(0));
  return B.CreateAdd(B.CreateAdd(Zero, B.CreateTrunc(Offset, B.getInt32Ty())),
                     B.getInt32(First % Edge));
}

void Tiles::clear(Builder &B) const {
  B.CreateIntrinsic(Intrinsic::aarch64_sme_zero, B.getInt32(Occupied));
}

void Tiles::accumulate(Builder &B, const OuterProduct &Term, const Block &Left,
                       const Block &Right, const Mask &Active,
                       DimSet Masked) const {
  bool IsInteger = Element->isIntegerTy();
  unsigned Depth = Left.shape().without(Whole.dims()).size();
  auto Operands = [&](const Block &Factor, unsigned Dim, unsigned First) {
    SmallVector<std::pair<Value *, Value *>, 4> Result;
    for (auto [Predicate, Data] :
         zip_equal(predicates(B, contains(Masked, Dim) ? Active : Mask(), Dim),
                   Depth == 1 ? cut(B, Factor, Dim)
                              : cutDeep(B, Factor, Dim, First))) {
      // The instruction sums four products of bytes for each lane. A predicate
      // for whole lanes enables the low byte alone, which has the value.
      if (Depth != 1) {
        Predicate = predicateOfBytes(B, Predicate);
      } else if (IsInteger) {
        Predicate = B.CreateIntrinsic(Intrinsic::aarch64_sve_convert_to_svbool,
                                      Predicate->getType(), Predicate);
        Data =
            B.CreateBitCast(Data, Predicate->getType()->getWithNewBitWidth(8));
      }
      Result.emplace_back(Predicate, Data);
    }
    return Result;
  };
  for (unsigned First = 0; First < Depth; First += BytesInLane) {
    auto Rows = Operands(Left, rowDim(), First);
    auto Columns = Operands(Right, columnDim(), First);
    for (auto [Index, Row] : enumerate(Rows))
      for (auto [Tile, Column] : zip_equal(tilesOf(Index * Edge), Columns))
        B.CreateIntrinsic(instructionFor(Term, IsInteger),
                          Row.second->getType(),
                          {B.getInt32(Tile), Row.first, Column.first,
                           Row.second, Column.second});
  }
}

Block Tiles::readSlice(Builder &B, unsigned Dim, unsigned First,
                       Value *Offset) const {
  bool IsRow = Dim == rowDim();
  unsigned Along = IsRow ? columnDim() : rowDim();
  Type *Ty = scalableOf(Element);
  Value *Index = sliceIndex(B, First, Offset);
  auto Pieces = map_to_vector<4>(
      seq(layoutAlong(Along).registers()), [&](unsigned Piece) {
        unsigned Tile =
            IsRow ? tilesOf(First)[Piece] : tilesOf(Piece * Edge)[First / Edge];
        return fromScalable(
            B,
            B.CreateIntrinsic(
                IsRow ? Intrinsic::aarch64_sme_read_horiz
                      : Intrinsic::aarch64_sme_read_vert,
                Ty,
                {PoisonValue::get(Ty), allLanes(B), B.getInt32(Tile), Index}),
            Edge);
      });
  return B.rearrange(Whole.only(1U << Along), Element, [&](const Coord &At) {
    return LaneRef{.Source = Pieces[At[Along] / Edge],
                   .Lane = static_cast<int>(At[Along] % Edge)};
  });
}

void Tiles::writeRow(Builder &B, unsigned First, Value *Offset,
                     const Block &Row) const {
  Value *Index = sliceIndex(B, First, Offset);
  for (auto [Tile, Piece] : zip_equal(tilesOf(First), cut(B, Row, columnDim())))
    B.CreateIntrinsic(Intrinsic::aarch64_sme_write_horiz, Piece->getType(),
                      {B.getInt32(Tile), Index, allLanes(B), Piece});
}

Block Tiles::read(Builder &B) const {
  auto Rows = map_to_vector(seq(Whole[rowDim()]), [&](unsigned Row) {
    return readSlice(B, rowDim(), Row, B.getInt64(0));
  });
  return B.rearrange(Whole, Element, [&](const Coord &At) {
    return Rows[At[rowDim()]].at(At);
  });
}

} // namespace lanewise::aarch64

#include "simd/matrix/Tiles.h"

#include "simd/Opaque.h"
#include "simd/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsAArch64.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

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

Value *Tiles::allLanes(Emitter &E) const {
  return ConstantInt::getTrue(
      scalableOf(Element)->getWithNewType(E.getInt1Ty()));
}

SmallVector<Value *, 4> Tiles::cut(Emitter &E, const Block &Value,
                                   unsigned Dim) const {
  // Only a whole register becomes a scalable one for nothing.
  Shape Padded;
  Padded[Dim] = alignTo(Whole[Dim], Edge);
  Block Pieces =
      E.rearrange({Padded, Edge}, Value.Element, [&](const Coord &At) {
        return At[Dim] < Whole[Dim] ? laneAt(Value, At) : LaneRef();
      });
  return map_to_vector<4>(Pieces.Registers, [&](llvm::Value *Piece) {
    return toScalable(E, Piece);
  });
}

SmallVector<Value *, 4> Tiles::predicates(Emitter &E, const Mask &Active,
                                          unsigned Dim) const {
  Layout Lanes = layoutAlong(Dim);
  if (Active.isAll())
    return SmallVector<Value *, 4>(Lanes.registers(), allLanes(E));
  Block Wide =
      E.cast(Instruction::SExt, Active.fit(E, Lanes.shape()).toBlock(E),
             E.getIntNTy(Element->getScalarSizeInBits()));
  return map_to_vector<4>(cut(E, Wide, Dim), [&](Value *Piece) {
    return E.CreateIsNotNull(E.CreateFreeze(Piece));
  });
}

Value *Tiles::sliceIndex(Emitter &E, unsigned First, Value *Offset) const {
  // Given a small constant, LLVM 22 may leave the index register unset.
  Value *Zero = opaqueCopy(E, E.getInt32(0));
  return E.CreateAdd(E.CreateAdd(Zero, E.CreateTrunc(Offset, E.getInt32Ty())),
                     E.getInt32(First % Edge));
}

void Tiles::clear(Emitter &E) const {
  E.CreateIntrinsic(Intrinsic::aarch64_sme_zero, E.getInt32(Occupied));
}

void Tiles::accumulate(Emitter &E, const OuterProduct &Term, const Block &Left,
                       const Block &Right, const Mask &Active,
                       DimSet Masked) const {
  bool IsInteger = Element->isIntegerTy();
  auto Operands = [&](const Block &Factor, unsigned Dim) {
    SmallVector<std::pair<Value *, Value *>, 4> Result;
    for (auto [Predicate, Data] :
         zip_equal(predicates(E, contains(Masked, Dim) ? Active : Mask(), Dim),
                   cut(E, Factor, Dim))) {
      // The instruction sums four products of bytes for each lane. A predicate
      // for whole lanes enables the low byte alone, which has the value.
      if (IsInteger) {
        Predicate = E.CreateIntrinsic(Intrinsic::aarch64_sve_convert_to_svbool,
                                      Predicate->getType(), Predicate);
        Data =
            E.CreateBitCast(Data, Predicate->getType()->getWithNewBitWidth(8));
      }
      Result.emplace_back(Predicate, Data);
    }
    return Result;
  };
  auto Rows = Operands(Left, rowDim());
  auto Columns = Operands(Right, columnDim());
  for (auto [Index, Row] : enumerate(Rows))
    for (auto [Tile, Column] : zip_equal(tilesOf(Index * Edge), Columns))
      E.CreateIntrinsic(instructionFor(Term, IsInteger), Row.second->getType(),
                        {E.getInt32(Tile), Row.first, Column.first, Row.second,
                         Column.second});
}

Block Tiles::readRow(Emitter &E, unsigned First, Value *Offset) const {
  Shape Padded;
  Padded[columnDim()] = alignTo(Whole[columnDim()], Edge);
  Block Row(Layout(Padded, Edge), Element);
  Type *Ty = scalableOf(Element);
  Value *Index = sliceIndex(E, First, Offset);
  for (unsigned Tile : tilesOf(First))
    Row.Registers.push_back(
        fromScalable(E,
                     E.CreateIntrinsic(Intrinsic::aarch64_sme_read_horiz, Ty,
                                       {PoisonValue::get(Ty), allLanes(E),
                                        E.getInt32(Tile), Index}),
                     Edge));
  return E.broadcast(Row, Whole.only(1U << columnDim()));
}

void Tiles::writeRow(Emitter &E, unsigned First, Value *Offset,
                     const Block &Row) const {
  Value *Index = sliceIndex(E, First, Offset);
  for (auto [Tile, Piece] : zip_equal(tilesOf(First), cut(E, Row, columnDim())))
    E.CreateIntrinsic(Intrinsic::aarch64_sme_write_horiz, Piece->getType(),
                      {E.getInt32(Tile), Index, allLanes(E), Piece});
}

Block Tiles::read(Emitter &E) const {
  auto Rows = map_to_vector(seq(Whole[rowDim()]), [&](unsigned Row) {
    return readRow(E, Row, E.getInt64(0));
  });
  return E.rearrange(E.layoutOf(Whole, Element), Element, [&](const Coord &At) {
    return laneAt(Rows[At[rowDim()]], At);
  });
}

} // namespace lanewise::simd

/// \file
/// A permute picks *cells*: the entries themselves, or on a target that cannot
/// move narrow ones, words from which the entry is then shifted out. A table
/// too big for one permute takes several, and the index's upper bits choose
/// between their results.

#include "lower/memory/Table.h"

#include "lower/memory/Memory.h"
#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

class Lookup {
public:
  Lookup(Emitter &E, const Permuter &Using, const Grid &Entries)
      : E(E), Using(Using), Entries(Entries),
        Width(E.target().registerBits() / Using.CellBits),
        PerCell(Using.CellBits / Entries.Element->getIntegerBitWidth()) {}

  /// A cell for each lane, with the entry in its low bits.
  Grid run(const Grid &Indices);

private:
  Value *source(unsigned FirstCell);
  Value *permute(unsigned FirstCell, Value *Cells);
  Value *search(unsigned FirstCell, unsigned Count, Value *Cells);
  Value *resize(Value *Register, unsigned Lanes);

  Emitter &E;
  Permuter Using;
  const Grid &Entries;
  unsigned Width;
  unsigned PerCell;
};

/// A register of the table. Zeros follow its end, so that no cell is poison.
Value *Lookup::source(unsigned FirstCell) {
  auto Lanes = map_to_vector<64>(seq(Width * PerCell), [&](unsigned Lane) {
    unsigned Entry = FirstCell * PerCell + Lane % (Using.Reach * PerCell);
    return Entry < Entries.shape().size()
               ? laneAt(Entries, {Entry})
               : LaneRef{.Source = Constant::getNullValue(Entries.Element)};
  });
  return E.CreateBitCast(
      E.assemble(Lanes, Entries.Element),
      FixedVectorType::get(E.getIntNTy(Using.CellBits), Width));
}

Value *Lookup::permute(unsigned FirstCell, Value *Cells) {
  SmallVector<Value *, 2> Table{source(FirstCell)};
  if (Using.Reach > Width)
    Table.push_back(source(FirstCell + Width));
  return E.target().lookUp(E, Using, Table, Cells);
}

Value *Lookup::search(unsigned FirstCell, unsigned Count, Value *Cells) {
  if (Count <= Using.Reach)
    return permute(FirstCell, Cells);
  unsigned Half = bit_ceil(Count) / 2;
  Value *Lower = search(FirstCell, Half, Cells);
  Value *Upper = search(FirstCell + Half, Count - Half, Cells);
  return E.CreateSelect(E.CreateIsNull(E.CreateAnd(Cells, Half)), Lower, Upper);
}

Value *Lookup::resize(Value *Register, unsigned Lanes) {
  unsigned Own = widthOf(Register);
  return E.CreateShuffleVector(
      Register, map_to_vector<64>(seq(Lanes), [&](unsigned Lane) -> int {
        return Lane % Own;
      }));
}

Grid Lookup::run(const Grid &Indices) {
  // Every byte shuffle has a quick form for so few, in registers of any size.
  constexpr unsigned FewBytes = 16;
  if (Using.CellBits == 8 && Entries.shape().size() <= FewBytes) {
    Using.Reach = FewBytes;
    Width = std::clamp(bit_ceil(Indices.shape().size()), FewBytes, Width);
  }
  Grid Result = E.spread(
      E.map(Indices, E.getIntNTy(Using.CellBits),
            [&](ArrayRef<Value *> In) {
              return E.CreateZExtOrTrunc(
                  In[0], In[0]->getType()->getWithNewBitWidth(Using.CellBits));
            }),
      Layout(Indices.shape(), Width));
  for (Value *&Register : Result.Registers) {
    Value *Index = resize(Register, Width);
    Value *Cell = search(0, divideCeil(Entries.shape().size(), PerCell),
                         E.CreateLShr(Index, Log2_32(PerCell)));
    if (PerCell > 1)
      Cell = E.CreateLShr(Cell, E.CreateShl(E.CreateAnd(Index, PerCell - 1),
                                            Log2_32(Using.CellBits / PerCell)));
    Register = resize(Cell, Result.Lanes.width());
  }
  return E.broadcast(Result, Indices.shape());
}

} // namespace

Grid lookUp(Emitter &E, const block::Access &Load, const block::TablePlan &Plan,
            const Grid &Indices) {
  const block::Indexed &From = Load.Scattered.value();
  Type *Bits = E.getIntNTy(Load.Element->getScalarSizeInBits());
  Type *Entry = E.getIntNTy(Plan.EntryBits);
  // Entries that were never set must not make poison of their whole cell.
  Grid Entries = E.cast(
      Instruction::Trunc,
      E.freeze(load(E, denseAccess(E, From.Table, Shape(From.Entries), Bits))),
      Entry);
  // The index of an inactive lane may be poison, which must not spread.
  Grid Found = Lookup(E, Plan.Using, Entries)
                   .run(Load.isMasked() ? E.freeze(Indices) : Indices);
  Found =
      E.cast(Instruction::ZExt, E.cast(Instruction::Trunc, Found, Entry), Bits);
  return E.cast(Instruction::BitCast, Found, Load.Element);
}

std::optional<Permuter> permuterForTable(const Target &Machine, unsigned Count,
                                         unsigned Bits) {
  constexpr unsigned MostPermutes = 8;
  if (!is_contained({8U, 16U, 32U}, Bits))
    return std::nullopt;
  for (unsigned CellBits : {Bits, 32U})
    if (std::optional<Permuter> Using = Machine.permuterFor(CellBits);
        Using && Count * Bits <= MostPermutes * Using->Reach * CellBits &&
        isUIntN(CellBits, Count - 1))
      return Using;
  return std::nullopt;
}

std::optional<Grid> lookUp(Emitter &E, const Grid &Table, const Grid &Indices) {
  unsigned Bits = Table.Element->getScalarSizeInBits();
  unsigned Count = Table.shape().size();
  std::optional<Permuter> Using = permuterForTable(E.target(), Count, Bits);
  if (!Using || E.dataLayout().isBigEndian())
    return std::nullopt;
  Grid Entries = E.reshape(
      E.cast(Instruction::BitCast, E.freeze(Table), E.getIntNTy(Bits)),
      Shape(Count));
  Grid Found = Lookup(E, *Using, Entries).run(E.freeze(Indices));
  return E.cast(Instruction::BitCast,
                E.cast(Instruction::Trunc, Found, Entries.Element),
                Table.Element);
}

} // namespace lanewise::lower

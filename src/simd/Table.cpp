/// \file
/// A permute picks *cells*: the entries themselves, or on a target that cannot
/// move narrow ones, words from which the entry is then shifted out. A table
/// too big for one permute takes several, and the index's upper bits choose
/// between their results.

#include "simd/Table.h"

#include "simd/Memory.h"
#include "simd/Permute.h"
#include "simd/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

constexpr unsigned MaxEntries = 1024;
/// x86 shuffles bytes within groups of this many.
constexpr unsigned ShuffledBytes = 16;

struct Permuter {
  unsigned CellBits;
  /// How many cells one permute chooses from.
  unsigned Reach;
  /// None for what permuteRegister does.
  Intrinsic::ID ID = Intrinsic::not_intrinsic;
};

std::optional<Permuter> permuterFor(Emitter &E, unsigned CellBits) {
  using namespace Intrinsic;
  unsigned RegisterBits = E.target().registerBits();
  if (E.target().tableLookup())
    return Permuter{.CellBits = CellBits, .Reach = RegisterBits / CellBits};
  static constexpr struct {
    unsigned RegisterBits;
    StringLiteral Feature;
    Permuter Gives;
  } X86[] = {{512, "+avx512f", {64, 16, x86_avx512_vpermi2var_q_512}},
             {512, "+avx512f", {32, 32, x86_avx512_vpermi2var_d_512}},
             {512, "+avx512bw", {16, 64, x86_avx512_vpermi2var_hi_512}},
             {512, "+avx512vbmi", {8, 128, x86_avx512_vpermi2var_qi_512}},
             {512, "+avx512bw", {8, ShuffledBytes, x86_avx512_pshuf_b_512}},
             {256, "+avx2", {32, 8, x86_avx2_permd}},
             {256, "+avx2", {8, ShuffledBytes, x86_avx2_pshuf_b}},
             {128, "+ssse3", {8, ShuffledBytes, x86_ssse3_pshuf_b_128}}};
  for (const auto &Row : X86)
    if (Row.RegisterBits == RegisterBits && Row.Gives.CellBits == CellBits &&
        E.target().has(Row.Feature))
      return Row.Gives;
  return std::nullopt;
}

/// The bits that an entry needs: 8 in a constant table of small numbers.
unsigned entryBitsOf(const Table &From, const DataLayout &DL) {
  unsigned Bits = From.Element->getScalarSizeInBits();
  auto *Known = dyn_cast<Constant>(From.Start);
  bool Small = Known && all_of(seq(From.Entries), [&](uint64_t Index) {
                 auto *Entry =
                     dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConstPtr(
                         Known, From.Element, APInt(64, Index * Bits / 8), DL));
                 return Entry && Entry->getValue().isIntN(8);
               });
  return Small ? 8 : Bits;
}

/// Roughly, the instructions for \p Lanes lookups.
uint64_t costOf(const Permuter &Using, const Table &From, unsigned EntryBits,
                unsigned Lanes, unsigned RegisterBits) {
  constexpr unsigned ShiftingOut = 4;
  uint64_t Permutes =
      divideCeil(From.Entries * EntryBits, Using.Reach * Using.CellBits);
  uint64_t Cost =
      divideCeil(Lanes * Using.CellBits, RegisterBits) *
      (2 * Permutes - 1 + (Using.CellBits > EntryBits) * ShiftingOut);
  // Indices and results change width.
  if (unsigned Bits = From.Element->getScalarSizeInBits();
      Bits != Using.CellBits)
    Cost +=
        2 * divideCeil(Lanes * std::max(Bits, Using.CellBits), RegisterBits);
  return Cost;
}

class Lookup {
public:
  Lookup(Emitter &E, const Permuter &Using, const Block &Entries)
      : E(E), Using(Using), Entries(Entries),
        Width(E.target().registerBits() / Using.CellBits),
        PerCell(Using.CellBits / Entries.Element->getIntegerBitWidth()) {}

  /// A cell for each lane, with the entry in its low bits.
  Block run(const Block &Indices);

private:
  Value *source(unsigned FirstCell);
  Value *permute(unsigned FirstCell, Value *Cells);
  Value *search(unsigned FirstCell, unsigned Count, Value *Cells);
  Value *resize(Value *Register, unsigned Lanes);

  Emitter &E;
  Permuter Using;
  const Block &Entries;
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
  Value *Source = source(FirstCell);
  if (!Using.ID)
    return permuteRegister(E, Source, Cells);
  if (Using.Reach > Width)
    return E.CreateIntrinsic(Using.ID,
                             {Source, Cells, source(FirstCell + Width)});
  // A byte shuffle gives 0 for an index whose top bit is set.
  if (Using.CellBits == 8)
    Cells = E.CreateAnd(Cells, ShuffledBytes - 1);
  return E.CreateIntrinsic(Using.ID, {Source, Cells});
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

Block Lookup::run(const Block &Indices) {
  // The index of an inactive lane may be poison, which must not spread.
  Block Result =
      E.spread(E.freeze(E.map(Indices, E.getIntNTy(Using.CellBits),
                              [&](ArrayRef<Value *> In) {
                                return E.CreateZExtOrTrunc(
                                    In[0], In[0]->getType()->getWithNewBitWidth(
                                               Using.CellBits));
                              })),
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

bool isTableElement(const Type *Ty) {
  return (Ty->isIntegerTy() || Ty->isFloatingPointTy()) &&
         is_contained({8U, 16U, 32U, 64U}, Ty->getScalarSizeInBits());
}

std::optional<Block> lookUp(Emitter &E, const Table &From,
                            const Block &Indices) {
  if (From.Entries < 2 || From.Entries > MaxEntries ||
      E.dataLayout().isBigEndian())
    return std::nullopt;
  unsigned EntryBits = entryBitsOf(From, E.dataLayout());
  unsigned Lanes = Indices.shape().size();
  // To begin with, what a gather is worth.
  uint64_t Least = E.target().prefersGathers() ? Lanes : 2 * Lanes;
  std::optional<Permuter> Best;
  for (unsigned CellBits : {EntryBits, std::max(EntryBits, 32U)}) {
    std::optional<Permuter> Next = permuterFor(E, CellBits);
    if (!Next || !isUIntN(CellBits, From.Entries - 1))
      continue;
    uint64_t Cost =
        costOf(*Next, From, EntryBits, Lanes, E.target().registerBits());
    if (Cost < Least)
      std::tie(Least, Best) = std::pair(Cost, Next);
  }
  if (!Best)
    return std::nullopt;

  Type *Bits = E.getIntNTy(From.Element->getScalarSizeInBits());
  Type *Entry = E.getIntNTy(EntryBits);
  // Entries that were never set must not make poison of their whole cell.
  Block Entries = E.cast(
      Instruction::Trunc,
      E.freeze(load(E, denseAccess(E, From.Start, Shape(From.Entries), Bits))),
      Entry);
  Block Found = Lookup(E, *Best, Entries).run(Indices);
  Found =
      E.cast(Instruction::ZExt, E.cast(Instruction::Trunc, Found, Entry), Bits);
  return E.cast(Instruction::BitCast, Found, From.Element);
}

} // namespace lanewise::simd

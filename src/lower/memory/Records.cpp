#include "lower/memory/Records.h"

#include "lower/memory/Masked.h"
#include "lower/memory/RecordsInParts.h"
#include "support/Sanitizers.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <numeric>

using namespace llvm;

namespace lanewise::lower {

namespace {

constexpr unsigned ShortRow = 8;
/// The shortest field that a target's own instructions load.
constexpr unsigned ShortestFieldBytes = 8;
/// The most units to a record, for each that is used, that are worth shuffling
/// when a register has no more lanes than that.
constexpr unsigned MaxSparseness = 4;

/// Not every target has registers of pointers or of short floats.
Type *unitOf(const Emitter &E, const Access &Where) {
  Type *Element = Where.Element;
  return Element->isPointerTy() || Element->is16bitFPTy()
             ? Type::getIntNTy(E.getContext(),
                               E.dataLayout().getTypeSizeInBits(Element))
             : Element;
}

/// Works on the records of one register, as many at a time as a register of the
/// machine has lanes. Their memory is Count such registers, the pieces, or
/// fewer if the records do not fill one.
class RecordEmitter {
public:
  RecordEmitter(Emitter &E, const Access &Where, const RecordPlan &Plan,
                Value *Origin, const RegisterMask &M)
      : E(E), Where(Where), Origin(Origin), Mask(M.Active), Length(M.Length),
        Unit(unitOf(E, Where)), Size(Unit->getPrimitiveSizeInBits() / 8),
        Count(Plan.Count), Used(Plan.Used), Width(Plan.Lanes.width()),
        Lanes(std::min(Width, E.target().lanesOf(Unit))),
        PieceLanes(Mask || !usesAll() ? Lanes
                                      : std::min(bit_floor(Lanes * Count),
                                                 E.target().lanesOf(Unit))) {}

  /// These have one register for each unit that is used.
  void load(MutableArrayRef<Value *> Fields);
  void store(ArrayRef<Value *> Fields);

private:
  SmallVector<Value *, 4> loadRecords(unsigned First);
  SmallVector<Value *, 4> loadWide(unsigned First, unsigned Records,
                                   unsigned Shift);
  SmallVector<Value *, 4> loadPieces(unsigned First);
  void storeRecords(unsigned First, ArrayRef<Value *> Units);
  Value *accessPiece(unsigned First, unsigned Start, Value *Stored);
  RegisterMask pieceMask(unsigned First, unsigned Start, bool IsLoad);
  /// The unit at which a piece begins. Without a mask, the last one overlaps
  /// the one before, so as not to reach into the next record.
  unsigned startOf(unsigned Piece) const {
    return std::min(Piece * PieceLanes,
                    Lanes * Count - PieceLanes - (Mask ? 0 : gap()));
  }

  bool isUsed(unsigned Index) const { return (Used >> Index) & 1; }
  bool usesAll() const { return std::cmp_equal(popcount(Used), Count); }
  /// The units at the end of a record that are not used.
  unsigned gap() const { return Count - bit_width(Used); }
  /// Whether all the fields may be one access.
  bool isWide() const {
    return E.target().accessesRecords(Count, Mask) ||
           (!Mask && E.target().shufflesRecords(Size, Count));
  }
  Value *maskOf(unsigned First, unsigned Records) {
    return Mask ? sliceOf(E, Mask, First, Records) : nullptr;
  }
  /// \p Number of them, from \p Shift units before record \p First.
  Records recordsAt(unsigned First, unsigned Number, unsigned Shift = 0) {
    return {.Field = FixedVectorType::get(Unit, Number),
            .Fields = Count,
            .Start = address(First, -static_cast<int>(Shift)),
            .Mask = maskOf(First, Number),
            .Tag = Tag};
  }
  Value *address(unsigned Record, int Units = 0) {
    return E.CreatePtrAdd(Origin,
                          E.getInt64((int64_t{Record} * Count + Units) * Size));
  }

  Emitter &E;
  const Access &Where;
  Value *Origin;
  /// Null if all lanes are active.
  Value *Mask;
  /// Null unless the active lanes are the first so many.
  Value *Length;
  Type *Unit;
  unsigned Size;
  unsigned Count;
  unsigned Used;
  unsigned Width;
  unsigned Lanes;
  unsigned PieceLanes;
  Align Alignment = commonAlignment(Where.Alignment, Size);
  std::function<void(Instruction *)> Tag =
      [&Where = Where, SpansGaps = !usesAll()](Instruction *I) {
        Where.tag(I, SpansGaps);
      };
};

RegisterMask RecordEmitter::pieceMask(unsigned First, unsigned Start,
                                      bool IsLoad) {
  if (Length && (usesAll() || IsLoad))
    return lanesBefore(
        E, First * Count + Start, Lanes,
        E.CreateBinaryIntrinsic(Intrinsic::usub_sat,
                                E.CreateNUWMul(Length, E.getInt64(Count)),
                                E.getInt64(gap())));
  if (!Mask && (usesAll() || IsLoad))
    return {};
  SmallVector<LaneRef, 16> Refs;
  for (unsigned At : seq(Start, Start + Lanes))
    Refs.push_back(Mask && isUsed(At % Count)
                       ? LaneRef{.Source = Mask,
                                 .Lane = static_cast<int>(First + At / Count)}
                       : LaneRef{.Source = E.getInt1(isUsed(At % Count))});
  return {.Active = E.assemble(Refs, E.getInt1Ty())};
}

/// Stores \p Stored or, if that is null, loads. The piece begins at unit \p
/// Start.
Value *RecordEmitter::accessPiece(unsigned First, unsigned Start,
                                  Value *Stored) {
  auto *Ty = FixedVectorType::get(Unit, PieceLanes);
  Value *At = address(First, Start);
  if (RegisterMask M = pieceMask(First, Start, !Stored); M.Active)
    return accessMasked(E, Ty, At, Alignment, M, Stored, Tag);
  Instruction *Plain = nullptr;
  if (Stored)
    Plain = E.CreateAlignedStore(Stored, At, Alignment);
  else
    Plain = E.CreateAlignedLoad(Ty, At, Alignment);
  Tag(Plain);
  return Plain;
}

/// Each unit of some records, from a load that starts \p Shift units early.
SmallVector<Value *, 4>
RecordEmitter::loadWide(unsigned First, unsigned Records, unsigned Shift) {
  SmallVector<Value *, 4> Units =
      E.target().loadRecords(E, recordsAt(First, Records, Shift), Alignment,
                             /*EndsInGap=*/Shift < gap());
  std::rotate(Units.begin(), Units.begin() + Shift, Units.end());
  return Units;
}

SmallVector<Value *, 4> RecordEmitter::loadPieces(unsigned First) {
  unsigned Span = Lanes * Count - gap();
  SmallVector<Value *, 4> Pieces(Count);
  SmallVector<Value *, 4> Units(Count);
  for (unsigned Index : block::dimsIn(Used)) {
    SmallVector<LaneRef, 16> Refs;
    for (unsigned At = Index; At < Span; At += Count) {
      unsigned Piece = At / PieceLanes;
      if (!Pieces[Piece])
        Pieces[Piece] = accessPiece(First, startOf(Piece), nullptr);
      Refs.push_back({.Source = Pieces[Piece],
                      .Lane = static_cast<int>(At - startOf(Piece))});
    }
    Units[Index] = E.assemble(Refs, Unit);
  }
  return Units;
}

SmallVector<Value *, 4> RecordEmitter::loadRecords(unsigned First) {
  if (Records From = recordsAt(First, Lanes);
      movesInParts(From, /*IsLoad=*/true, E.target()))
    return loadInParts(E, From, Alignment, gap());
  if (!isWide())
    return loadPieces(First);
  // The gap at the end of a record may be read if an active record follows.
  if (gap() == 0 || (!Mask && First + Lanes < Width))
    return loadWide(First, Lanes, 0);
  // One field of a pair is one shuffle.
  unsigned Half = Lanes / 2;
  if (Mask || Count > E.target().mostInterleavedFields() || Count == 2 ||
      Half < 2 || Half * Size < ShortestFieldBytes)
    return loadPieces(First);
  // The second half takes the gaps that come before its records.
  SmallVector<Value *, 4> Units = loadWide(First, Half, 0);
  SmallVector<Value *, 4> Later = loadWide(First + Half, Half, gap());
  for (unsigned Index : block::dimsIn(Used))
    Units[Index] = join(E, {Units[Index], Later[Index]});
  return Units;
}

void RecordEmitter::load(MutableArrayRef<Value *> Fields) {
  SmallVector<SmallVector<Value *, 4>, 4> Parts(Count);
  for (unsigned First = 0; First < Width; First += Lanes)
    for (auto [Index, Part] : enumerate(loadRecords(First)))
      Parts[Index].push_back(Part);
  for (auto [Field, Index] : zip_equal(Fields, block::dimsIn(Used)))
    Field = E.CreateBitOrPointerCast(
        join(E, Parts[Index]), FixedVectorType::get(Where.Element, Width));
}

void RecordEmitter::storeRecords(unsigned First, ArrayRef<Value *> Units) {
  auto Parts = map_to_vector<6>(Units, [&](Value *Whole) {
    return Whole ? sliceOf(E, Whole, First, Lanes) : nullptr;
  });
  Records To = recordsAt(First, Lanes);
  if (usesAll() && movesInParts(To, /*IsLoad=*/false, E.target()))
    return storeInParts(E, To, Alignment, Parts);
  if (usesAll() && isWide())
    return E.target().storeRecords(E, To, Alignment, Parts);
  for (unsigned Piece : seq(divideCeil(Lanes * Count, PieceLanes))) {
    SmallVector<LaneRef, 16> Refs;
    for (unsigned At : seq(startOf(Piece), startOf(Piece) + PieceLanes))
      Refs.push_back(
          {.Source = Parts[At % Count], .Lane = static_cast<int>(At / Count)});
    if (any_of(Refs, [](const LaneRef &Ref) { return Ref.Source; }))
      accessPiece(First, startOf(Piece), E.assemble(Refs, Unit));
  }
}

void RecordEmitter::store(ArrayRef<Value *> Fields) {
  SmallVector<Value *, 4> Units(Count);
  for (auto [Field, Index] : zip_equal(Fields, block::dimsIn(Used)))
    Units[Index] =
        E.CreateBitOrPointerCast(Field, FixedVectorType::get(Unit, Width));
  for (unsigned First = 0; First < Width; First += Lanes)
    storeRecords(First, Units);
}

/// The units that the last dimension of \p Where runs over, if it is the only
/// other one and stays within a record. Otherwise 0.
unsigned fieldsAlongLastDim(const Access &Where, const Mask &Active, int Size) {
  const Affine &Form = Where.Form.value();
  unsigned Last = Where.Whole.rank() - 1;
  int Step = Form.constantStride(Last).value_or(0);
  if (popcount(Where.Whole.dims()) != 2 || !Form.Rows.isScalar() || Step <= 0 ||
      Step % Size != 0 ||
      int64_t{Step} * (Where.Whole[Last] - 1) >= Where.RecordSize ||
      (Active.Bits && Active.Bits->shape()[Last] != 1) ||
      any_of(Active.Prefixes, [&](const Prefix &P) { return P.Dim == Last; }))
    return 0;
  unsigned Used = 0;
  for (unsigned Field : seq(Where.Whole[Last]))
    Used |= 1U << (Field * Step / Size);
  return Used;
}

} // namespace

std::optional<RecordPlan> RecordPlan::of(const Emitter &E, const Access &Where,
                                         const Mask &Active) {
  if (Where.RecordSize == 0 || Where.ByLane)
    return std::nullopt;
  auto Size = static_cast<int>(E.dataLayout().getTypeAllocSize(Where.Element));
  unsigned Used = Where.Fields != 0 ? Where.Fields
                                    : fieldsAlongLastDim(Where, Active, Size);
  Shape Field = Where.Whole;
  if (Used != 0)
    Field[Field.rank() - 1] = 1;
  // Only short rows are better off sharing a register.
  unsigned Usual = E.layoutOf(Field, Where.Element).width();
  unsigned Width = std::gcd(Usual, Field[countr_zero(Field.dims())]);
  if (Width < 2 || (Width < Usual && Width < ShortRow))
    return std::nullopt;
  return RecordPlan{.Lanes = Layout(Field, Width),
                    .Count = Where.RecordSize / Size,
                    .Used = std::max(Used, 1U)};
}

bool RecordPlan::usesRegisters(const Emitter &E, const Access &Where,
                               const Mask &Active, bool IsLoad) const {
  const Target &Machine = E.target();
  Type *Unit = unitOf(E, Where);
  unsigned Width = std::min(Lanes.width(), Machine.lanesOf(Unit));
  bool Masks = Machine.masksMemory(FixedVectorType::get(Unit, Width));
  unsigned Fields = popcount(Used);
  if (Machine.accessesByStride() && Lanes.shape() == Where.Whole)
    return false;
  bool Sparse = Count > MaxSparseness * Fields;
  if (!IsLoad && Fields != Count)
    return !Sparse &&
           storesRoundGaps(E, FixedVectorType::get(Unit, Width), Active);
  if (Fields != Count && !mayReadGaps(E.function()))
    return false;
  // Each piece would take a branch for each of its lanes.
  if (Active.Bits && (Active.Bits->shape().dims() & Lanes.tile().dims()) != 0 &&
      !Masks && 2 * Fields <= Count)
    return false;
  return !Sparse || (Width > Count && !Machine.prefersGathers());
}

Grid RecordPlan::access(Emitter &E, const Access &Where, const Grid *Stored,
                        const Mask &Active) const {
  unsigned Fields = popcount(Used);
  // With the fields as a last dimension, each has its registers in turn.
  Layout All(Where.Whole, Lanes.width());
  Grid Result = Stored ? E.spread(*Stored, All) : Grid(All, Where.Element);
  Result.Registers.resize(All.registers());
  auto RegisterOf = [&](unsigned Register, unsigned Field) -> Value *& {
    return Result.Registers[Field * Lanes.registers() + Register];
  };
  SmallVector<Value *, 4> Loaded = Active.forEachRegister(
      E, Lanes, Stored ? 0 : Fields,
      [&](unsigned Register, const RegisterMask &M,
          MutableArrayRef<Value *> Out) {
        RecordEmitter Own(E, Where, *this,
                          Where.Form.value().at(E, Lanes.origin(Register)), M);
        if (!Stored)
          Own.load(Out);
        else
          Own.store(map_to_vector<4>(seq(Fields), [&](unsigned Field) {
            return RegisterOf(Register, Field);
          }));
      });
  if (Stored)
    return {};
  for (auto [Index, Register] : enumerate(Loaded))
    RegisterOf(Index / Fields, Index % Fields) = Register;
  return E.broadcast(Result, Where.Whole);
}

} // namespace lanewise::lower

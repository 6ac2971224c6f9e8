#include "simd/Memory.h"

#include "simd/Sanitizers.h"
#include "simd/Strided.h"
#include "simd/Transposed.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <numeric>

using namespace llvm;

namespace lanewise::simd {

namespace {

constexpr unsigned ShortRow = 8;

/// Whether a vector of \p Element lies in memory as an array of it does.
bool packsDensely(const DataLayout &DL, Type *Element) {
  return VectorType::isValidElementType(Element) &&
         DL.getTypeSizeInBits(Element) == DL.getTypeAllocSizeInBits(Element);
}

/// How many elements a tile spans, if its lanes are distinct elements at
/// constant distances.
std::optional<int64_t> spanOf(const DataLayout &DL, const Access &Where,
                              const Affine &Form, const Layout &Lanes) {
  auto Size = static_cast<int>(DL.getTypeAllocSize(Where.Element));
  SmallVector<std::pair<int64_t, unsigned>, 2> Steps;
  for (unsigned Dim : seq(MaxRank)) {
    if (Lanes.tile()[Dim] == 1)
      continue;
    std::optional<int> Stride = Form.constantStride(Dim);
    if (!Stride || *Stride % Size != 0 || Form.Rows[Dim] != 1)
      return std::nullopt;
    Steps.emplace_back(std::abs(int64_t{*Stride} / Size),
                       std::min(Lanes.tile()[Dim], Where.Whole[Dim]));
  }
  sort(Steps);
  int64_t Span = 1;
  for (auto [Stride, Extent] : Steps) {
    if (Stride < Span)
      return std::nullopt;
    Span += Stride * (Extent - 1);
  }
  return Span;
}

/// The widest layout in which each register comes from one short range of
/// memory, if there is one.
std::optional<Layout> compactLayout(const Emitter &E, const Access &Where,
                                    bool IsLoad) {
  const DataLayout &DL = E.dataLayout();
  if (!Where.Form)
    return std::nullopt;
  if (!packsDensely(DL, Where.Element))
    return Layout(Where.Whole, 1);

  Layout Lanes(Where.Whole, E.target().lanesOf(Where.Element));
  while (Lanes.width() > 1) {
    const Shape &Tile = Lanes.tile();
    bool OneRow = has_single_bit(Tile.dims());
    int64_t Limit = Lanes.lanes(0).size() - count(Lanes.lanes(0), std::nullopt);
    // The gaps between lanes may be read, but not written.
    if (IsLoad ? mayReadGaps(E.body().source())
               : E.target().masksMemory(
                     FixedVectorType::get(Where.Element, Lanes.width())))
      Limit *= OneRow ? MaxShuffledStride : 2;
    if (std::optional<int64_t> Span = spanOf(DL, Where, *Where.Form, Lanes);
        Span && *Span <= Limit)
      return Lanes;
    if (OneRow)
      return std::nullopt;
    Lanes = Layout(Where.Whole, Lanes.width() / Tile[Tile.rank() - 1]);
  }
  return Lanes;
}

/// The layout in which each register is one field of consecutive records, if
/// the access has one.
std::optional<Layout> stridedLayout(const Emitter &E, const Access &Where) {
  const DataLayout &DL = E.dataLayout();
  if (!Where.Form || Where.Whole.isScalar() || DL.isBigEndian() ||
      !packsDensely(DL, Where.Element))
    return std::nullopt;
  unsigned Dim = countr_zero(Where.Whole.dims());
  auto Size = static_cast<int>(DL.getTypeAllocSize(Where.Element));
  int Stride = Where.Form->constantStride(Dim).value_or(0);
  if (Size > 8 || Stride <= Size || Stride % Size != 0 ||
      Stride > MaxFields * Size || Where.Form->Rows[Dim] != 1 ||
      Where.Form->Bases.front()->getType()->getPointerAddressSpace() != 0)
    return std::nullopt;
  // A register has no padding, and only short rows are better off sharing one.
  unsigned Usual = E.layoutOf(Where.Whole, Where.Element).width();
  unsigned Width = std::gcd(Usual, Where.Whole[Dim]);
  if (Width < 2 || (Width < Usual && Width < ShortRow))
    return std::nullopt;
  return Layout(Where.Whole, Width);
}

bool lacksLayout(const Emitter &E, const Access &Where, bool IsLoad) {
  return !stridedLayout(E, Where) && !compactLayout(E, Where, IsLoad);
}

/// Adjacent elements that one instruction loads or stores.
struct Piece {
  Value *Address;
  /// For each element, the register lane that it belongs to, or -1.
  SmallVector<int, 16> Lanes;
  /// Whether some of its elements are off limits even with all lanes active.
  bool Partial;
};

class MemoryEmitter {
public:
  MemoryEmitter(Emitter &E, const Access &Where, const Mask &Active)
      : E(E), Where(Where), Active(Active.fit(E, Where.Whole)) {}

  Block load();
  void store(const Block &Value);

private:
  Block accessFields(const Layout &Lanes, const Block *Stored);
  Block loadCompact(const Layout &Lanes);
  Block withScalars(Block Loaded);
  bool goesByLane() const;
  Block gather();
  void storeCompact(const Block &Value, const Layout &Lanes);
  void scatter(const Block &Value);

  SmallVector<Piece, 1> cut(const Layout &Lanes, unsigned Register, bool Masked,
                            bool IsLoad);
  Value *access(const Piece &Part, const RegisterMask &M, Value *Stored);
  Value *plain(Type *Ty, Value *Address, Value *Stored);
  Value *tagged(Instruction *I) const;

  /// A piece may start between lanes, or at one that is not active.
  Align alignment() const {
    return commonAlignment(Where.Alignment,
                           E.dataLayout().getTypeAllocSize(Where.Element));
  }

  Emitter &E;
  const Access &Where;
  Mask Active;
};

Value *MemoryEmitter::tagged(Instruction *I) const {
  if (Where.Original)
    I->copyMetadata(*Where.Original,
                    {LLVMContext::MD_tbaa, LLVMContext::MD_nontemporal,
                     LLVMContext::MD_nosanitize, LLVMContext::MD_alias_scope,
                     LLVMContext::MD_noalias});
  return I->getType()->isVoidTy() ? nullptr : I;
}

Value *MemoryEmitter::plain(Type *Ty, Value *Address, Value *Stored) {
  if (Stored)
    return tagged(E.CreateAlignedStore(Stored, Address, alignment()));
  return tagged(E.CreateAlignedLoad(Ty, Address, alignment()));
}

/// Covers the memory of one register with pieces no wider than it.
SmallVector<Piece, 1> MemoryEmitter::cut(const Layout &Lanes, unsigned Register,
                                         bool Masked, bool IsLoad) {
  const Affine &Form = *Where.Form;
  auto Size = static_cast<int>(E.dataLayout().getTypeAllocSize(Where.Element));
  SmallDenseMap<int, int, 16> LaneAt;
  int Low = 0;
  int End = 1;
  for (auto [Lane, At] : enumerate(Lanes.lanes(Register))) {
    if (!At)
      continue;
    int Offset = 0;
    for (auto [Dim, Index] : enumerate(Lanes.tile().coordOf(Lane)))
      Offset += static_cast<int>(Index) *
                (Form.constantStride(Dim).value_or(0) / Size);
    LaneAt[Offset] = static_cast<int>(Lane);
    Low = std::min(Low, Offset);
    End = std::max(End, Offset + 1);
  }

  int Width = static_cast<int>(Lanes.width());
  int Span = End - Low;
  bool HasGaps = Span != static_cast<int>(LaneAt.size());
  // Without masks, a ragged end is covered by a piece that overlaps the rest.
  bool Overlap =
      !Masked && (HasGaps ? IsLoad
                          : has_single_bit(LaneAt.size()) ||
                                !E.target().masksMemory(FixedVectorType::get(
                                    Where.Element, Width)));
  if (Overlap)
    Width = std::min(Width, static_cast<int>(bit_floor<unsigned>(Span)));

  Value *Origin = Form.at(E, Lanes.origin(Register));
  SmallVector<Piece, 1> Pieces;
  for (int Next = Low; Next < End; Next += Width) {
    int Start = Overlap ? std::min(Next, End - Width) : Next;
    Piece &Part = Pieces.emplace_back();
    Part.Address =
        Start == 0 ? Origin
                   : E.CreatePtrAdd(Origin, E.getInt64(int64_t{Start} * Size));
    for (int Offset : seq(Start, Start + Width))
      Part.Lanes.push_back(LaneAt.lookup_or(Offset, -1));
    Part.Partial = !Overlap && is_contained(Part.Lanes, -1);
    if (*max_element(Part.Lanes) < 0)
      Pieces.pop_back();
  }
  return Pieces;
}

/// Stores \p Stored to a piece or, if that is null, loads it.
Value *MemoryEmitter::access(const Piece &Part, const RegisterMask &M,
                             Value *Stored) {
  if (Part.Lanes.size() == 1)
    return plain(Where.Element, Part.Address, Stored);
  auto *Ty = FixedVectorType::get(Where.Element, Part.Lanes.size());
  if (!M.Active && !Part.Partial)
    return plain(Ty, Part.Address, Stored);

  Value *Enabled = E.assemble(
      map_to_vector<16>(Part.Lanes,
                        [&](int Lane) {
                          return Lane >= 0 && M.Active
                                     ? LaneRef{.Source = M.Active, .Lane = Lane}
                                     : LaneRef{.Source = E.getInt1(Lane >= 0)};
                        }),
      E.getInt1Ty());
  if (Stored)
    return tagged(
        E.CreateMaskedStore(Stored, Part.Address, alignment(), Enabled));
  // InstCombine merges a masked load into a select on the same mask, and so
  // moves it past any store between them. The freeze keeps them apart.
  return E.CreateFreeze(tagged(E.CreateMaskedLoad(
      Ty, Part.Address, alignment(), Enabled, Constant::getNullValue(Ty))));
}

/// Stores \p Stored or, if that is null, returns what it loads.
Block MemoryEmitter::accessFields(const Layout &Lanes, const Block *Stored) {
  const Affine &Form = *Where.Form;
  // Not every target has registers of these.
  Type *Element = Where.Element->is16bitFPTy() ? E.getInt16Ty() : Where.Element;
  auto *Ty = FixedVectorType::get(Element, Lanes.width());
  Block Source = Stored ? E.spread(*Stored, Lanes) : Block();
  Block Addresses = E.spread(
      Form.Guard ? *Where.Addresses : PoisonValue::get(E.getPtrTy()), Lanes);
  Block Result(Lanes, Where.Element);
  for (auto [Register, M] : enumerate(Active.split(E, Lanes))) {
    auto Scope = E.under(E.where(M.Guard));
    Value *Loaded = tagged(Strided::create(
        E, Ty, *Form.constantStride(countr_zero(Where.Whole.dims())),
        alignment(),
        {.Base = Form.at(E, Lanes.origin(Register)),
         .Mask = M.Active ? M.Active : E.getAllOnesMask(Ty->getElementCount()),
         .Guard = Form.Guard ? Form.Guard : E.getTrue(),
         .Addresses = Addresses.Registers[Register],
         .Stored = Stored ? E.CreateBitCast(Source.Registers[Register], Ty)
                          : nullptr}));
    if (Loaded)
      Result.Registers.push_back(
          E.CreateBitCast(Loaded, Ty->getWithNewType(Where.Element)));
  }
  return Result;
}

Block MemoryEmitter::loadCompact(const Layout &Lanes) {
  Block Result(Lanes, Where.Element);
  for (auto [Register, M] : enumerate(Active.split(E, Lanes))) {
    auto Scope = E.under(E.where(M.Guard));
    SmallVector<LaneRef, 16> Refs(Lanes.width());
    for (const Piece &Part : cut(Lanes, Register, M.Active, /*IsLoad=*/true)) {
      Value *Loaded = access(Part, M, nullptr);
      for (auto [Element, Lane] : enumerate(Part.Lanes))
        if (Lane >= 0 && !Refs[Lane].Source)
          Refs[Lane] = {.Source = Loaded,
                        .Lane = Part.Lanes.size() == 1
                                    ? LaneRef::Whole
                                    : static_cast<int>(Element)};
    }
    Result.Registers.push_back(E.assemble(Refs, Where.Element));
  }
  return E.broadcast(Result, Where.Whole);
}

void MemoryEmitter::storeCompact(const Block &Value, const Layout &Lanes) {
  Block Spread = E.spread(Value, Lanes);
  for (auto [Register, M] : enumerate(Active.split(E, Lanes))) {
    auto Scope = E.under(E.where(M.Guard));
    llvm::Value *Source = Spread.Registers[Register];
    for (const Piece &Part : cut(Lanes, Register, M.Active, /*IsLoad=*/false)) {
      auto Refs = map_to_vector<16>(Part.Lanes, [&](int Lane) {
        return LaneRef{.Source = Lane >= 0 ? Source : nullptr,
                       .Lane = Lanes.width() == 1 ? LaneRef::Whole : Lane};
      });
      access(Part, M, E.assemble(Refs, Where.Element));
    }
  }
}

/// The layout of a gather or scatter.
Layout scatteredLayout(const Emitter &E, const Access &Where) {
  return {Where.Whole, packsDensely(E.dataLayout(), Where.Element)
                           ? E.target().lanesOf(Where.Element)
                           : 1};
}

/// Whether each lane had better be a scalar access of its own.
bool MemoryEmitter::goesByLane() const {
  return Where.Form && !Where.Form->Guard && Active.isAll() &&
         Where.Whole.size() <= MaxScalarCopies && !E.target().prefersGathers();
}

Block MemoryEmitter::gather() {
  if (goesByLane())
    return loadCompact(Layout(Where.Whole, 1));
  Block Result(scatteredLayout(E, Where), Where.Element);
  const Layout &Lanes = Result.Lanes;
  Block Addresses = E.spread(*Where.Addresses, Lanes);
  Type *Ty = Emitter::registerType(Lanes, Where.Element);
  for (auto [Register, M] : enumerate(Active.split(E, Lanes))) {
    auto Scope = E.under(E.where(M.Guard));
    Value *Address = Addresses.Registers[Register];
    Result.Registers.push_back(
        Lanes.width() == 1
            ? plain(Ty, Address, nullptr)
            : tagged(E.CreateMaskedGather(
                  Ty, Address, Where.Alignment,
                  M.Active ? M.Active
                           : realLanes(E.getContext(), Lanes, Register),
                  Constant::getNullValue(Ty))));
  }
  return E.broadcast(Result, Where.Whole);
}

void MemoryEmitter::scatter(const Block &Value) {
  if (goesByLane()) {
    storeCompact(Value, Layout(Where.Whole, 1));
    return;
  }
  Layout Lanes = scatteredLayout(E, Where);
  Block Addresses = E.spread(*Where.Addresses, Lanes);
  Block Spread = E.spread(Value, Lanes);
  for (auto [Register, M] : enumerate(Active.split(E, Lanes))) {
    auto Scope = E.under(E.where(M.Guard));
    llvm::Value *Address = Addresses.Registers[Register];
    llvm::Value *Source = Spread.Registers[Register];
    if (Lanes.width() == 1)
      plain(Where.Element, Address, Source);
    else
      tagged(E.CreateMaskedScatter(
          Source, Address, Where.Alignment,
          M.Active ? M.Active : realLanes(E.getContext(), Lanes, Register)));
  }
}

/// A column, as `a[y]` is in an outer product, tends to be spread along rows.
Block MemoryEmitter::withScalars(Block Loaded) {
  if (Where.Original && Where.Whole[0] == 1 && Active.isAll() &&
      !Where.Form->Guard && Where.Whole.size() <= MaxScalarCopies &&
      E.target().broadcastsFromMemory())
    for (unsigned Lane : seq(Where.Whole.size()))
      Loaded.Scalars.push_back(
          plain(Where.Element, Where.Form->at(E, Where.Whole.coordOf(Lane)),
                nullptr));
  return Loaded;
}

Block MemoryEmitter::load() {
  if (std::optional<Layout> Lanes = stridedLayout(E, Where))
    return withScalars(E.broadcast(accessFields(*Lanes, nullptr), Where.Whole));
  std::optional<Layout> Lanes = compactLayout(E, Where, /*IsLoad=*/true);
  if (!Lanes || !Where.Form)
    return gather();
  if (Value *Guard = Where.Form->Guard)
    return E.branch(
        Guard, [&] { return loadCompact(*Lanes); }, [&] { return gather(); });
  return withScalars(loadCompact(*Lanes));
}

void MemoryEmitter::store(const Block &Value) {
  if (std::optional<Layout> Lanes = stridedLayout(E, Where)) {
    accessFields(*Lanes, &Value);
    return;
  }
  std::optional<Layout> Lanes = compactLayout(E, Where, /*IsLoad=*/false);
  if (!Lanes || !Where.Form) {
    scatter(Value);
    return;
  }
  llvm::Value *Guard = Where.Form->Guard;
  {
    auto Scope = E.under(E.where(Guard));
    storeCompact(Value, *Lanes);
  }
  if (Guard) {
    auto Scope = E.under(E.where(Guard, /*Negated=*/true));
    scatter(Value);
  }
}

} // namespace

Access denseAccess(Emitter &E, Value *Start, const Shape &Whole,
                   Type *Element) {
  const DataLayout &DL = E.dataLayout();
  return {.Element = Element,
          .Whole = Whole,
          .Alignment = DL.getABITypeAlign(Element),
          .Form = Affine::dense(Start, Whole,
                                E.getInt64(DL.getTypeAllocSize(Element)), E)};
}

bool isScattered(const Emitter &E, const Access &Where, bool IsLoad) {
  return lacksLayout(E, Where, IsLoad) &&
         !isTransposed(E, Where, /*Scattered=*/true);
}

Block load(Emitter &E, const Access &Where, const Mask &Active) {
  if (isTransposed(E, Where, lacksLayout(E, Where, /*IsLoad=*/true)))
    return loadTransposed(E, Where, Active);
  return MemoryEmitter(E, Where, Active).load();
}

void store(Emitter &E, const Access &Where, const Block &Value,
           const Mask &Active) {
  if (isTransposed(E, Where, lacksLayout(E, Where, /*IsLoad=*/false)))
    storeTransposed(E, Where, Value, Active);
  else
    MemoryEmitter(E, Where, Active).store(Value);
}

AllocaInst *spill(Emitter &E, const Block &Value, unsigned Extra) {
  AllocaInst *Slot =
      E.createSlot(ArrayType::get(Value.Element, Value.shape().size() + Extra));
  store(E, denseAccess(E, Slot, Value.shape(), Value.Element), Value);
  return Slot;
}

} // namespace lanewise::simd

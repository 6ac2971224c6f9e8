#include "lower/memory/Memory.h"

#include "analysis/Profile.h"
#include "lower/lanes/Reduce.h"
#include "lower/memory/Gathers.h"
#include "lower/memory/InLoop.h"
#include "lower/memory/Masked.h"
#include "lower/memory/Records.h"
#include "lower/memory/Transposed.h"
#include "support/Sanitizers.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/MDBuilder.h"

#include <numeric>

using namespace llvm;

namespace lanewise::lower {

namespace {

using block::packsDensely;

/// Past this, an access that the back end would take apart lane by lane is a
/// loop, since its time grows faster than the number of such branches.
constexpr unsigned MaxUnrolledLanes = 256;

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
                                    const Mask &Active, bool IsLoad) {
  const DataLayout &DL = E.dataLayout();
  if (!Where.Form || Where.ByLane)
    return std::nullopt;
  if (!packsDensely(DL, Where.Element))
    return Layout(Where.Whole, 1);

  Layout Lanes(Where.Whole, E.target().lanesOf(Where.Element));
  while (Lanes.width() > 1) {
    const Shape &Tile = Lanes.tile();
    bool OneRow = has_single_bit(Tile.dims());
    int64_t Limit = Lanes.lanes(0).size() - count(Lanes.lanes(0), std::nullopt);
    // The gaps between lanes may be read, but not written.
    if (IsLoad ? mayReadGaps(E.function())
               : storesRoundGaps(
                     E, FixedVectorType::get(Where.Element, Lanes.width()),
                     Active))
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

bool lacksLayout(const Emitter &E, const Access &Where, const Mask &Active,
                 bool IsLoad) {
  if (std::optional<RecordPlan> Plan = RecordPlan::of(E, Where, Active))
    return !Plan->usesRegisters(E, Where, Active, IsLoad);
  return !compactLayout(E, Where, Active, IsLoad);
}

/// Adjacent elements that one instruction loads or stores.
struct Piece {
  Value *Address;
  /// For each element, the register lane that it belongs to, or -1.
  SmallVector<int, 16> Lanes;
  /// Whether some of its elements are off limits even with all lanes active.
  bool Partial;
  /// Whether it is the whole register as it stands.
  bool InOrder;
};

class MemoryEmitter {
public:
  MemoryEmitter(Emitter &E, const Access &Where, const Mask &Active)
      : E(E), Where(Where), Active(Active) {}

  /// Stores \p Stored or, if that is null, loads.
  Grid run(const Grid *Stored);

private:
  Grid loadCompact(const Layout &Lanes);
  Grid withScalars(Grid Loaded);
  bool goesByLane() const;
  Grid gather();
  void storeCompact(const Grid &Value, const Layout &Lanes);
  void scatter(const Grid &Value);

  /// Calls \p Emit for each register under its guard, and returns the results.
  SmallVector<Value *, 4>
  forEachRegister(const Layout &Lanes,
                  function_ref<Value *(unsigned, const RegisterMask &)> Emit) {
    return Active.forEachRegister(E, Lanes, 1,
                                  [&](unsigned Register, const RegisterMask &M,
                                      MutableArrayRef<Value *> Result) {
                                    Result[0] = Emit(Register, M);
                                  });
  }
  SmallVector<Piece, 1> cut(const Layout &Lanes, unsigned Register, bool Masked,
                            bool IsLoad);
  Value *access(const Piece &Part, const RegisterMask &M, Value *Stored);
  Value *plain(Type *Ty, Value *Address, Value *Stored, bool SpansGaps = false);

  /// A piece may start between lanes, or at one that is not active.
  Align alignment() const {
    return commonAlignment(Where.Alignment,
                           E.dataLayout().getTypeAllocSize(Where.Element));
  }

  Emitter &E;
  const Access &Where;
  const Mask &Active;
};

Value *MemoryEmitter::plain(Type *Ty, Value *Address, Value *Stored,
                            bool SpansGaps) {
  if (Stored) {
    Where.tag(E.CreateAlignedStore(Stored, Address, alignment()));
    return nullptr;
  }
  LoadInst *Loaded = E.CreateAlignedLoad(Ty, Address, alignment());
  Where.tag(Loaded, SpansGaps);
  return Loaded;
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
  auto *Ty = FixedVectorType::get(Where.Element, Width);
  bool Masks = IsLoad ? E.target().masksMemory(Ty) : storesRoundGaps(E, Ty, {});
  bool Overlap =
      !Masked && (HasGaps ? IsLoad : has_single_bit(LaneAt.size()) || !Masks);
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
    Part.InOrder = Start == 0 && Low == 0 && !HasGaps && Span <= Width &&
                   ShuffleVectorInst::isIdentityMask(Part.Lanes, Width);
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
  // LLVM may drop the mask of a load, so that too may read the gaps.
  bool SpansGaps = is_contained(Part.Lanes, -1);
  if (!M.Active && !Part.Partial)
    return plain(Ty, Part.Address, Stored, SpansGaps);

  Value *Enabled = E.assemble(
      map_to_vector<16>(Part.Lanes,
                        [&](int Lane) {
                          return Lane >= 0 && M.Active
                                     ? LaneRef{.Source = M.Active, .Lane = Lane}
                                     : LaneRef{.Source = E.getInt1(Lane >= 0)};
                        }),
      E.getInt1Ty());
  return accessMasked(
      E, Ty, Part.Address, alignment(),
      {.Active = Enabled, .Length = Part.InOrder ? M.Length : nullptr}, Stored,
      [&](Instruction *I) { Where.tag(I, SpansGaps); });
}

Grid MemoryEmitter::loadCompact(const Layout &Lanes) {
  Grid Result(Lanes, Where.Element);
  Result.Registers = forEachRegister(Lanes, [&](unsigned Register,
                                                const RegisterMask &M) {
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
    return E.assemble(Refs, Where.Element);
  });
  return E.broadcast(Result, Where.Whole);
}

void MemoryEmitter::storeCompact(const Grid &Value, const Layout &Lanes) {
  Grid Spread = E.spread(Value, Lanes);
  forEachRegister(Lanes, [&](unsigned Register, const RegisterMask &M) {
    llvm::Value *Source = Spread.Registers[Register];
    for (const Piece &Part : cut(Lanes, Register, M.Active, /*IsLoad=*/false)) {
      auto Refs = map_to_vector<16>(Part.Lanes, [&](int Lane) {
        return LaneRef{.Source = Lane >= 0 ? Source : nullptr,
                       .Lane = Lanes.width() == 1 ? LaneRef::Whole : Lane};
      });
      access(Part, M, E.assemble(Refs, Where.Element));
    }
    return nullptr;
  });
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
         (Where.Whole.size() <= MaxScalarCopies || Where.RecordSize != 0) &&
         !E.target().prefersGathers();
}

Grid MemoryEmitter::gather() {
  if (goesByLane())
    return loadCompact(Layout(Where.Whole, 1));
  Layout Lanes = scatteredLayout(E, Where);
  // Lanes that are loaded singly share the work on their mask.
  if (Layout Usual = E.layoutOf(Where.Whole, Where.Element);
      Lanes.width() > 1 && Usual.width() > Lanes.width() &&
      !E.target().gathersQuickly(
          FixedVectorType::get(Where.Element, Lanes.width()), Where.Alignment))
    Lanes = Usual;
  Grid Result(Lanes, Where.Element);
  SmallVector<IndexedBy<Value *>> Places = Where.places(E, Lanes);
  Result.Registers =
      forEachRegister(Lanes, [&](unsigned Register, const RegisterMask &M) {
        if (Lanes.width() == 1)
          return plain(Where.Element, pointersOf(E, Places[Register]), nullptr);
        return gatherRegister(
            E, Where, Places[Register],
            M.Active ? M.Active : realLanes(E.getContext(), Lanes, Register));
      });
  return E.broadcast(Result, Where.Whole);
}

void MemoryEmitter::scatter(const Grid &Value) {
  if (goesByLane()) {
    storeCompact(Value, Layout(Where.Whole, 1));
    return;
  }
  Layout Lanes = scatteredLayout(E, Where);
  SmallVector<IndexedBy<llvm::Value *>> Places = Where.places(E, Lanes);
  Grid Spread = E.spread(Value, Lanes);
  forEachRegister(Lanes, [&](unsigned Register, const RegisterMask &M) {
    llvm::Value *Address = pointersOf(E, Places[Register]);
    llvm::Value *Source = Spread.Registers[Register];
    if (Lanes.width() == 1)
      plain(Where.Element, Address, Source);
    else
      Where.tag(E.CreateMaskedScatter(
          Source, Address, Where.Alignment,
          M.Active ? M.Active : realLanes(E.getContext(), Lanes, Register)));
    return nullptr;
  });
}

/// A column, as `a[y]` is in an outer product, tends to be spread along rows.
Grid MemoryEmitter::withScalars(Grid Loaded) {
  if (Where.Original && Where.Whole[0] == 1 && Active.isAll() &&
      !Where.Form->Guard && Where.Whole.size() <= MaxScalarCopies &&
      E.target().broadcastsFromMemory())
    for (unsigned Lane : seq(Where.Whole.size()))
      Loaded.Scalars.push_back(
          plain(Where.Element, Where.Form->at(E, Where.Whole.coordOf(Lane)),
                nullptr));
  return Loaded;
}

Grid MemoryEmitter::run(const Grid *Stored) {
  auto ByLane = [&] {
    if (!Stored)
      return gather();
    scatter(*Stored);
    return Grid();
  };
  if (lacksLayout(E, Where, Active, !Stored))
    return ByLane();
  auto Evenly = [&] {
    if (std::optional<RecordPlan> Plan = RecordPlan::of(E, Where, Active))
      return Plan->access(E, Where, Stored, Active);
    Layout Lanes = compactLayout(E, Where, Active, !Stored).value();
    if (!Stored)
      return loadCompact(Lanes);
    storeCompact(*Stored, Lanes);
    return Grid();
  };
  if (Value *Guard = Where.Form->Guard)
    return E.branch(Guard, Evenly, ByLane,
                    MDBuilder(E.getContext()).createLikelyBranchWeights());
  return Stored ? Evenly() : withScalars(Evenly());
}

/// Stores \p Stored or, if that is null, loads.
Grid accessInRegisters(Emitter &E, const Access &Where, const Grid *Stored,
                       const Mask &Active) {
  if (!isTransposed(E, Where, lacksLayout(E, Where, Active, !Stored)))
    return MemoryEmitter(E, Where, Active).run(Stored);
  if (!Stored)
    return loadTransposed(E, Where, Active);
  storeTransposed(E, Where, *Stored, Active);
  return {};
}

/// Likewise, by whichever way leaves the back end less to do.
Grid access(Emitter &E, const Access &Where, const Grid *Stored,
            const Mask &Active) {
  auto InRegisters = [&] {
    return accessInRegisters(E, Where, Stored, Active);
  };
  auto InLoop = [&] { return accessInLoop(E, Where, Stored, Active); };
  auto UnlessAllAreActive = [&](function_ref<Grid()> Masked) {
    constexpr double Usually = 0.8;
    Grid All = reduce(E, Active.toGrid(E), block::AllDims,
                      {.Reduction = Intrinsic::vector_reduce_and});
    return E.branch(
        All.scalar(), [&] { return accessInRegisters(E, Where, Stored, {}); },
        Masked, weightsFor(E.getContext(), Usually));
  };
  auto *Register =
      FixedVectorType::get(Where.Element, E.target().lanesOf(Where.Element));
  if (Where.Whole.size() / std::max(1, popcount(Where.Fields)) >
      MaxUnrolledLanes) {
    if (isScattered(E, Where, Active, !Stored) &&
        !E.target().llvmInfo().isLegalMaskedScatter(Register, Where.Alignment))
      return InLoop();
    if (!Active.isAll() && !E.target().masksMemory(Register))
      return UnlessAllAreActive(InLoop);
  }
  // Real conditions mostly hold for long stretches.
  if (Stored && Active.Bits && Active.Prefixes.empty() &&
      E.target().storesSlowlyUnderMask(Register) &&
      !isScattered(E, Where, Active, /*IsLoad=*/false))
    return UnlessAllAreActive(InRegisters);
  return InRegisters();
}

} // namespace

SmallVector<IndexedBy<Value *>> Access::places(Emitter &E,
                                               const Layout &Lanes) const {
  SmallVector<IndexedBy<Value *>> Result;
  auto InRegisters = [&](const Grid &Bases, const Grid &Indices,
                         unsigned Scale) {
    auto Spread = [&](const Grid &Part) {
      return Part.isScalar()
                 ? SmallVector<Value *, 4>(Lanes.registers(), Part.scalar())
                 : E.spread(Part, Lanes).Registers;
    };
    for (auto [Base, Index] : zip_equal(Spread(Bases), Spread(Indices)))
      Result.push_back({.Base = Base, .Index = Index, .Scale = Scale});
    return Result;
  };
  if (Scattered)
    return InRegisters(Scattered->Base, Scattered->Index, Scattered->Scale);
  const Affine &Even = Form.value();
  Value *Steps = stepsOf(E, Even, Lanes.tile());
  if (!Steps || (Even.Rows.dims() & Lanes.tile().dims()) != 0)
    return InRegisters(E.rearrange(Lanes, Even.Bases.front()->getType(),
                                   [&](const Coord &At) {
                                     return LaneRef{.Source = Even.at(E, At)};
                                   }),
                       E.getInt64(0), 1);
  // Every register is its first lane plus the same steps.
  for (unsigned Register : seq(Lanes.registers()))
    Result.push_back(
        {.Base = Even.at(E, Lanes.origin(Register)), .Index = Steps});
  return Result;
}

Access denseAccess(Emitter &E, Value *Start, const Shape &Whole,
                   Type *Element) {
  const DataLayout &DL = E.dataLayout();
  return {.Element = Element,
          .Whole = Whole,
          .Alignment = DL.getABITypeAlign(Element),
          .Form = Affine::dense(Start, Whole,
                                E.getInt64(DL.getTypeAllocSize(Element)), E)};
}

bool isScattered(const Emitter &E, const Access &Where, const Mask &Active,
                 bool IsLoad) {
  return lacksLayout(E, Where, Active, IsLoad) &&
         !isTransposed(E, Where, /*Scattered=*/true);
}

Grid load(Emitter &E, const Access &Where, const Mask &Active) {
  return access(E, Where, nullptr, Active);
}

void store(Emitter &E, const Access &Where, const Grid &Value,
           const Mask &Active) {
  access(E, Where, &Value, Active);
}

AllocaInst *spill(Emitter &E, const Grid &Value, unsigned Extra) {
  AllocaInst *Slot =
      E.createSlot(ArrayType::get(Value.Element, Value.shape().size() + Extra));
  store(E, denseAccess(E, Slot, Value.shape(), Value.Element), Value);
  return Slot;
}

} // namespace lanewise::lower

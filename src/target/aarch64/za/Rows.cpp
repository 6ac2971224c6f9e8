#include "target/aarch64/za/Rows.h"

#include "block/build/Memory.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace lanewise::aarch64 {

using pssa::Predicate;

namespace {

/// How many rows an instruction can reach from one index register.
constexpr unsigned RowsPerIndex = 4;

/// Widens items of another widener again, in other shapes.
class Rewidener final : public Widener {
public:
  Rewidener(Widener &Outer, const Shapes &Lanes) : Widener(Outer, Lanes) {}

  ValueTable &values() { return Values; }
  void widen(ArrayRef<pssa::Item *> Items, const Mask &Root) {
    Controls Inside(B, Values, Root, block::IdleBranches());
    SaveAndRestore Entered(Current, &Inside);
    for (pssa::Item *Next : Items)
      widenItem(*Next);
  }

private:
  bool widenSpecial(Instruction &, const Mask &) override { return false; }
};

/// A loop over the indices below \p Count, which may be 0.
void createRowLoop(Builder &B, Value *Count, unsigned Unrolling,
                   function_ref<void(Value *)> EmitBody) {
  auto Scope = B.under(B.where(B.CreateIsNotNull(Count)));
  auto &New = B.body().create<pssa::Loop>(B.predicate());
  LLVMContext &Context = B.getContext();
  MDNode *Hint =
      MDNode::get(Context, {MDString::get(Context, "llvm.loop.unroll.count"),
                            ConstantAsMetadata::get(B.getInt32(Unrolling))});
  New.Metadata = makePostTransformationMetadata(Context, nullptr, {}, Hint);
  B.createLoop(New, [&] {
    PHINode *Index = B.createMu(New, B.getInt64(0));
    EmitBody(Index);
    Value *Next = B.CreateNUWAdd(Index, B.getInt64(1));
    Builder::setNext(Index, Next);
    return B.where(B.CreateICmpULT(Next, Count));
  });
}

/// Whether \p Store is contiguous along its higher dimension, and its columns
/// are no known part of each other, so that their order may change.
bool transposes(const StoreInst &Store, Widener &Outer) {
  const std::optional<Affine> &Form = Outer.Values[Store.getOperand(1)].Form;
  Shape Whole = Outer.Lanes[&Store];
  int Size = static_cast<int>(
      Store.getDataLayout().getTypeStoreSize(Store.getAccessType()));
  return Form && Form->constantStride(Whole.rank() - 1) == Size &&
         Form->constantStride(countr_zero(Whole.dims())).value_or(INT_MAX) >=
             int64_t{Size} * Whole[Whole.rank() - 1];
}

} // namespace

/// The items that one value is computed from, as far back as they can be
/// widened again, and the inputs that they start from.
class RowLoops::Slice {
public:
  /// Only the lanes where \p Where holds are wanted.
  Slice(RowLoops &Loops, const Shape &Whole, unsigned Dim,
        const Predicate *Where);

  void addValue(Value *V);
  void addItem(Value *Result, pssa::Item &Item);

  bool canRun() const { return Root.has_value(); }
  bool readsTiles() const {
    return any_of(Inputs, [&](Value *V) { return isHeld(V); });
  }
  /// Has the loads run first, for all the rows. Otherwise one row's store could
  /// change what the next row loads.
  void stageLoads() { StagesLoads = true; }

  using RowFn = function_ref<void(unsigned First, Value *Offset, ValueTable &)>;
  /// Emits one loop for every \p Edge rows at most, since the number of a tile
  /// is part of an instruction. \p Finish sees the values of row First +
  /// Offset.
  void emit(unsigned Edge, RowFn Finish);

private:
  bool isHeld(const Value *V) const {
    return Loops.Held.contains(V) && contains(Outer.Lanes[V].dims(), Dim);
  }
  bool hasPlainForm(Value *V) const;
  pssa::Item *sourceOf(Value *V) const;
  void addConditions(const Predicate *P);

  Access rowOf(AllocaInst *Table, const Shape &Whole, Value *Row) const;
  AllocaInst *tabulate(Value *V, unsigned Edge) const;
  Widened inputRow(Value *V, unsigned First, Value *Offset) const;

  struct Bounds {
    /// An i64: how many rows are wanted.
    Value *Rows;
    /// The conditions that have one value throughout them.
    SmallVector<std::pair<Value *, bool>> Known;
  };
  Bounds findBounds() const;

  RowLoops &Loops;
  Widener &Outer = Loops.Outer;
  Builder &B = Outer.B;
  Shape Whole;
  /// The loops run along this.
  unsigned Dim;
  const Predicate *Where;
  /// One row of the mask that the whole list is under.
  std::optional<Mask> Root;
  bool StagesLoads = false;

  SmallVector<pssa::Item *> Items;
  SmallSetVector<Value *, 16> Inputs;
  /// Those of the items and the inputs, for one row.
  Shapes Lanes;
  /// Copies on the stack, for the inputs whose rows cannot be had otherwise.
  DenseMap<const Value *, AllocaInst *> Tables;
};

RowLoops::Slice::Slice(RowLoops &Loops, const Shape &Whole, unsigned Dim,
                       const Predicate *Where)
    : Loops(Loops), Whole(Whole), Dim(Dim), Where(Where),
      Root(Outer.Current->of(B.body().Predicates.getTrue())
               .Active->across(Dim)) {}

bool RowLoops::Slice::hasPlainForm(Value *V) const {
  const std::optional<Affine> &Form = Outer.Values[V].Form;
  return Form && !Form->Guard && Form->Rows.isScalar();
}

/// The item to widen again for a row of \p V, or null if that is an input.
pssa::Item *RowLoops::Slice::sourceOf(Value *V) const {
  auto Found = Loops.Sources.find(V);
  if (!canRun() || Found == Loops.Sources.end() || Outer.Lanes[V] != Whole ||
      hasPlainForm(V))
    return nullptr;
  auto [Item, List, WritesBefore] = Found->second;
  bool IsStale = isa<LoadInst>(V) && WritesBefore != Loops.Writes;
  return List == Outer.Current && !IsStale ? Item : nullptr;
}

void RowLoops::Slice::addValue(Value *V) {
  if (Lanes.Of.contains(V))
    return;
  if (pssa::Item *Item = sourceOf(V);
      Item && !(StagesLoads && isa<LoadInst>(V))) {
    addItem(V, *Item);
    return;
  }
  Lanes.Of[V] = Outer.Lanes[V].without(1U << Dim);
  Inputs.insert(V);
}

void RowLoops::Slice::addConditions(const Predicate *P) {
  forEachCondition(P, B.body().Predicates.getTrue(),
                   [&](Value *Condition) { addValue(Condition); });
}

void RowLoops::Slice::addItem(Value *Result, pssa::Item &Item) {
  Lanes.Of[Result] = Whole.without(1U << Dim);
  addConditions(Item.Pred);
  if (auto *Phi = dyn_cast<pssa::GatedPhi>(&Item)) {
    for (const Predicate *Gate : Phi->Gates)
      addConditions(Gate);
    Lanes.Preferred[Phi->Node] = Outer.Lanes.Preferred.lookup(Phi->Node);
  }
  for (Value *Operand : cast<Instruction>(Result)->operand_values())
    addValue(Operand);
  Items.push_back(&Item);
}

Access RowLoops::Slice::rowOf(AllocaInst *Table, const Shape &Of,
                              Value *Row) const {
  Type *Element = Table->getAllocatedType()->getArrayElementType();
  Shape One = Of.without(1U << Dim);
  return Access::dense(
      B, B.CreateGEP(Element, Table, B.CreateMul(Row, B.getInt64(One.size()))),
      One, Element);
}

AllocaInst *RowLoops::Slice::tabulate(Value *V, unsigned Edge) const {
  pssa::Item *Load = sourceOf(V);
  if (!Load) {
    Block All = Outer.Values[V].Value;
    if (Shape Of = All.shape(); Of.rank() > Dim + 1) {
      // The rows are to lie one after another.
      Shape One = Of.without(1U << Dim);
      All = B.rearrange(Shape(Of.size()), All.Element, [&](const Coord &Flat) {
        Coord At = One.coordOf(Flat[0] % One.size());
        At[Dim] = Flat[0] / One.size();
        return Outer.Values[V].Value.at(At);
      });
    }
    return spill(B, V->getType()->isIntegerTy(1)
                        ? B.cast(Instruction::ZExt, All, B.getInt8Ty())
                        : All);
  }
  AllocaInst *Table = B.createSlot(ArrayType::get(V->getType(), Whole.size()));
  Slice Loaded(Loops, Whole, Dim, Load->Pred);
  Loaded.addValue(V);
  Loaded.emit(Edge, [&](unsigned First, Value *Offset, ValueTable &Row) {
    block::store(B, rowOf(Table, Whole, B.CreateAdd(Offset, B.getInt64(First))),
                 Row[V].Value);
  });
  return Table;
}

Widened RowLoops::Slice::inputRow(Value *V, unsigned First,
                                  Value *Offset) const {
  const Widened &All = Outer.Values[V];
  const Shape &Of = All.Value.shape();
  if (Of[Dim] == 1)
    return All;
  if (isHeld(V))
    return {Loops.Held.at(V).readSlice(B, Dim, First, Offset)};
  Value *Row = B.CreateNUWAdd(Offset, B.getInt64(First));
  if (All.First)
    return {B.CreateICmpULT(Row, All.First->Count)};
  if (All.AllButFirst)
    return {B.CreateICmpUGE(Row, All.AllButFirst->Count)};
  if (AllocaInst *Table = Tables.lookup(V)) {
    Block Loaded = load(B, rowOf(Table, Of, Row));
    return {Loaded.Element == V->getType()
                ? Loaded
                : B.cast(Instruction::Trunc, Loaded, V->getType())};
  }

  Affine Form = All.Form.value();
  if (Value *Stride = std::exchange(Form.Strides[Dim], nullptr)) {
    Value *&Base = Form.Bases.front();
    Value *Step = B.CreateMul(Row, Stride);
    Base = V->getType()->isPointerTy() ? B.CreatePtrAdd(Base, Step)
                                       : B.CreateAdd(Base, Step);
  }
  Block Value = toBlock(B, Form, Of.without(1U << Dim), V->getType());
  return Value.isScalar() ? Widened{Value} : Widened{Value, Form};
}

/// The loops run only where the scalar tests of Where hold, and only over the
/// rows that pass its tests of their number.
RowLoops::Slice::Bounds RowLoops::Slice::findBounds() const {
  const Predicate *True = B.body().Predicates.getTrue();
  Bounds Result{.Rows = B.getInt64(Whole[Dim]), .Known = {}};
  auto Limit = [&](Value *Count) {
    // With no lane active, the count may come from a load that never ran.
    Result.Rows = B.CreateBinaryIntrinsic(Intrinsic::umin, Result.Rows,
                                          B.CreateFreeze(Count));
  };
  if (Value *Count = Outer.Current->of(True).Active->countAlong(Dim))
    Limit(Count);
  for (const Predicate *P = Where; P != True; P = P->parent()) {
    const pssa::Literal &Test = P->literal();
    if (P->kind() != Predicate::Kind::And || !Test.Cases.empty())
      continue;
    const Widened &Condition = Outer.Values[Test.Condition];
    const std::optional<Prefix> &First =
        Test.Negated ? Condition.AllButFirst : Condition.First;
    if (First && First->Dim == Dim)
      Limit(First->Count);
    else if (!Condition.Value.isScalar())
      continue;
    Result.Known.emplace_back(Test.Condition, !Test.Negated);
  }
  return Result;
}

void RowLoops::Slice::emit(unsigned Edge, RowFn Finish) {
  auto Scope = B.under(Outer.Current->of(Where).Guard);
  for (Value *V : Inputs) {
    if (isHeld(V))
      Edge = std::min(Edge, Loops.Held.at(V).edge());
    else if (const Widened &All = Outer.Values[V];
             Outer.Lanes[V][Dim] != 1 && !All.First && !All.AllButFirst &&
             !hasPlainForm(V))
      Tables[V] = tabulate(V, Edge);
  }

  // With nothing to compute, the loop would cost more than its body. SME2
  // computes several rows at once.
  bool Unrolls = Items.empty() || hasFeature(B.body().source(), "+sme2");
  auto [Rows, Known] = findBounds();
  for (unsigned First = 0; First < Whole[Dim]; First += Edge) {
    Value *Count = B.CreateBinaryIntrinsic(
        Intrinsic::umin, B.getInt64(Edge),
        B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Rows, B.getInt64(First)));
    createRowLoop(B, Count, Unrolls ? RowsPerIndex : 1, [&](Value *Offset) {
      Rewidener Row(Outer, Lanes);
      for (Value *V : Inputs) {
        Widened Input = inputRow(V, First, Offset);
        Input.IsInput = true;
        Row.values().define(V, std::move(Input));
      }
      for (auto [Condition, Holds] : Known)
        Row.values().define(Condition, {B.getInt1(Holds)});
      Row.widen(Items, Root.value_or(Mask()));
      Finish(First, Offset, Row.values());
    });
  }
}

void RowLoops::noteSource(Value *Result, pssa::Item &Source) {
  Sources[Result] = {
      .Item = &Source, .List = Outer.Current, .WritesBefore = Writes};
}

void RowLoops::fill(const Tiles &Place, Value *V, const Predicate *Where) {
  Slice Initial(*this, Place.shape(), Place.shape().rank() - 1, Where);
  Initial.addValue(V);
  Initial.emit(Place.edge(),
               [&](unsigned First, Value *Offset, ValueTable &Row) {
                 Place.writeRow(Outer.B, First, Offset, Row[V].Value);
               });
}

bool RowLoops::store(pssa::Operation &Store) {
  Shape Whole = Outer.Lanes[Store.Inst];
  if (Held.empty() || popcount(Whole.dims()) != 2)
    return false;
  unsigned Dim = transposes(*cast<StoreInst>(Store.Inst), Outer)
                     ? countr_zero(Whole.dims())
                     : Whole.rank() - 1;
  Slice Stored(*this, Whole, Dim, Store.Pred);
  Stored.stageLoads();
  Stored.addItem(Store.Inst, Store);
  if (!Stored.canRun() || !Stored.readsTiles())
    return false;
  Stored.emit(Whole[Dim], [](unsigned, Value *, ValueTable &) {});
  return true;
}

} // namespace lanewise::aarch64

#include "autovec/straight/Emit.h"

#include "autovec/straight/Loads.h"
#include "block/ir/Access.h"
#include "lower/lanes/Butterfly.h"
#include "support/Sort.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::autovec::straight {

using Kind = Node::Kind;
using lower::Recipe;

namespace {

class PackEmitter {
public:
  PackEmitter(const Packs &Chosen, const FlatCode &Code, const Places &Where,
              const Effects &Memory, const Prologue &Start,
              const Target &Machine, BasicBlock &Block)
      : Chosen(Chosen), Code(Code), Where(Where), B(&Block),
        Loads(B, Code, Where, Memory, Start, Machine) {
    auto Add = [&](const Tuple &Lanes) {
      if (Suppliers From = suppliersOf(Lanes);
          Lanes.size() > 1 && !From.empty())
        Siblings[From].push_back(&Lanes);
    };
    for (const Run &Next : Chosen.Runs) {
      Add(Next.Values);
      Add(Next.Conditions);
    }
    for (const Packs::Pack &Next : Chosen.All)
      for (const Terms &Operand : Next.In)
        Add(Operand.Lanes);
    for (const auto &Parts : make_second_range(Chosen.Totals))
      for (const Terms &Part : Parts)
        Add(Part.Lanes);
  }

  Value *scalarOf(const Node *Own);
  /// A scalar if it has one lane.
  Value *vectorOf(const Tuple &Lanes);
  void store(const Run &Own);

private:
  /// The packs that a tuple draws on, and the rows that it loads.
  using Suppliers = std::vector<std::pair<const Packs::Pack *, unsigned>>;

  Suppliers suppliersOf(const Tuple &Lanes) const;
  Recipe recipeOf(const Tuple &Lanes);
  void build(ArrayRef<const Tuple *> Together);
  Value *vectorOf(const Packs::Pack &Own);
  Value *compute(ArrayRef<const Node *> Lanes, ArrayRef<Terms> In);
  Value *lookUp(const Node &First, Value *Indices, Value *Mask);
  block::Access masked(Value *Address, Type *Element, Value *Mask);
  Value *loadIf(const Node &Load, Value *Address, Value *Condition);
  Value *combine(const Node &First, ArrayRef<Value *> Operands,
                 ArrayRef<ArrayRef<int64_t>> Times);
  Value *total(const Node &Own, ArrayRef<Terms> Parts);
  Constant *constantOf(Type *Element, ArrayRef<int64_t> Lanes);

  const Packs &Chosen;
  const FlatCode &Code;
  const Places &Where;
  IRBuilder<> B;
  Loader Loads;
  std::map<Suppliers, SmallVector<const Tuple *, 4>> Siblings;
  DenseMap<const Node *, Value *> Scalars;
  DenseMap<const Packs::Pack *, Value *> Packed;
  std::map<Tuple, Value *> Vectors;
};

PackEmitter::Suppliers PackEmitter::suppliersOf(const Tuple &Lanes) const {
  Suppliers From;
  for (const Node *Lane : Lanes) {
    if (!Lane)
      continue;
    if (Lane->Is == Kind::Load)
      From.emplace_back(nullptr, Where.Rows[Lane->Origin.first].Object);
    else if (Chosen.Homes.contains(Lane))
      From.emplace_back(Chosen.Homes.at(Lane).In, 0);
    else
      return {};
  }
  sort(From);
  From.erase(unique(From), From.end());
  return From;
}

Recipe PackEmitter::recipeOf(const Tuple &Lanes) {
  Recipe Refs(Lanes.size());
  for (auto [Lane, Ref] : zip_equal(Lanes, Refs))
    if (auto Home = Chosen.Homes.find(Lane); Home != Chosen.Homes.end())
      Ref = {.Source = vectorOf(*Home->second.In),
             .Lane = static_cast<int>(Home->second.Lane)};
    else if (Lane && Lane->Is != Kind::Load)
      Ref = {.Source = scalarOf(Lane)};
  Loads.locate(Lanes, Refs);

  // The constants among them are one vector.
  auto IsFixed = [](LaneRef Ref) {
    return Ref.Lane == LaneRef::Whole &&
           isa_and_present<ConstantData>(Ref.Source);
  };
  Constant *Any = PoisonValue::get(Lanes.front()->type());
  Constant *Fixed = ConstantVector::get(map_to_vector(Refs, [&](LaneRef Ref) {
    return IsFixed(Ref) ? cast<Constant>(Ref.Source) : Any;
  }));
  for (auto [Lane, Ref] : enumerate(Refs))
    if (IsFixed(Ref))
      Ref = {.Source = Fixed, .Lane = static_cast<int>(Lane)};
  return Refs;
}

/// The width of the pieces that \p Refs is put together from: that of its
/// sources if they are many, and else its own.
size_t pieceOf(const Recipe &Refs) {
  SmallPtrSet<const Value *, 8> Sources;
  size_t Widest = 0;
  for (auto [Source, Lane] : Refs)
    if (Source && Lane != LaneRef::Whole && Sources.insert(Source).second)
      Widest = std::max<size_t>(Widest, widthOf(Source));
  return Sources.size() > 2 ? std::min(Widest, Refs.size()) : Refs.size();
}

/// Tuples that draw on the same many vectors share their shuffles.
void PackEmitter::build(ArrayRef<const Tuple *> Together) {
  std::vector<Recipe> Pieces;
  for (const Tuple *Lanes : Together) {
    Recipe Refs = recipeOf(*Lanes);
    size_t Width = pieceOf(Refs);
    for (size_t First = 0; First < Refs.size(); First += Width)
      Pieces.push_back(ArrayRef(Refs).slice(First, Width));
  }
  Type *Element = Together.front()->front()->type();
  lower::shareShuffles(B, Pieces, Element);
  ArrayRef<Recipe> Rest = Pieces;
  for (const Tuple *Lanes : Together) {
    SmallVector<Value *, 4> Parts;
    for (size_t Done = 0; Done < Lanes->size(); Done += widthOf(Parts.back()))
      Parts.push_back(lower::assemble(B, Rest.consume_front(), Element));
    Vectors[*Lanes] = join(B, Parts);
  }
}

Value *PackEmitter::vectorOf(const Tuple &Lanes) {
  if (Lanes.size() == 1)
    return scalarOf(Lanes.front());
  if (auto Found = Vectors.find(Lanes); Found != Vectors.end())
    return Found->second;
  if (const Node *Same = splatOf(Lanes); Same && !Chosen.Homes.contains(Same)) {
    Value *Splat = B.CreateVectorSplat(Lanes.size(), scalarOf(Same));
    return Vectors[Lanes] = Splat;
  }
  SmallVector<const Tuple *> Together{&Lanes};
  Recipe Own = recipeOf(Lanes);
  auto Sources = [](const Recipe &Refs) {
    SmallSetVector<Value *, 8> All;
    for (LaneRef Ref : Refs)
      if (Ref.Source && Ref.Lane != LaneRef::Whole)
        All.insert(Ref.Source);
    return All.size();
  };
  if (auto Found = Siblings.find(suppliersOf(Lanes));
      Found != Siblings.end() && Sources(Own) > 2) {
    for (const Tuple *Other : Found->second)
      if (Other->size() == Lanes.size() && !Vectors.contains(*Other) &&
          Other->front()->type() == Lanes.front()->type() &&
          none_of(Together, [&](const Tuple *Has) { return *Has == *Other; }))
        Together.push_back(Other);
    // Neighbours in the sources are the halves of each stage.
    sortBy(Together, [&](const Tuple *Of) {
      return std::pair(Chosen.Homes.lookup(Of->front()).Lane,
                       Of->front()->Origin);
    });
  }
  build(Together);
  return Vectors.at(Lanes);
}

Constant *PackEmitter::constantOf(Type *Element, ArrayRef<int64_t> Lanes) {
  auto Each = map_to_vector(Lanes, [&](int64_t Figure) -> Constant * {
    return ConstantInt::get(Element, Figure, /*IsSigned=*/true,
                            /*ImplicitTrunc=*/true);
  });
  return Lanes.size() == 1 ? Each.front() : ConstantVector::get(Each);
}

/// Terms with the same factors, sign aside, are multiplied once.
Value *PackEmitter::combine(const Node &First, ArrayRef<Value *> Operands,
                            ArrayRef<ArrayRef<int64_t>> Times) {
  struct Product {
    SmallVector<int64_t, 8> Times;
    Value *Added = nullptr, *Subtracted = nullptr;
  };
  auto Include = [&](Value *&Total, Value *More) {
    Total = Total ? First.Operator.combine(B, Total, More) : More;
  };
  SmallVector<Product, 2> Products;
  for (auto [Operand, Own] : zip_equal(Operands, Times)) {
    bool Negated = Own.front() < 0;
    auto Positive = map_to_vector<8>(Own, [&](uint64_t Factor) -> int64_t {
      return Negated ? -Factor : Factor;
    });
    Product *Same = find_if(Products, [&](const Product &Other) {
      return Other.Times == Positive;
    });
    if (Same == Products.end())
      Same = &Products.emplace_back(Positive);
    Include(Negated ? Same->Subtracted : Same->Added, Operand);
  }
  Value *Added = nullptr;
  Value *Subtracted = nullptr;
  for (auto &[Factors, Plus, Minus] : Products) {
    Value *Term = Plus && Minus ? B.CreateSub(Plus, Minus)
                  : Plus        ? Plus
                                : Minus;
    if (Factors.front() != 1 || !all_equal(Factors))
      Term = B.CreateMul(Term, constantOf(First.type(), Factors));
    Include(Plus ? Added : Subtracted, Term);
  }
  if (!Subtracted)
    return Added;
  return Added ? B.CreateSub(Added, Subtracted) : B.CreateNeg(Subtracted);
}

/// A block has two lanes at least, so a scalar \p Mask gets an idle one.
block::Access PackEmitter::masked(Value *Address, Type *Element, Value *Mask) {
  if (!Mask->getType()->isVectorTy())
    Mask = B.CreateInsertElement(
        Constant::getNullValue(FixedVectorType::get(Mask->getType(), 2)), Mask,
        uint64_t{0});
  auto Result =
      block::Access::dense(B, Address, block::Shape(widthOf(Mask)), Element);
  Result.Alignment = Align(1);
  Result.Bits = Mask;
  Result.BitsAlong = 1;
  return Result;
}

Value *PackEmitter::loadIf(const Node &Load, Value *Address, Value *Condition) {
  return B.CreateExtractElement(
      masked(Address, Load.type(), Condition).create(B), uint64_t{0});
}

/// \p Mask may be null.
Value *PackEmitter::lookUp(const Node &First, Value *Indices, Value *Mask) {
  const Place &At = Where.Accesses[First.Access];
  auto [Factor, Signed, Scale] = At.Index.value();
  Value *Base = Loads.addressOf(B, At.Row, At.Offset);
  Indices = B.CreateIntCast(Indices, Indices->getType()->getWithNewBitWidth(64),
                            Signed);
  Align Alignment = commonAlignment(
      getLoadStoreAlignment(Code.Accesses[First.Access].Original), Scale);
  if (!Indices->getType()->isVectorTy()) {
    Value *Entry =
        B.CreateGEP(ArrayType::get(B.getInt8Ty(), Scale), Base, Indices);
    return Mask ? loadIf(First, Entry, Mask)
                : B.CreateAlignedLoad(First.type(), Entry, Alignment);
  }
  block::Indexed Place{
      .Base = Base, .Index = Indices, .Scale = static_cast<unsigned>(Scale)};
  const Sum &Start = Where.Rows[At.Row].Start;
  if (uint64_t Bytes = 0;
      isa<GlobalVariable, AllocaInst>(Start.Base) && Start.Terms.empty() &&
      std::cmp_equal(Scale, At.Size) && At.Offset % At.Size == 0 &&
      Start.Base->getPointerAlignment(Code.Block->getDataLayout()) >= Scale &&
      getObjectSize(Start.Base, Bytes, Code.Block->getDataLayout(), nullptr) &&
      Bytes / Scale <= block::MaxTableEntries) {
    Place.Table = Start.Base;
    Place.Entries = Bytes / Scale;
    Place.FirstEntry =
        ConstantInt::getSigned(B.getInt32Ty(), At.Offset / At.Size);
  }
  return block::Access{.Element = First.type(),
                       .Whole = block::Shape(widthOf(Indices)),
                       .Alignment = Alignment,
                       .Scattered = Place,
                       .Bits = Mask,
                       .BitsAlong = Mask ? 1U : 0U}
      .create(B);
}

/// \p Lanes may be one, and then it is scalar code.
Value *PackEmitter::compute(ArrayRef<const Node *> Lanes, ArrayRef<Terms> In) {
  const Node &First = *Lanes.front();
  const auto &Model = *cast<Instruction>(First.V);
  const auto *Call = dyn_cast<IntrinsicInst>(&Model);
  SmallVector<Value *, 4> Operands;
  for (auto [Index, Operand] : enumerate(In))
    Operands.push_back(First.Is == Kind::Operation && Call &&
                               isVectorIntrinsicWithScalarOpAtArg(
                                   Call->getIntrinsicID(), Index, nullptr)
                           ? scalarOf(Operand.Lanes.front())
                           : vectorOf(Operand.Lanes));
  B.SetCurrentDebugLocation(Model.getDebugLoc());
  if (First.Is == Kind::LookUp)
    return lookUp(First, Operands.front(),
                  In.size() > 1 ? Operands.back() : nullptr);
  if (First.Is == Kind::GuardedLoad)
    return Lanes.size() == 1
               ? loadIf(First,
                        Loads.addressOf(B, First.Origin.first,
                                        First.Origin.second),
                        Operands.front())
               : lower::assemble(B, Loads.guarded(Lanes, Operands.front()),
                                 First.type());
  if (First.Is == Kind::Combination) {
    Value *Result =
        combine(First, Operands, map_to_vector(In, [](const Terms &Own) {
                  return ArrayRef(Own.Times);
                }));
    Constant *Plus =
        constantOf(First.type(), map_to_vector(Lanes, [&](const Node *Lane) {
                     return (Lane ? Lane : &First)->Plus;
                   }));
    return Plus->isNullValue() ? Result : B.CreateAdd(Result, Plus);
  }
  Value *Result = repeatOn(
      B, Model, Operands,
      Lanes.size() == 1 ? First.type()
                        : FixedVectorType::get(First.type(), Lanes.size()));
  if (auto *New = dyn_cast<Instruction>(Result))
    for (const Node *Lane : Lanes)
      New->andIRFlags(Lane ? Lane->V : First.V);
  return Result;
}

Value *PackEmitter::vectorOf(const Packs::Pack &Own) {
  if (Value *Known = Packed.lookup(&Own))
    return Known;
  Value *Result = compute(Own.Lanes, Own.In);
  return Packed[&Own] = Result;
}

/// Parts of one width and factor are combined, and then reduced once.
Value *PackEmitter::total(const Node &Own, ArrayRef<Terms> Parts) {
  MapVector<std::pair<size_t, int64_t>, Value *,
            std::map<std::pair<size_t, int64_t>, unsigned>>
      Sums;
  SmallVector<Value *> Operands;
  SmallVector<int64_t> Times;
  for (const auto &[Lanes, Factors] : Parts) {
    Value *Part = vectorOf(Lanes);
    B.SetCurrentDebugLocation(cast<Instruction>(Own.V)->getDebugLoc());
    if (Lanes.size() == 1) {
      Operands.push_back(Part);
      Times.push_back(Factors.front());
      continue;
    }
    if (!all_equal(Factors))
      Part = B.CreateMul(Part, constantOf(Own.type(), Factors));
    if (!Lanes.back())
      Part = B.CreateSelect(
          ConstantVector::get(map_to_vector(
              Lanes,
              [&](const Node *Lane) -> Constant * { return B.getInt1(Lane); })),
          Part,
          B.CreateVectorSplat(Lanes.size(), Own.Operator.neutral(Own.type())));
    Value *&Sum =
        Sums[{Lanes.size(), all_equal(Factors) ? Factors.front() : 1}];
    Sum = Sum ? Own.Operator.combine(B, Sum, Part) : Part;
  }
  for (auto [Key, Sum] : Sums) {
    Operands.push_back(block::Op{.Is = block::Opcode::Reduce,
                                 .Whole = block::Shape(Key.first),
                                 .Along = 1,
                                 .Function = Own.Operator.name()}
                           .create(B, Own.type(), Sum));
    Times.push_back(Key.second);
  }
  Value *Result =
      combine(Own, Operands,
              map_to_vector(Times, [](int64_t &One) { return ArrayRef(One); }));
  return Own.Plus == 0 ? Result
                       : B.CreateAdd(Result, constantOf(Own.type(), Own.Plus));
}

Value *PackEmitter::scalarOf(const Node *Own) {
  if (Own->isLeaf())
    return Own->Is == Kind::Load ? Loads.scalar(*Own) : Own->V;
  if (Value *Known = Scalars.lookup(Own))
    return Known;
  Value *Result = nullptr;
  if (auto Home = Chosen.Homes.find(Own); Home != Chosen.Homes.end()) {
    Result =
        B.CreateExtractElement(vectorOf(*Home->second.In), Home->second.Lane);
  } else if (const auto *Parts = Chosen.Totals.find(Own);
             Parts != Chosen.Totals.end()) {
    Result = total(*Own, Parts->second);
  } else {
    SmallVector<Terms, 2> In;
    for (auto [Index, Operand] : enumerate(Own->In))
      In.push_back({.Lanes = {Operand},
                    .Times = {Own->Times.empty() ? 1 : Own->Times[Index]}});
    Result = compute(Own, In);
  }
  return Scalars[Own] = Result;
}

void PackEmitter::store(const Run &Own) {
  Value *Stored = vectorOf(Own.Values);
  Value *Mask = Own.Conditions.empty() ? nullptr : vectorOf(Own.Conditions);
  unsigned First = Own.Stores.front().Access;
  const Instruction *Original = Code.Accesses[First].Original;
  B.SetCurrentDebugLocation(Original->getDebugLoc());
  Value *Address = Loads.addressOf(B, Where.Accesses[First].Row,
                                   Where.Accesses[First].Offset);
  Align Alignment = Code.Accesses[First].Condition == B.getTrue()
                        ? getLoadStoreAlignment(Original)
                        : Align(1);
  Instruction *New = nullptr;
  if (!Mask) {
    New = B.CreateAlignedStore(Stored, Address, Alignment);
  } else {
    block::Access Masked = masked(Address, Own.Values.front()->type(), Mask);
    Masked.Stored =
        Own.Values.size() == 1 ? B.CreateVectorSplat(2, Stored) : Stored;
    New = Masked.create(B);
  }
  Loads.noteStore(Own.Time, *New);
}

} // namespace

SmallVector<Value *> emitPacks(const Packs &Chosen, const Graph &Values,
                               const FlatCode &Code, const Places &Where,
                               const Effects &Memory, const Prologue &Start,
                               const Target &Machine, BasicBlock &Block) {
  PackEmitter Emitter(Chosen, Code, Where, Memory, Start, Machine, Block);
  auto Results = [&] {
    return map_to_vector(make_second_range(Code.Results), [&](Value *Last) {
      return Emitter.scalarOf(Values[Last]);
    });
  };
  // A load with operands cannot be moved up past a store later on.
  if (!Memory.Guarded.empty() || any_of(Where.Accesses, [](const Place &At) {
        return At.Index.has_value();
      })) {
    for (const Run &Next : Chosen.Runs)
      for (const Tuple &Lanes : {Next.Values, Next.Conditions})
        if (!Lanes.empty())
          Emitter.vectorOf(Lanes);
    Results();
  }
  for (const Run &Next : Chosen.Runs)
    Emitter.store(Next);
  return Results();
}

} // namespace lanewise::autovec::straight

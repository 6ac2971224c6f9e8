#include "lower/Emitter.h"

#include "lower/lanes/Butterfly.h"
#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <map>

using namespace llvm;

namespace lanewise::lower {

namespace {

/// The shuffle of \p First, and of \p Second if there is one, that gives those
/// of \p Lanes that come from them.
Value *shuffleFrom(IRBuilderBase &B, ArrayRef<LaneRef> Lanes, Value *First,
                   Value *Second) {
  int Width = static_cast<int>(widthOf(First));
  SmallVector<int, 16> Mask(Lanes.size(), PoisonMaskElem);
  for (auto [Ref, Index] : zip(Lanes, Mask))
    if (Ref.Source == First)
      Index = Ref.Lane;
    else if (Second && Ref.Source == Second)
      Index = Width + Ref.Lane;
  if (!Second && ShuffleVectorInst::isIdentityMask(Mask, Width))
    return First;
  return B.CreateShuffleVector(
      First, Second ? Second : PoisonValue::get(First->getType()), Mask);
}

/// Those of \p Lanes that come from \p Vectors, by a balanced tree of shuffles.
Value *mergeVectors(IRBuilderBase &B, ArrayRef<LaneRef> Lanes,
                    ArrayRef<Value *> Vectors) {
  if (Vectors.size() == 1)
    return shuffleFrom(B, Lanes, Vectors[0], nullptr);
  if (Vectors.size() == 2 && Vectors[0]->getType() == Vectors[1]->getType())
    return shuffleFrom(B, Lanes, Vectors[0], Vectors[1]);

  ArrayRef<Value *> Low = Vectors.take_front(PowerOf2Ceil(Vectors.size()) / 2);
  ArrayRef<Value *> High = Vectors.drop_front(Low.size());
  SmallVector<int, 16> Blend(Lanes.size(), PoisonMaskElem);
  for (auto [Lane, Ref] : enumerate(Lanes))
    if (is_contained(Low, Ref.Source))
      Blend[Lane] = static_cast<int>(Lane);
    else if (is_contained(High, Ref.Source))
      Blend[Lane] = static_cast<int>(Lanes.size() + Lane);
  Value *FromLow = mergeVectors(B, Lanes, Low);
  return B.CreateShuffleVector(FromLow, mergeVectors(B, Lanes, High), Blend);
}

/// A vector that is \p Wanted already, behind any shuffles that moved it.
Value *findWhole(ArrayRef<LaneRef> Wanted) {
  SmallVector<LaneRef, 16> Lanes(Wanted);
  while (true) {
    const auto *First = find_if(Lanes, [](LaneRef Ref) { return Ref.Source; });
    if (First == Lanes.end() || First->Lane == LaneRef::Whole)
      return nullptr;
    Value *Source = First->Source;
    bool InPlace = widthOf(Source) == Lanes.size();
    for (auto [Lane, Ref] : enumerate(Lanes)) {
      if (Ref.Source && Ref.Source != Source)
        return nullptr;
      InPlace &= !Ref.Source || std::cmp_equal(Ref.Lane, Lane);
    }
    auto *Shuffle = dyn_cast<ShuffleVectorInst>(Source);
    if (InPlace || !Shuffle)
      return InPlace ? Source : nullptr;
    int Width = static_cast<int>(widthOf(Shuffle->getOperand(0)));
    for (LaneRef &Ref : Lanes) {
      int From = Ref.Source ? Shuffle->getMaskValue(Ref.Lane) : PoisonMaskElem;
      Ref = From == PoisonMaskElem
                ? LaneRef()
                : LaneRef{.Source = Shuffle->getOperand(From / Width),
                          .Lane = From % Width};
    }
  }
}

} // namespace

LaneRef laneAt(const Grid &Value, const Coord &At) {
  auto [Register, Lane] = Value.Lanes.locate(At);
  if (Value.Lanes.width() == 1)
    return {.Source = Value.Registers[Register]};
  return {.Source = Value.Registers[Register], .Lane = static_cast<int>(Lane)};
}

Constant *realLanes(LLVMContext &Context, const Layout &Lanes,
                    unsigned Register) {
  SmallVector<Constant *, 16> Real;
  for (const std::optional<Coord> &At : Lanes.lanes(Register))
    Real.push_back(ConstantInt::getBool(Context, At.has_value()));
  return ConstantVector::get(Real);
}

Emitter::Emitter(Instruction &Before, const Target &Machine, unsigned Width)
    : IRBuilder(Before.getContext(), TargetFolder(Before.getDataLayout())),
      Machine(Machine), Width(Width) {
  SetInsertPoint(&Before);
}

AllocaInst *Emitter::createSlot(Type *Ty) {
  return new AllocaInst(Ty, dataLayout().getAllocaAddrSpace(), nullptr,
                        dataLayout().getABITypeAlign(Ty), "",
                        function().front().begin());
}

void Emitter::when(Value *Condition, MutableArrayRef<Value *> Results,
                   function_ref<void()> Emit) {
  if (!Condition || Condition == getTrue()) {
    Emit();
    return;
  }
  Instruction *Next = &*GetInsertPoint();
  BasicBlock *Before = BB;
  Instruction *End = SplitBlockAndInsertIfThen(Condition, Next, false);
  SetInsertPoint(End);
  Emit();
  SetInsertPoint(Next);
  for (Value *&Result : Results) {
    if (!Result)
      continue;
    PHINode *Merged = CreatePHI(Result->getType(), 2);
    Merged->addIncoming(PoisonValue::get(Result->getType()), Before);
    Merged->addIncoming(std::exchange(Result, Merged), End->getParent());
  }
}

Instruction *Emitter::createCountedLoop(uint64_t Count,
                                        function_ref<void(Value *)> EmitBody) {
  Instruction *Next = &*GetInsertPoint();
  auto [Step, Index] =
      SplitBlockAndInsertSimpleForLoop(getInt64(Count), Next->getIterator());
  SetInsertPoint(Step->getParent(), Step->getIterator());
  SetCurrentDebugLocation(Next->getDebugLoc());
  EmitBody(Index);
  SetInsertPoint(Next);
  return Step->getParent()->getTerminator();
}

Layout Emitter::layoutOf(const Shape &Whole, Type *Element) const {
  return {Whole, VectorType::isValidElementType(Element) ? Width : 1};
}

Type *Emitter::registerType(const Layout &Lanes, Type *Element) {
  return Lanes.width() == 1 ? Element
                            : FixedVectorType::get(Element, Lanes.width());
}

Value *assemble(IRBuilderBase &B, ArrayRef<LaneRef> Lanes, Type *Element) {
  if (Lanes.size() == 1) {
    auto [Source, Lane] = Lanes.front();
    return Lane == LaneRef::Whole ? Source
                                  : B.CreateExtractElement(Source, Lane);
  }

  if (Value *Whole = findWhole(Lanes))
    return Whole;

  SmallSetVector<Value *, 4> Vectors;
  SmallSetVector<Value *, 4> Scalars;
  for (auto [Source, Lane] : Lanes)
    if (Source)
      (Lane == LaneRef::Whole ? Scalars : Vectors).insert(Source);
  Value *Result =
      Vectors.empty()
          ? PoisonValue::get(FixedVectorType::get(Element, Lanes.size()))
          : mergeVectors(B, Lanes, Vectors.getArrayRef());

  if (Scalars.size() == 1) {
    Value *Splat = B.CreateVectorSplat(Lanes.size(), Scalars[0]);
    if (Vectors.empty())
      return Splat;
    SmallVector<int, 16> Blend;
    for (auto [Lane, Ref] : enumerate(Lanes))
      Blend.push_back(static_cast<int>(
          Ref.Source == Scalars[0] ? Lanes.size() + Lane : Lane));
    return B.CreateShuffleVector(Result, Splat, Blend);
  }
  for (auto [Lane, Ref] : enumerate(Lanes))
    if (Ref.Source && Ref.Lane == LaneRef::Whole)
      Result = B.CreateInsertElement(Result, Ref.Source, Lane);
  return Result;
}

Grid Emitter::rearrange(const Layout &Lanes, Type *Element,
                        function_ref<LaneRef(const Coord &)> Pick) {
  std::vector<Recipe> Distinct;
  std::map<Recipe, size_t> Numbers;
  SmallVector<size_t> Chosen;
  for (unsigned Register : seq(Lanes.registers())) {
    Recipe Refs;
    for (const std::optional<Coord> &At : Lanes.lanes(Register))
      Refs.push_back(At ? Pick(*At) : LaneRef());
    auto [Known, IsNew] = Numbers.try_emplace(Refs, Distinct.size());
    if (IsNew)
      Distinct.push_back(std::move(Refs));
    Chosen.push_back(Known->second);
  }
  shareShuffles(*this, Distinct, Element);
  auto Built = map_to_vector(
      Distinct, [&](const Recipe &Refs) { return assemble(Refs, Element); });
  Grid Result(Lanes, Element);
  for (size_t Number : Chosen)
    Result.Registers.push_back(Built[Number]);
  return Result;
}

Grid Emitter::transpose(const Grid &Value, unsigned First, unsigned Second) {
  Shape Whole = Value.shape();
  std::swap(Whole[First], Whole[Second]);
  return rearrange(layoutOf(Whole, Value.Element), Value.Element,
                   [&](Coord At) {
                     std::swap(At[First], At[Second]);
                     return laneAt(Value, At);
                   });
}

Grid Emitter::spread(const Grid &Value, const Layout &Lanes) {
  if (Value.Lanes == Lanes)
    return Value;
  if (Value.isScalar() && Lanes.width() > 1) {
    Grid Result(Lanes, Value.Element);
    Result.Registers.assign(Lanes.registers(),
                            CreateVectorSplat(Lanes.width(), Value.scalar()));
    return Result;
  }
  bool OneLanePerRegister = (Value.shape().dims() & Lanes.tile().dims()) == 0;
  if (OneLanePerRegister && !Value.Scalars.empty())
    return rearrange(Lanes, Value.Element, [&](const Coord &At) {
      return LaneRef{.Source = Value.Scalars[Value.shape().flatIndex(At)]};
    });
  return rearrange(Lanes, Value.Element,
                   [&](const Coord &At) { return laneAt(Value, At); });
}

Grid Emitter::reshape(const Grid &Value, const Layout &Lanes) {
  if (Value.Lanes == Lanes)
    return Value;
  Grid Result = rearrange(Lanes, Value.Element, [&](const Coord &At) {
    return laneAt(Value, Value.shape().coordOf(Lanes.shape().flatIndex(At)));
  });
  Result.Scalars = Value.Scalars;
  return Result;
}

Grid Emitter::map(ArrayRef<Grid> Operands, Type *Element, RegisterFn Apply) {
  Shape Whole;
  bool InVectors = VectorType::isValidElementType(Element);
  for (const Grid &Operand : Operands) {
    Whole = Whole | Operand.shape();
    InVectors &= VectorType::isValidElementType(Operand.Element);
  }
  Grid Result(Layout(Whole, InVectors ? Width : 1), Element);
  auto Spread = map_to_vector<3>(Operands, [&](const Grid &Operand) {
    return spread(Operand, Result.Lanes);
  });
  for (unsigned Register : seq(Result.Lanes.registers()))
    Result.Registers.push_back(Apply(map_to_vector<3>(
        Spread, [&](const Grid &In) { return In.Registers[Register]; })));
  return broadcast(Result, Whole);
}

Grid Emitter::branch(Value *Condition, function_ref<Grid()> Then,
                     function_ref<Grid()> Else, MDNode *Weights) {
  if (auto *Known = dyn_cast<ConstantInt>(Condition))
    return Known->isOne() ? Then() : Else();
  Instruction *Next = &*GetInsertPoint();
  std::array<Instruction *, 2> Ends{};
  SplitBlockAndInsertIfThenElse(Condition, Next, Ends.data(), &Ends[1],
                                Weights);
  std::array<Grid, 2> Results;
  for (auto [End, Arm, Result] : zip(Ends, std::array{Then, Else}, Results)) {
    SetInsertPoint(End);
    Result = Arm();
  }
  SetInsertPoint(Next);
  Grid Merged(Results[0].Lanes, Results[0].Element);
  for (auto [First, Second] :
       zip_equal(Results[0].Registers, Results[1].Registers)) {
    PHINode *Phi = CreatePHI(First->getType(), 2);
    Phi->addIncoming(First, Ends[0]->getParent());
    Phi->addIncoming(Second, Ends[1]->getParent());
    Merged.Registers.push_back(Phi);
  }
  return Merged;
}

Grid Emitter::binary(Instruction::BinaryOps Opcode, const Grid &Left,
                     const Grid &Right) {
  return map({Left, Right}, Left.Element, [&](ArrayRef<Value *> In) {
    return CreateBinOp(Opcode, In[0], In[1]);
  });
}

Grid Emitter::cast(Instruction::CastOps Opcode, const Grid &Value, Type *To) {
  return map(Value, To, [&](ArrayRef<llvm::Value *> In) {
    return CreateCast(Opcode, In[0], In[0]->getType()->getWithNewType(To));
  });
}

Grid Emitter::freeze(const Grid &Value) {
  return map(Value, Value.Element,
             [&](ArrayRef<llvm::Value *> In) { return CreateFreeze(In[0]); });
}

Grid Emitter::fillPadding(Grid Value, Constant *Filler) {
  for (auto [Index, Register] : enumerate(Value.Registers))
    if (Value.Lanes.isPadded(Index))
      Register = CreateSelect(realLanes(Context, Value.Lanes, Index), Register,
                              CreateVectorSplat(Value.Lanes.width(), Filler));
  return Value;
}

} // namespace lanewise::lower

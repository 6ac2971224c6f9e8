#include "simd/Block.h"

#include "simd/Butterfly.h"
#include "simd/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <map>

using namespace llvm;

namespace lanewise::simd {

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

} // namespace

LaneRef laneAt(const Block &Value, const Coord &At) {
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

Block Emitter::rearrange(const Layout &Lanes, Type *Element,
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
  Block Result(Lanes, Element);
  for (size_t Number : Chosen)
    Result.Registers.push_back(Built[Number]);
  return Result;
}

Block Emitter::transpose(const Block &Value, unsigned First, unsigned Second) {
  Shape Whole = Value.shape();
  std::swap(Whole[First], Whole[Second]);
  return rearrange(layoutOf(Whole, Value.Element), Value.Element,
                   [&](Coord At) {
                     std::swap(At[First], At[Second]);
                     return laneAt(Value, At);
                   });
}

Block Emitter::spread(const Block &Value, const Layout &Lanes) {
  if (Value.Lanes == Lanes)
    return Value;
  bool OneLanePerRegister = (Value.shape().dims() & Lanes.tile().dims()) == 0;
  if (OneLanePerRegister && !Value.Scalars.empty())
    return rearrange(Lanes, Value.Element, [&](const Coord &At) {
      return LaneRef{.Source = Value.Scalars[Value.shape().flatIndex(At)]};
    });
  return rearrange(Lanes, Value.Element,
                   [&](const Coord &At) { return laneAt(Value, At); });
}

Block Emitter::reshape(const Block &Value, const Shape &Whole) {
  return rearrange(
      layoutOf(Whole, Value.Element), Value.Element, [&](const Coord &At) {
        return laneAt(Value, Value.shape().coordOf(Whole.flatIndex(At)));
      });
}

Block Emitter::map(ArrayRef<Block> Operands, Type *Element, RegisterFn Apply) {
  Shape Whole;
  bool InVectors = VectorType::isValidElementType(Element);
  for (const Block &Operand : Operands) {
    Whole = Whole | Operand.shape();
    InVectors &= VectorType::isValidElementType(Operand.Element);
  }
  Block Result(Layout(Whole, InVectors ? Width : 1), Element);
  auto Spread = map_to_vector<3>(Operands, [&](const Block &Operand) {
    return spread(Operand, Result.Lanes);
  });
  for (unsigned Register : seq(Result.Lanes.registers()))
    Result.Registers.push_back(Apply(map_to_vector<3>(
        Spread, [&](const Block &In) { return In.Registers[Register]; })));
  return broadcast(Result, Whole);
}

Block Emitter::branch(Value *Condition, function_ref<Block()> Then,
                      function_ref<Block()> Else) {
  if (auto *Known = dyn_cast<ConstantInt>(Condition))
    return Known->isOne() ? Then() : Else();
  std::array Gates{where(Condition), where(Condition, /*Negated=*/true)};
  std::array<Block, 2> Results;
  for (auto [Gate, Arm, Result] : zip(Gates, std::array{Then, Else}, Results)) {
    auto Scope = under(Gate);
    Result = Arm();
  }
  if (Results[0].isScalar() || Results[1].isScalar())
    return Results[0];
  return map(Results, Results[0].Element,
             [&](ArrayRef<Value *> In) { return createGatedPhi(Gates, In); });
}

Block Emitter::select(const Block &Condition, const Block &Then,
                      const Block &Else) {
  return map({Condition, Then, Else}, Then.Element, [&](ArrayRef<Value *> In) {
    return CreateSelect(In[0], In[1], In[2]);
  });
}

Block Emitter::binary(Instruction::BinaryOps Opcode, const Block &Left,
                      const Block &Right) {
  return map({Left, Right}, Left.Element, [&](ArrayRef<Value *> In) {
    return CreateBinOp(Opcode, In[0], In[1]);
  });
}

Block Emitter::cast(Instruction::CastOps Opcode, const Block &Value, Type *To) {
  return map(Value, To, [&](ArrayRef<llvm::Value *> In) {
    return CreateCast(Opcode, In[0], In[0]->getType()->getWithNewType(To));
  });
}

Block Emitter::freeze(const Block &Value) {
  return map(Value, Value.Element,
             [&](ArrayRef<llvm::Value *> In) { return CreateFreeze(In[0]); });
}

Block Emitter::logicalAnd(const Block &Left, const Block &Right) {
  if (Left.isScalar() && Left.scalar() == getTrue())
    return Right;
  return select(Left, Right, getFalse());
}

Block Emitter::logicalOr(const Block &Left, const Block &Right) {
  if (Left.isScalar() && Left.scalar() == getFalse())
    return Right;
  return select(Left, getTrue(), Right);
}

Block Emitter::fillPadding(Block Value, Constant *Filler) {
  for (auto [Index, Register] : enumerate(Value.Registers))
    if (Value.Lanes.isPadded(Index))
      Register = CreateSelect(realLanes(Context, Value.Lanes, Index), Register,
                              CreateVectorSplat(Value.Lanes.width(), Filler));
  return Value;
}

} // namespace lanewise::simd

#include "block/build/Builder.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::block {

static bool hasVector(const Shape &Whole, Type *Element) {
  return !Whole.isScalar() && VectorType::isValidElementType(Element);
}

Block::Block(const Shape &Whole, Value *Lanes)
    : Element(Whole.isScalar() ? Lanes->getType()
                               : Lanes->getType()->getScalarType()),
      Parts{Lanes}, Whole(Whole) {
  assert(Lanes->getType() == typeOf(Whole, Element));
}

LaneRef Block::at(const Coord &At) const {
  unsigned Flat = Whole.flatIndex(At);
  if (!hasVector(Whole, Element))
    return {.Source = Parts[Flat]};
  return {.Source = value(), .Lane = static_cast<int>(Flat)};
}

Value *Builder::extract(LaneRef Lane) {
  return Lane.Lane == LaneRef::Whole
             ? Lane.Source
             : CreateExtractElement(Lane.Source, Lane.Lane);
}

SmallVector<Value *> Builder::scalarsOf(const Block &Value) {
  return map_to_vector(seq(Value.shape().size()), [&](unsigned Lane) {
    return extract(Value.at(Value.shape().coordOf(Lane)));
  });
}

Block Builder::rearrange(const Shape &Whole, Type *Element,
                         function_ref<LaneRef(const Coord &)> Pick) {
  auto Lanes = map_to_vector(seq(Whole.size()), [&](unsigned Lane) {
    return Pick(Whole.coordOf(Lane));
  });
  if (hasVector(Whole, Element))
    return {Whole, shuffleLanes(*this, Lanes, Element)};
  Block Result(Whole, Element);
  for (LaneRef Lane : Lanes)
    Result.Parts.push_back(Lane.Source ? extract(Lane)
                                       : PoisonValue::get(Element));
  return Result;
}

Block Builder::broadcast(const Block &Value, const Shape &Whole) {
  const Shape &Own = Value.shape();
  if (Own == Whole)
    return Value;
  if (hasVector(Whole, Value.Element) && Value.isScalar())
    return {Whole, CreateVectorSplat(Whole.size(), Value.scalar())};
  if (!hasVector(Whole, Value.Element) || Own != Whole.only(Own.dims()) ||
      isa<Constant>(Value.value()))
    return rearrange(Whole, Value.Element,
                     [&](const Coord &At) { return Value.at(At); });
  Op Repeat{.Is = Opcode::Broadcast,
            .Whole = Whole,
            .Along = Whole.dims() & ~Own.dims()};
  return {Whole,
          Repeat.create(*this, typeOf(Whole, Value.Element), Value.value())};
}

Block Builder::reshape(const Block &Value, const Shape &Whole) {
  Block Result(Whole, Value.Element);
  Result.Parts = Value.Parts;
  return Result;
}

Block Builder::map(ArrayRef<Block> Operands, Type *Element, PartFn Apply) {
  Shape Whole;
  bool InVectors = VectorType::isValidElementType(Element);
  for (const Block &Operand : Operands) {
    Whole = Whole | Operand.shape();
    InVectors &= VectorType::isValidElementType(Operand.Element);
  }
  if (InVectors)
    return {Whole, Apply(map_to_vector<3>(Operands, [&](const Block &Operand) {
              return broadcast(Operand, Whole).value();
            }))};
  return rearrange(Whole, Element, [&](const Coord &At) {
    return LaneRef{.Source =
                       Apply(map_to_vector<3>(Operands, [&](const Block &In) {
                         return extract(In.at(At));
                       }))};
  });
}

Block Builder::branch(Value *Condition, function_ref<Block()> Then,
                      function_ref<Block()> Else) {
  if (auto *Known = dyn_cast<ConstantInt>(Condition))
    return Known->isOne() ? Then() : Else();
  std::array Gates{where(Condition), where(Condition, /*Negated=*/true)};
  std::array<Block, 2> Results;
  for (auto [Gate, Arm, Result] : zip(Gates, std::array{Then, Else}, Results)) {
    auto Scope = under(Gate);
    Result = Arm();
  }
  return map(Results, Results[0].Element,
             [&](ArrayRef<Value *> In) { return createGatedPhi(Gates, In); });
}

Block Builder::select(const Block &Condition, const Block &Then,
                      const Block &Else) {
  return map({Condition, Then, Else}, Then.Element, [&](ArrayRef<Value *> In) {
    return CreateSelect(In[0], In[1], In[2]);
  });
}

Block Builder::binary(Instruction::BinaryOps Opcode, const Block &Left,
                      const Block &Right) {
  return map({Left, Right}, Left.Element, [&](ArrayRef<Value *> In) {
    return CreateBinOp(Opcode, In[0], In[1]);
  });
}

Block Builder::cast(Instruction::CastOps Opcode, const Block &Value, Type *To) {
  return map(Value, To, [&](ArrayRef<llvm::Value *> In) {
    return CreateCast(Opcode, In[0], In[0]->getType()->getWithNewType(To));
  });
}

Block Builder::freeze(const Block &Value) {
  return map(Value, Value.Element,
             [&](ArrayRef<llvm::Value *> In) { return CreateFreeze(In[0]); });
}

Block Builder::logicalAnd(const Block &Left, const Block &Right) {
  if (Left.isScalar() && Left.scalar() == getTrue())
    return Right;
  return select(Left, Right, getFalse());
}

Block Builder::logicalOr(const Block &Left, const Block &Right) {
  if (Left.isScalar() && Left.scalar() == getFalse())
    return Right;
  return select(Left, getTrue(), Right);
}

} // namespace lanewise::block

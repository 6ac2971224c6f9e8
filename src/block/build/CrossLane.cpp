#include "block/build/CrossLane.h"

using namespace llvm;

namespace lanewise::block {

static Block combine(Builder &B, Opcode Is, const Block &Value, DimSet Dims,
                     Combiner By, bool Loose = false) {
  const Shape &Whole = Value.shape();
  Dims &= Whole.dims();
  if (Dims == 0)
    return Value;
  Shape Result = Is == Opcode::Reduce ? Whole.without(Dims) : Whole;
  // LLVM folds its own.
  if (Result.isScalar() && isa<Constant>(Value.value()) &&
      Value.Element->isIntegerTy())
    return B.CreateUnaryIntrinsic(By.Reduction, Value.value());
  CallInst *Call = Op{.Is = Is,
                      .Whole = Whole,
                      .Along = Dims,
                      .Loose = Loose,
                      .Function = By.name()}
                       .create(B, typeOf(Result, Value.Element), Value.value());
  if (isa<FPMathOperator>(Call))
    Call->setFastMathFlags(By.Flags);
  return {Result, Call};
}

/// An operation whose result is like \p Value.
static Block move(Builder &B, Opcode Is, const Block &Value, llvm::Value *How) {
  return {Value.shape(),
          Op{.Is = Is, .Whole = Value.shape()}.create(
              B, Value.value()->getType(), {Value.value(), How})};
}

Block reduce(Builder &B, const Block &Value, DimSet Dims, Combiner By,
             bool Loose) {
  return combine(B, Opcode::Reduce, Value, Dims, By, Loose);
}

Block scan(Builder &B, const Block &Value, DimSet Dims, Combiner By) {
  return combine(B, Opcode::Scan, Value, Dims, By);
}

Block permute(Builder &B, const Block &Value, const Block &Indices) {
  return Value.isScalar() ? Value
                          : move(B, Opcode::Permute, Value, Indices.value());
}

Block rotate(Builder &B, const Block &Value, llvm::Value *Amount) {
  return Value.isScalar() ? Value : move(B, Opcode::Rotate, Value, Amount);
}

Block compress(Builder &B, const Block &Value, const Block &Chosen) {
  return Value.isScalar()
             ? B.select(Chosen, Value, Constant::getNullValue(Value.Element))
             : move(B, Opcode::Compress, Value, Chosen.value());
}

Block expand(Builder &B, const Block &Value, const Block &Chosen) {
  return Value.isScalar() ? compress(B, Value, Chosen)
                          : move(B, Opcode::Expand, Value, Chosen.value());
}

Block shift(Builder &B, const Block &Value, unsigned Distance,
            llvm::Value *Filler) {
  const Shape &Whole = Value.shape();
  return B.rearrange(Whole, Value.Element, [&](const Coord &At) {
    unsigned Index = Whole.flatIndex(At);
    return Index < Distance ? LaneRef{.Source = Filler}
                            : Value.at(Whole.coordOf(Index - Distance));
  });
}

Block fillForward(Builder &B, Block Value, Block Chosen,
                  llvm::Value *Otherwise) {
  for (unsigned Distance = 1; Distance < Value.shape().size(); Distance *= 2) {
    Value =
        B.select(Chosen, Value,
                 shift(B, Value, Distance, PoisonValue::get(Value.Element)));
    Chosen = B.binary(Instruction::Or, Chosen,
                      shift(B, Chosen, Distance, B.getFalse()));
  }
  return B.select(Chosen, Value, Otherwise);
}

Block pickFirst(Builder &B, const Block &Value, const Mask &Chosen, DimSet Dims,
                const Shape &Result) {
  if ((Value.shape().dims() & Dims) == 0)
    return Value;
  Shape Whole = Value.shape() | Result |
                Chosen.shape().only(Dims & ~Value.shape().dims());
  Shape Along = Whole.only(Dims);
  Block Index =
      toBlock(B, Affine::dense(B.getInt64(0), Along, B.getInt64(1), B), Along,
              B.getInt32Ty());
  Combiner Lowest{.Reduction = Intrinsic::vector_reduce_umin};
  Block First = reduce(
      B,
      Chosen.blend(B, B.broadcast(Index, Whole), Lowest.neutral(Index.Element)),
      Dims, Lowest);

  IntegerType *Bits =
      B.getIntNTy(B.dataLayout().getTypeSizeInBits(Value.Element));
  auto Convert = [&](llvm::Value *Register, Type *To) {
    return B.CreateBitOrPointerCast(Register,
                                    Register->getType()->getWithNewType(To));
  };
  Block Alone =
      B.map({Index, First, Value}, Bits, [&](ArrayRef<llvm::Value *> In) {
        llvm::Value *Raw = Convert(In[2], Bits);
        return B.CreateSelect(B.CreateICmpEQ(In[0], In[1]), Raw,
                              Constant::getNullValue(Raw->getType()));
      });
  return B.map(
      reduce(B, Alone, Dims, {.Reduction = Intrinsic::vector_reduce_or}),
      Value.Element, [&](ArrayRef<llvm::Value *> In) {
        return Convert(In[0], Value.Element);
      });
}

Block toBlock(Builder &B, const Affine &Form, const Shape &Whole,
              Type *Element) {
  Value *First = B.CreateTrunc(Form.Bases.front(), Element);
  Value *Steps = stepsOf(B, Form, Whole);
  if (!Steps)
    return B.broadcast(First, Whole);
  if (Element->isPointerTy())
    return {Whole, B.CreatePtrAdd(First, Steps)};
  return {Whole, plus(B, B.CreateVectorSplat(Whole.size(), First),
                      B.CreateTrunc(Steps, typeOf(Whole, Element)))};
}

} // namespace lanewise::block

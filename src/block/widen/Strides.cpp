#include "block/widen/Strides.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

/// With more rows than this, a gather is less code.
constexpr unsigned MaxRows = 256;

Affine sum(Builder &B, const Affine &Left, const Affine &Right) {
  Affine Result;
  Result.Rows = Left.Rows | Right.Rows;
  for (unsigned Row : seq(Result.Rows.size())) {
    Coord At = Result.Rows.coordOf(Row);
    Result.Bases.push_back(plus(B, Left.Bases[Left.Rows.flatIndex(At)],
                                Right.Bases[Right.Rows.flatIndex(At)]));
  }
  for (unsigned Dim : seq(MaxRank))
    Result.Strides[Dim] = plus(B, Left.Strides[Dim], Right.Strides[Dim]);
  Result.Guard = Left.Guard ? Left.Guard : Right.Guard;
  if (Left.Guard && Right.Guard)
    Result.Guard = B.CreateAnd(Left.Guard, Right.Guard);
  return Result;
}

Affine scaled(Builder &B, Affine Form, Value *Factor) {
  for (Value *&Base : Form.Bases)
    Base = match(Base, m_Zero()) ? Base : B.CreateMul(Base, Factor);
  for (Value *&Stride : Form.Strides)
    Stride = times(B, Stride, Factor);
  Form.Signed = Form.Unsigned = false;
  return Form;
}

/// The least and the greatest that the strides add to a base.
std::pair<Value *, Value *> reach(Builder &B, const Affine &Form,
                                  const Shape &Whole) {
  Value *Zero = B.getInt64(0);
  Value *Least = Zero;
  Value *Greatest = Zero;
  for (unsigned Dim : seq(MaxRank)) {
    Value *Last = times(B, Form.Strides[Dim], B.getInt64(Whole[Dim] - 1));
    if (!Last)
      continue;
    Value *Falls = B.CreateICmpSLT(Last, Zero);
    Least = plus(B, Least, B.CreateSelect(Falls, Last, Zero));
    Greatest = plus(B, Greatest, B.CreateSelect(Falls, Zero, Last));
  }
  return {Least, Greatest};
}

/// Strides count modulo the range of \p Ty, so these are the shortest.
Affine withSignedStrides(Builder &B, Affine Form, IntegerType *Ty) {
  for (Value *&Stride : Form.Strides)
    if (Stride)
      Stride = B.CreateSExt(B.CreateTrunc(Stride, Ty), B.getInt64Ty());
  return Form;
}

/// The form of an integer of type \p Ty once it is extended to 64 bits. Where
/// nothing rules out that the lanes wrap round, a guard tests it.
Affine extended(Builder &B, Affine Form, IntegerType *Ty, bool Signed,
                const Shape &Whole) {
  unsigned Bits = Ty->getBitWidth();
  if (Bits == 64 || (Signed ? Form.Signed : Form.Unsigned))
    return Form;
  Form = withSignedStrides(B, Form, Ty);
  auto [Least, Greatest] = reach(B, Form, Whole);
  int64_t Min = Signed ? minIntN(Bits) : 0;
  uint64_t Max = Signed ? maxIntN(Bits) : maxUIntN(Bits);
  Value *Fits = Form.Guard ? Form.Guard : B.getTrue();
  for (Value *&Base : Form.Bases) {
    Base = B.CreateIntCast(B.CreateTrunc(Base, Ty), B.getInt64Ty(), Signed);
    if (!match(Least, m_Zero()))
      Fits = B.CreateAnd(
          Fits, B.CreateICmpSGE(Base, B.CreateSub(B.getInt64(Min), Least)));
    Fits = B.CreateAnd(
        Fits, B.CreateICmpSLE(Base, B.CreateSub(B.getInt64(Max), Greatest)));
  }
  // The base of a row with no active lane may be poison.
  Form.Guard = Fits == B.getTrue() ? nullptr : B.CreateFreeze(Fits);
  Form.Signed = Signed;
  Form.Unsigned = !Signed;
  return Form;
}

/// The largest lane of \p Form, if all are constants that are not negative.
std::optional<uint64_t> constantBound(const Affine &Form, const Shape &Whole) {
  auto *Base = dyn_cast<ConstantInt>(Form.Bases.front());
  if (!Base || !Form.Rows.isScalar() || Form.Guard ||
      !isUInt<32>(Base->getZExtValue()))
    return std::nullopt;
  uint64_t Bound = Base->getZExtValue();
  for (unsigned Dim : seq(MaxRank)) {
    std::optional<int> Stride = Form.constantStride(Dim);
    if (!Stride || *Stride < 0)
      return std::nullopt;
    Bound += static_cast<uint64_t>(*Stride) * (Whole[Dim] - 1);
  }
  return Bound;
}

class Deriver {
public:
  Deriver(Builder &B, const Instruction &I, ArrayRef<AffineOperand> Operands,
          const Shape &Whole)
      : B(B), I(I), Operands(Operands), Whole(Whole) {}

  std::optional<Affine> derive();

private:
  std::optional<Affine> operand(unsigned Index, bool Signed);
  std::optional<Affine> arithmetic();
  std::optional<Affine> conversion();
  std::optional<Affine> address();
  bool addsWithoutCarry() const;

  Builder &B;
  const Instruction &I;
  ArrayRef<AffineOperand> Operands;
  const Shape &Whole;
};

/// A value with no form of its own is a base for each row, provided that it
/// does not vary along the dimension that fills registers.
std::optional<Affine> Deriver::operand(unsigned Index, bool Signed) {
  const auto &[Value, Form] = Operands[Index];
  if (Form)
    return *Form;
  if (contains(Value.shape().dims(), countr_zero(Whole.dims())) ||
      Value.shape().size() > MaxRows)
    return std::nullopt;
  Affine Result;
  Result.Rows = Value.shape();
  for (llvm::Value *Base : B.scalarsOf(Value))
    Result.Bases.push_back(Value.Element->isPointerTy()
                               ? Base
                               : B.CreateIntCast(Base, B.getInt64Ty(), Signed));
  Result.Signed = Signed;
  Result.Unsigned = !Signed;
  return Result;
}

/// Whether this adds a small block to a scalar whose low bits are clear, as in
/// `i + lane` with i a multiple of the block's size.
bool Deriver::addsWithoutCarry() const {
  for (unsigned Index : {0, 1}) {
    const AffineOperand &Other = Operands[1 - Index];
    if (!Operands[Index].Value.isScalar() || !Other.Form)
      continue;
    std::optional<uint64_t> Bound = constantBound(*Other.Form, Whole);
    KnownBits Known = computeKnownBits(I.getOperand(Index), B.dataLayout());
    return Bound &&
           static_cast<unsigned>(bit_width(*Bound)) <=
               std::min(Known.countMinTrailingZeros(), Known.getBitWidth() - 1);
  }
  return false;
}

std::optional<Affine> Deriver::arithmetic() {
  bool Signed = I.hasNoSignedWrap();
  std::optional<Affine> Left = operand(0, Signed);
  std::optional<Affine> Right = operand(1, Signed);
  if (!Left || !Right)
    return std::nullopt;
  bool Exact = Signed ? Left->Signed && Right->Signed
                      : Left->Unsigned && Right->Unsigned;
  bool NoWrap = Signed || I.hasNoUnsignedWrap();
  // In 64 bits the base itself can wrap round, if lane 0 is poison.
  bool BaseIsTrue = I.getType()->getIntegerBitWidth() <= 32;

  Affine Result;
  const APInt *Shift = nullptr;
  switch (I.getOpcode()) {
  case Instruction::Add:
    Result = sum(B, *Left, *Right);
    NoWrap |= addsWithoutCarry();
    BaseIsTrue |= constantBound(*Left, Whole) || constantBound(*Right, Whole);
    break;
  case Instruction::Sub:
    Result = sum(B, *Left, scaled(B, *Right, B.getInt64(-1)));
    break;
  case Instruction::Mul:
    if (Operands[0].Value.isScalar())
      std::swap(Left, Right);
    else if (!Operands[1].Value.isScalar())
      return std::nullopt;
    Result = scaled(B, *Left, Right->Bases.front());
    break;
  default:
    if (!match(I.getOperand(1), m_APInt(Shift)) || Shift->uge(64))
      return std::nullopt;
    Result = scaled(B, *Left, B.getInt64(1ULL << Shift->getZExtValue()));
  }
  (Signed ? Result.Signed : Result.Unsigned) = Exact && NoWrap && BaseIsTrue;
  return Result;
}

std::optional<Affine> Deriver::conversion() {
  auto *From = cast<IntegerType>(I.getOperand(0)->getType());
  Affine Result = *Operands[0].Form;
  if (const auto *Trunc = dyn_cast<TruncInst>(&I)) {
    bool Wide = From->getBitWidth() == 64;
    Result.Signed = Trunc->hasNoSignedWrap() && (Wide || Result.Signed);
    Result.Unsigned = Trunc->hasNoUnsignedWrap() && (Wide || Result.Unsigned);
    return Result;
  }
  if (From->getBitWidth() > 32)
    return std::nullopt;
  bool Signed = isa<SExtInst>(I);
  Result = extended(B, Result, From, Signed, Whole);
  Result.Signed = true;
  // A base below zero is no true unsigned 64-bit number.
  Result.Unsigned = !Signed && I.getType()->getIntegerBitWidth() <= 32;
  return Result;
}

std::optional<Affine> Deriver::address() {
  std::optional<Affine> Result = operand(0, true);
  unsigned Index = 1;
  for (auto Step = gep_type_begin(I); Result && Step != gep_type_end(I);
       ++Step, ++Index) {
    if (StructType *Record = Step.getStructTypeOrNull()) {
      Affine Field;
      Field.Bases = {
          B.getInt64(B.dataLayout().getStructLayout(Record)->getElementOffset(
              cast<ConstantInt>(Step.getOperand())->getZExtValue()))};
      Result = sum(B, *Result, Field);
      continue;
    }
    auto *Ty = cast<IntegerType>(Step.getOperand()->getType());
    TypeSize Size = Step.getSequentialElementStride(B.dataLayout());
    std::optional<Affine> Offset = operand(Index, true);
    if (!Offset || Size.isScalable() ||
        (Ty->getBitWidth() > 32 && Ty->getBitWidth() != 64))
      return std::nullopt;
    // An index as wide as a pointer wraps round where the address does.
    Offset = Ty == B.dataLayout().getIndexType(I.getType())
                 ? withSignedStrides(B, *Offset, Ty)
                 : extended(B, *Offset, Ty, true, Whole);
    Result = sum(B, *Result, scaled(B, *Offset, B.getInt64(Size)));
  }
  return Result;
}

std::optional<Affine> Deriver::derive() {
  if (isa<GetElementPtrInst>(I))
    return address();
  if (!I.getType()->isIntegerTy() || I.getType()->getIntegerBitWidth() > 64)
    return std::nullopt;
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Shl:
    return arithmetic();
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
    return conversion();
  default:
    return std::nullopt;
  }
}

} // namespace

std::optional<Affine> deriveAffine(Builder &B, const Instruction &I,
                                   ArrayRef<AffineOperand> Operands,
                                   const Shape &Whole) {
  if (none_of(Operands, [](const AffineOperand &In) { return In.Form; }))
    return std::nullopt;
  std::optional<Affine> Form = Deriver(B, I, Operands, Whole).derive();
  if (!Form || !I.getType()->isIntegerTy())
    return Form;
  if (std::optional<uint64_t> Bound = constantBound(*Form, Whole)) {
    unsigned Bits = I.getType()->getIntegerBitWidth();
    Form->Signed |= isUIntN(Bits - 1, *Bound);
    Form->Unsigned |= isUIntN(Bits, *Bound);
  }
  return Form;
}

std::optional<Prefix> derivePrefix(Builder &B, CmpInst::Predicate Test,
                                   ArrayRef<AffineOperand> Operands) {
  bool Swapped = Operands[0].Value.isScalar();
  const auto &[Lanes, Form] = Operands[Swapped];
  const Block &Limit = Operands[!Swapped].Value;
  if (Swapped)
    Test = CmpInst::getSwappedPredicate(Test);
  bool Signed = CmpInst::isSigned(Test);
  if (!ICmpInst::isLT(Test) || !Limit.isScalar() || !Form || Form->Guard ||
      !Form->Rows.isScalar() || !(Signed ? Form->Signed : Form->Unsigned) ||
      !Lanes.Element->isIntegerTy() || !has_single_bit(Lanes.shape().dims()))
    return std::nullopt;
  unsigned Dim = countr_zero(Lanes.shape().dims());
  if (Form->constantStride(Dim) != 1)
    return std::nullopt;

  Value *Base = Form->Bases.front();
  Value *End = B.CreateIntCast(Limit.scalar(), B.getInt64Ty(), Signed);
  bool BaseIsSigned = Signed || Lanes.Element->getIntegerBitWidth() < 64;
  Value *Top = B.CreateBinaryIntrinsic(
      BaseIsSigned ? Intrinsic::smax : Intrinsic::umax, End, Base);
  return Prefix{.Dim = Dim,
                .Extent = Lanes.shape()[Dim],
                .Count = B.CreateSub(Top, Base)};
}

} // namespace lanewise::block

#include "simd/Affine.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace lanewise::simd {

using namespace PatternMatch;

namespace {

/// With more rows than this, a gather is less code.
constexpr unsigned MaxRows = 256;

/// Null stands for 0 here. Keeping it so keeps strides comparable by address.
Value *plus(Emitter &E, Value *Left, Value *Right) {
  if (!Right || match(Right, m_Zero()))
    return Left ? Left : Right;
  if (Left && Left->getType()->isPointerTy())
    return E.CreatePtrAdd(Left, Right);
  return Left && !match(Left, m_Zero()) ? E.CreateAdd(Left, Right) : Right;
}

Value *times(Emitter &E, Value *Left, Value *Right) {
  if (!Left || match(Right, m_Zero()))
    return nullptr;
  return match(Right, m_One()) ? Left : E.CreateMul(Left, Right);
}

Affine sum(Emitter &E, const Affine &Left, const Affine &Right) {
  Affine Result;
  Result.Rows = Left.Rows | Right.Rows;
  for (unsigned Row : seq(Result.Rows.size())) {
    Coord At = Result.Rows.coordOf(Row);
    Result.Bases.push_back(plus(E, Left.Bases[Left.Rows.flatIndex(At)],
                                Right.Bases[Right.Rows.flatIndex(At)]));
  }
  for (unsigned Dim : seq(MaxRank))
    Result.Strides[Dim] = plus(E, Left.Strides[Dim], Right.Strides[Dim]);
  Result.Guard = Left.Guard ? Left.Guard : Right.Guard;
  if (Left.Guard && Right.Guard)
    Result.Guard = E.CreateAnd(Left.Guard, Right.Guard);
  return Result;
}

Affine scaled(Emitter &E, Affine Form, Value *Factor) {
  for (Value *&Base : Form.Bases)
    Base = match(Base, m_Zero()) ? Base : E.CreateMul(Base, Factor);
  for (Value *&Stride : Form.Strides)
    Stride = times(E, Stride, Factor);
  Form.Signed = Form.Unsigned = false;
  return Form;
}

/// The least and the greatest that the strides add to a base.
std::pair<Value *, Value *> reach(Emitter &E, const Affine &Form,
                                  const Shape &Whole) {
  Value *Zero = E.getInt64(0);
  Value *Least = Zero;
  Value *Greatest = Zero;
  for (unsigned Dim : seq(MaxRank)) {
    Value *Last = times(E, Form.Strides[Dim], E.getInt64(Whole[Dim] - 1));
    if (!Last)
      continue;
    Value *Falls = E.CreateICmpSLT(Last, Zero);
    Least = plus(E, Least, E.CreateSelect(Falls, Last, Zero));
    Greatest = plus(E, Greatest, E.CreateSelect(Falls, Zero, Last));
  }
  return {Least, Greatest};
}

/// The form of an integer of type \p Ty once it is extended to 64 bits. Where
/// nothing rules out that the lanes wrap round, a guard tests it.
Affine extended(Emitter &E, Affine Form, IntegerType *Ty, bool Signed,
                const Shape &Whole) {
  unsigned Bits = Ty->getBitWidth();
  if (Bits == 64 || (Signed ? Form.Signed : Form.Unsigned))
    return Form;
  auto Extend = [&](Value *Wide, bool AsSigned) {
    return E.CreateIntCast(E.CreateTrunc(Wide, Ty), E.getInt64Ty(), AsSigned);
  };
  for (Value *&Stride : Form.Strides)
    if (Stride)
      Stride = Extend(Stride, true);
  auto [Least, Greatest] = reach(E, Form, Whole);
  int64_t Min = Signed ? minIntN(Bits) : 0;
  uint64_t Max = Signed ? maxIntN(Bits) : maxUIntN(Bits);
  Value *Fits = Form.Guard ? Form.Guard : E.getTrue();
  for (Value *&Base : Form.Bases) {
    Base = Extend(Base, Signed);
    if (!match(Least, m_Zero()))
      Fits = E.CreateAnd(
          Fits, E.CreateICmpSGE(Base, E.CreateSub(E.getInt64(Min), Least)));
    Fits = E.CreateAnd(
        Fits, E.CreateICmpSLE(Base, E.CreateSub(E.getInt64(Max), Greatest)));
  }
  // The base of a row with no active lane may be poison.
  Form.Guard = Fits == E.getTrue() ? nullptr : E.CreateFreeze(Fits);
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
  Deriver(Emitter &E, const Instruction &I, ArrayRef<AffineOperand> Operands,
          const Shape &Whole)
      : E(E), I(I), Operands(Operands), Whole(Whole) {}

  std::optional<Affine> derive();

private:
  std::optional<Affine> operand(unsigned Index, bool Signed);
  std::optional<Affine> arithmetic();
  std::optional<Affine> conversion();
  std::optional<Affine> address();
  bool addsWithoutCarry() const;

  Emitter &E;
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
  for (llvm::Value *Base : E.spread(Value, Layout(Result.Rows, 1)).Registers)
    Result.Bases.push_back(Value.Element->isPointerTy()
                               ? Base
                               : E.CreateIntCast(Base, E.getInt64Ty(), Signed));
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
    KnownBits Known = computeKnownBits(I.getOperand(Index), E.dataLayout());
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
    Result = sum(E, *Left, *Right);
    NoWrap |= addsWithoutCarry();
    BaseIsTrue |= constantBound(*Left, Whole) || constantBound(*Right, Whole);
    break;
  case Instruction::Sub:
    Result = sum(E, *Left, scaled(E, *Right, E.getInt64(-1)));
    break;
  case Instruction::Mul:
    if (Operands[0].Value.isScalar())
      std::swap(Left, Right);
    else if (!Operands[1].Value.isScalar())
      return std::nullopt;
    Result = scaled(E, *Left, Right->Bases.front());
    break;
  default:
    if (!match(I.getOperand(1), m_APInt(Shift)) || Shift->uge(64))
      return std::nullopt;
    Result = scaled(E, *Left, E.getInt64(1ULL << Shift->getZExtValue()));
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
  Result = extended(E, Result, From, Signed, Whole);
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
          E.getInt64(E.dataLayout().getStructLayout(Record)->getElementOffset(
              cast<ConstantInt>(Step.getOperand())->getZExtValue()))};
      Result = sum(E, *Result, Field);
      continue;
    }
    auto *Ty = cast<IntegerType>(Step.getOperand()->getType());
    TypeSize Size = Step.getSequentialElementStride(E.dataLayout());
    std::optional<Affine> Offset = operand(Index, true);
    if (!Offset || Size.isScalable() ||
        (Ty->getBitWidth() > 32 && Ty->getBitWidth() != 64))
      return std::nullopt;
    Result =
        sum(E, *Result,
            scaled(E, extended(E, *Offset, Ty, true, Whole), E.getInt64(Size)));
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

Affine Affine::dense(Value *Base, const Shape &Whole, Value *Step, Emitter &E) {
  Affine Form;
  Form.Bases = {Base};
  for (unsigned Dim : seq(Whole.rank()))
    if (Whole[Dim] != 1)
      Form.Strides[Dim] =
          times(E, Step, E.getInt64(Whole.only((1U << Dim) - 1).size()));
  return Form;
}

Affine Affine::laneIndex(LLVMContext &Context, unsigned Dim) {
  Type *Int64 = Type::getInt64Ty(Context);
  Affine Form;
  Form.Bases = {ConstantInt::get(Int64, 0)};
  Form.Strides[Dim] = ConstantInt::get(Int64, 1);
  Form.Signed = Form.Unsigned = true;
  return Form;
}

std::optional<int> Affine::constantStride(unsigned Dim) const {
  if (!Strides[Dim])
    return 0;
  auto *Known = dyn_cast<ConstantInt>(Strides[Dim]);
  if (!Known || !isInt<32>(Known->getSExtValue()))
    return std::nullopt;
  return static_cast<int>(Known->getSExtValue());
}

Value *Affine::at(Emitter &E, const Coord &At) const {
  // Outer dimensions first, so that the registers of a row share its address.
  Value *Result = Bases[Rows.flatIndex(At)];
  for (unsigned Dim : reverse(seq(MaxRank)))
    Result = plus(E, Result, times(E, Strides[Dim], E.getInt64(At[Dim])));
  return Result;
}

Value *Affine::at(Emitter &E, const Shape &Whole, Value *Flat) const {
  Value *Result = Bases.front();
  for (unsigned Dim : seq(Whole.rank())) {
    Value *Extent = E.getInt64(Whole[Dim]);
    Result =
        plus(E, Result, times(E, Strides[Dim], E.CreateURem(Flat, Extent)));
    Flat = E.CreateUDiv(Flat, Extent);
  }
  return Result;
}

std::optional<Affine> deriveAffine(Emitter &E, const Instruction &I,
                                   ArrayRef<AffineOperand> Operands,
                                   const Shape &Whole) {
  if (none_of(Operands, [](const AffineOperand &In) { return In.Form; }))
    return std::nullopt;
  std::optional<Affine> Form = Deriver(E, I, Operands, Whole).derive();
  if (!Form || !I.getType()->isIntegerTy())
    return Form;
  if (std::optional<uint64_t> Bound = constantBound(*Form, Whole)) {
    unsigned Bits = I.getType()->getIntegerBitWidth();
    Form->Signed |= isUIntN(Bits - 1, *Bound);
    Form->Unsigned |= isUIntN(Bits, *Bound);
  }
  return Form;
}

std::optional<Prefix> derivePrefix(Emitter &E, CmpInst::Predicate Test,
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
  Value *End = E.CreateIntCast(Limit.scalar(), E.getInt64Ty(), Signed);
  bool BaseIsSigned = Signed || Lanes.Element->getIntegerBitWidth() < 64;
  Value *Top = E.CreateBinaryIntrinsic(
      BaseIsSigned ? Intrinsic::smax : Intrinsic::umax, End, Base);
  return Prefix{.Dim = Dim,
                .Extent = Lanes.shape()[Dim],
                .Count = E.CreateSub(Top, Base)};
}

Block toBlock(Emitter &E, const Affine &Form, const Shape &Whole,
              Type *Element) {
  Block Result(E.layoutOf(Whole, Element), Element);
  const Layout &Lanes = Result.Lanes;
  Type *Offset = Element->isPointerTy() ? E.getInt64Ty() : Element;

  // Every register is its first lane plus the same steps.
  Value *Steps = nullptr;
  for (unsigned Dim : seq(MaxRank)) {
    if (!Form.Strides[Dim] || Lanes.tile()[Dim] == 1)
      continue;
    SmallVector<Constant *, 16> Indices;
    for (unsigned Lane : seq(Lanes.width()))
      Indices.push_back(E.getInt64(Lanes.tile().coordOf(Lane)[Dim]));
    Steps = plus(E, Steps,
                 times(E, ConstantVector::get(Indices),
                       E.CreateVectorSplat(Lanes.width(), Form.Strides[Dim])));
  }
  if (Steps)
    Steps = E.CreateTrunc(Steps, Emitter::registerType(Lanes, Offset));
  for (unsigned Register : seq(Lanes.registers())) {
    Value *First = E.CreateTrunc(Form.at(E, Lanes.origin(Register)), Element);
    if (Lanes.width() > 1)
      First = E.CreateVectorSplat(Lanes.width(), First);
    Result.Registers.push_back(Element->isPointerTy() && Steps
                                   ? E.CreatePtrAdd(First, Steps)
                                   : plus(E, First, Steps));
  }
  return Result;
}

} // namespace lanewise::simd

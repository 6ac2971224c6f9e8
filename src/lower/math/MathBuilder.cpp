#include "lower/math/MathBuilder.h"

#include "support/Vectors.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::lower::math {

namespace {

/// Gives literals the type of the first operand that has one.
template <class... Nums> Builder &unify(Nums &...Operands) {
  std::array All{Operands...};
  Num Model = *find_if(All, [](Num N) { return !N.isLiteral(); });
  ((Operands = Operands.like(Model)), ...);
  return Model.builder();
}

/// Calls \p Emit with the builder and each register of the operands in turn.
template <class Fn, class... Nums> Num each(Fn Emit, Nums... Operands) {
  Builder &IR = unify(Operands...);
  SmallVector<Value *> Results;
  for (size_t At : seq(std::max({Operands.registers().size()...})))
    Results.push_back(Emit(IR, Operands.registers()[At]...));
  return {IR, Results};
}

Num binary(Num A, Num B, Instruction::BinaryOps OnIntegers,
           Instruction::BinaryOps OnReals = Instruction::BinaryOpsEnd) {
  unify(A, B);
  return each(
      [&](Builder &IR, Value *Left, Value *Right) {
        return IR.CreateBinOp(A.isReal() ? OnReals : OnIntegers, Left, Right);
      },
      A, B);
}

Num compare(Num A, Num B, CmpInst::Predicate OnIntegers,
            CmpInst::Predicate OnReals) {
  unify(A, B);
  return each(
      [&](Builder &IR, Value *Left, Value *Right) {
        return IR.CreateCmp(A.isReal() ? OnReals : OnIntegers, Left, Right);
      },
      A, B);
}

Num convertBy(Instruction::CastOps Opcode, Num X, Type *To) {
  return each(
      [&](Builder &IR, Value *From) { return IR.CreateCast(Opcode, From, To); },
      X);
}

template <class... Nums> Num intrinsic(Intrinsic::ID ID, Nums... Operands) {
  return each(
      [&](Builder &IR, Value *First, auto *...Others) {
        return IR.CreateIntrinsic(First->getType(), ID, {First, Others...});
      },
      Operands...);
}

Type *realTypeOf(Num Integer) {
  Builder &IR = Integer.builder();
  return Integer.type()->getWithNewType(Integer.isDouble() ? IR.getDoubleTy()
                                                           : IR.getFloatTy());
}

Value *any(Num Condition) {
  Builder &IR = Condition.builder();
  return IR.CreateOrReduce(IR.CreateOr(Condition.registers()));
}

/// Two halves of the mantissa, so that their products are exact.
Pair split(Num X) {
  Num High = fromBits(bitsOf(X) & -(1 << (X.isDouble() ? 27 : 12)));
  return {High, X - High};
}

} // namespace

Num::Num(Builder &B, ArrayRef<Value *> Registers)
    : B(&B), Values(Registers.copy(B.Lists)) {}

Num Num::like(Num Model) const {
  if (!isLiteral())
    return *this;
  Constant *Splat = Model.isReal()
                        ? ConstantFP::get(Model.type(), Real)
                        : ConstantInt::getSigned(Model.type(), Integer);
  return {Model.builder(),
          SmallVector<Value *>(Model.registers().size(), Splat)};
}

const Target &Num::target() const { return B->Machine; }

Num operator+(Num A, Num B) {
  return binary(A, B, Instruction::Add, Instruction::FAdd);
}
Num operator-(Num A, Num B) {
  return binary(A, B, Instruction::Sub, Instruction::FSub);
}
Num operator*(Num A, Num B) {
  return binary(A, B, Instruction::Mul, Instruction::FMul);
}
Num operator/(Num A, Num B) {
  return binary(A, B, Instruction::SDiv, Instruction::FDiv);
}
Num operator&(Num A, Num B) { return binary(A, B, Instruction::And); }
Num operator|(Num A, Num B) { return binary(A, B, Instruction::Or); }
Num operator^(Num A, Num B) { return binary(A, B, Instruction::Xor); }
Num operator<<(Num A, Num B) { return binary(A, B, Instruction::Shl); }
Num operator>>(Num A, Num B) { return binary(A, B, Instruction::AShr); }

Num operator-(Num A) {
  return each([](Builder &IR, Value *X) { return IR.CreateFNeg(X); }, A);
}
Num operator!(Num A) { return A ^ -1; }

Num operator<(Num A, Num B) {
  return compare(A, B, CmpInst::ICMP_SLT, CmpInst::FCMP_OLT);
}
Num operator<=(Num A, Num B) {
  return compare(A, B, CmpInst::ICMP_SLE, CmpInst::FCMP_OLE);
}
Num operator==(Num A, Num B) {
  return compare(A, B, CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ);
}

Num select(Num Condition, Num Then, Num Else) {
  unify(Then, Else);
  return each([](Builder &IR, auto *...In) { return IR.CreateSelect(In...); },
              Condition, Then, Else);
}

// Each of these forms is one instruction on its target.
Num atMost(Num X, Num Limit) {
  return X.target().minimumKeepsNaN() ? intrinsic(Intrinsic::minimum, X, Limit)
                                      : select(Limit < X, Limit, X);
}

Num atLeast(Num X, Num Limit) {
  return X.target().minimumKeepsNaN() ? intrinsic(Intrinsic::maximum, X, Limit)
                                      : select(Limit > X, Limit, X);
}

Num bitsOf(Num Real) {
  return convertBy(Instruction::BitCast, Real,
                   VectorType::getInteger(cast<VectorType>(Real.type())));
}

Num fromBits(Num Integer) {
  return convertBy(Instruction::BitCast, Integer, realTypeOf(Integer));
}

Num toReal(Num Integer) {
  // Not every target converts 64-bit integers.
  if (Integer.isDouble())
    return fromBits(Integer + bit_cast<int64_t>(shifter(Integer))) -
           shifter(Integer);
  return convert(Integer, Integer.builder().getFloatTy());
}

Num convert(Num X, Type *Element) {
  Type *To = X.type()->getWithNewType(Element);
  return convertBy(
      CastInst::getCastOpcode(X.registers().front(), true, To, true), X, To);
}

Num abs(Num X) { return intrinsic(Intrinsic::fabs, X); }
Num sqrt(Num X) { return intrinsic(Intrinsic::sqrt, X); }
Num copySign(Num Magnitude, Num Sign) {
  return intrinsic(Intrinsic::copysign, Magnitude, Sign);
}

Num flipSign(Num X, Num Sign) {
  return fromBits(bitsOf(X) ^ (Sign & bitsOf(Num(-0.0).like(X))));
}

Num roundToNearest(Num X) {
  if (X.target().roundsVectors())
    return intrinsic(Intrinsic::rint, X);
  // From here on, every number is an integer.
  double Whole = std::ldexp(1, X.fractionBits());
  Num Shift = copySign(select(abs(X) < Whole, Num(Whole).like(X), 0), X);
  return copySign(X + Shift - Shift, X);
}

Num floor(Num X) {
  if (X.target().roundsVectors())
    return intrinsic(Intrinsic::floor, X);
  Num Nearest = roundToNearest(X);
  // When rounding downward, a difference of zero is -0.
  return copySign(Nearest - select(Nearest > X, Num(1).like(X), 0), X);
}

Num mulAdd(Num A, Num B, Num C) {
  return unify(A, B, C).HasFMA ? intrinsic(Intrinsic::fma, A, B, C) : A * B + C;
}

Num residual(Num A, Num B, Num C) {
  if (unify(A, B, C).HasFMA)
    return mulAdd(A, B, C);
  Pair Product = exactProduct(A, B);
  return C + Product.High + Product.Low;
}

Num roundedProduct(Num A, Num B) {
  return unify(A, B).HasFMA ? mulAdd(A, B, 0) : A * B;
}

Pair exactProduct(Num A, Num B) {
  Num High = roundedProduct(A, B);
  if (unify(A, B).HasFMA)
    return {High, mulAdd(A, B, -High)};
  auto [A1, A2] = split(A);
  auto [B1, B2] = split(B);
  return {High, A1 * B1 - High + A1 * B2 + A2 * B1 + A2 * B2};
}

Pair exactSum(Num Large, Num Small) {
  Num High = Large + Small;
  return {High, Large - High + Small};
}

Num polynomial(Num X, ArrayRef<double> Coefficients) {
  // A long one is two chains, of the odd and of the even powers, which overlap
  // in time. The constant term comes last, as it decides the rounding.
  if (Coefficients.size() > 8) {
    std::array<SmallVector<double>, 2> Chains;
    for (auto [Power, Coefficient] : enumerate(Coefficients.drop_front()))
      Chains[Power % 2].push_back(Coefficient);
    Num Square = X * X;
    Num Even = polynomial(Square, Chains[0]);
    return mulAdd(mulAdd(polynomial(Square, Chains[1]), X, Even), X,
                  Coefficients.front());
  }
  Num Sum = Coefficients.back();
  for (double Coefficient : reverse(Coefficients.drop_back()))
    Sum = mulAdd(Sum, X, Coefficient);
  return Sum;
}

Num powerOfTwo(Num Integer) {
  return fromBits((Integer + Integer.bias()) << Integer.fractionBits());
}

bool canLookUp(Num Like, size_t Entries) {
  return Entries <= Like.target().realsToLookUp(Like.type());
}

Num lookUp(ArrayRef<double> Entries, Num Index) {
  Type *Reals = realTypeOf(Index);
  return each(
      [&](Builder &IR, Value *Indices) {
        return IR.Machine.lookUpReals(IR, Reals, Entries, Indices);
      },
      Index);
}

Num scale(Num X, Num Power) {
  return each(
      [](Builder &IR, auto *...In) { return IR.Machine.scale(IR, In...); }, X,
      Power);
}

std::pair<Num, Num> splitReals(Num X) {
  SmallVector<Value *> Mantissas;
  SmallVector<Value *> Exponents;
  for (Value *Register : X.registers())
    std::tie(Mantissas.emplace_back(), Exponents.emplace_back()) =
        X.target().splitReals(X.builder(), Register);
  return {{X.builder(), Mantissas}, {X.builder(), Exponents}};
}

void ifAny(Num Condition, ArrayRef<Num *> Values, function_ref<void()> Mend) {
  Builder &IR = Condition.builder();
  Instruction *Next = &*IR.GetInsertPoint();
  BasicBlock *Usual = IR.GetInsertBlock();
  auto Before = map_to_vector<2>(Values, [](Num *N) { return *N; });
  Instruction *End = SplitBlockAndInsertIfThen(
      any(Condition), Next,
      /*Unreachable=*/false,
      MDBuilder(IR.getContext()).createUnlikelyBranchWeights());
  IR.SetInsertPoint(End);
  Mend();
  IR.SetInsertPoint(Next);
  auto Merge = [&](Builder &, Value *Old, Value *Mended) {
    PHINode *Merged = IR.CreatePHI(Old->getType(), 2);
    Merged->addIncoming(Old, Usual);
    Merged->addIncoming(Mended, End->getParent());
    return Merged;
  };
  for (auto [Mended, Old] : zip_equal(Values, Before))
    *Mended = each(Merge, Old, *Mended);
}

void repeatWhileAny(ArrayRef<Num *> Values, function_ref<Num()> Step) {
  Builder &IR = Values.front()->builder();
  Instruction *Next = &*IR.GetInsertPoint();
  BasicBlock *Before = IR.GetInsertBlock();
  BasicBlock *Loop = SplitBlock(Before, Next);
  BasicBlock *After = SplitBlock(Loop, Next);
  Instruction *Jump = Loop->getTerminator();
  IR.SetInsertPoint(Jump);
  auto Enter = [&](Builder &, Value *Initial) {
    PHINode *Carried = IR.CreatePHI(Initial->getType(), 2);
    Carried->addIncoming(Initial, Before);
    return Carried;
  };
  auto Phis =
      map_to_vector<2>(Values, [&](Num *N) { return *N = each(Enter, *N); });
  IR.CreateCondBr(any(Step()), Loop, After);
  for (auto [Carried, Last] : zip_equal(Phis, Values))
    for (auto [Phi, Register] :
         zip_equal(Carried.registers(), Last->registers()))
      cast<PHINode>(Phi)->addIncoming(Register, IR.GetInsertBlock());
  Jump->eraseFromParent();
  IR.SetInsertPoint(Next);
}

} // namespace lanewise::lower::math

#include "simd/MathBuilder.h"

#include "simd/Target.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::simd::math {

namespace {

/// AVX-512's operand for "round as usual".
constexpr unsigned CurrentRounding = 4;

/// Gives literals the type of the first operand that has one.
template <class... Nums> Builder &unify(Nums &...Operands) {
  std::array All{Operands...};
  Num Model = *find_if(All, [](Num N) { return !N.isLiteral(); });
  ((Operands = Operands.like(Model)), ...);
  return Model.builder();
}

Num binary(Num A, Num B, Instruction::BinaryOps OnIntegers,
           Instruction::BinaryOps OnReals = Instruction::BinaryOpsEnd) {
  Builder &IR = unify(A, B);
  return {IR, IR.CreateBinOp(A.isReal() ? OnReals : OnIntegers, A.value(),
                             B.value())};
}

Num compare(Num A, Num B, CmpInst::Predicate OnIntegers,
            CmpInst::Predicate OnReals) {
  Builder &IR = unify(A, B);
  return {IR, IR.CreateCmp(A.isReal() ? OnReals : OnIntegers, A.value(),
                           B.value())};
}

template <class... Nums> Num intrinsic(Intrinsic::ID ID, Nums... Operands) {
  Builder &IR = unify(Operands...);
  std::array Args{Operands.value()...};
  return {IR, IR.CreateIntrinsic(Args[0]->getType(), ID, Args)};
}

/// An instruction of AVX-512 on all the lanes of \p X.
Num unmasked(Intrinsic::ID OnFloats, Intrinsic::ID OnDoubles, Num X,
             ArrayRef<Value *> Others = {}) {
  Builder &IR = X.builder();
  SmallVector<Value *, 5> Args{X.value()};
  append_range(Args, Others);
  Args.append({Constant::getNullValue(X.type()),
               Constant::getAllOnesValue(IR.getIntNTy(X.isDouble() ? 8 : 16)),
               IR.getInt32(CurrentRounding)});
  return {IR, IR.CreateIntrinsic(X.isDouble() ? OnDoubles : OnFloats, Args)};
}

/// Two halves of the mantissa, so that their products are exact.
Pair split(Num X) {
  Num High = fromBits(bitsOf(X) & -(1 << (X.isDouble() ? 27 : 12)));
  return {High, X - High};
}

bool isAArch64(const Function &F) {
  return F.getParent()->getTargetTriple().isAArch64();
}

} // namespace

Num Num::like(Num Model) const {
  if (!isLiteral())
    return *this;
  return {Model.builder(), Model.isReal()
                               ? ConstantFP::get(Model.type(), Real)
                               : ConstantInt::getSigned(Model.type(), Integer)};
}

Builder::Builder(Function &F)
    : IRBuilder(F.getContext()), HasFMA(isAArch64(F) || hasFeature(F, "+fma")),
      HasAVX2(hasFeature(F, "+avx2")) {}

bool hasRounding(const Function &F) {
  return isAArch64(F) || hasFeature(F, "+sse4.1");
}

bool isAVX512(Num X) {
  return X.builder().HasAVX2 && X.type()->getPrimitiveSizeInBits() == 512;
}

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
  return {A.builder(), A.builder().CreateFNeg(A.value())};
}
Num operator!(Num A) { return {A.builder(), A.builder().CreateNot(A.value())}; }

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
  Builder &IR = unify(Then, Else);
  return {IR, IR.CreateSelect(Condition.value(), Then.value(), Else.value())};
}

Num bitsOf(Num Real) {
  Builder &IR = Real.builder();
  return {IR,
          IR.CreateBitCast(Real.value(), VectorType::getInteger(
                                             cast<VectorType>(Real.type())))};
}

static Type *realTypeOf(Num Integer) {
  Builder &IR = Integer.builder();
  return Integer.type()->getWithNewType(Integer.isDouble() ? IR.getDoubleTy()
                                                           : IR.getFloatTy());
}

Num fromBits(Num Integer) {
  Builder &IR = Integer.builder();
  return {IR, IR.CreateBitCast(Integer.value(), realTypeOf(Integer))};
}

Num toReal(Num Integer) {
  // Before AVX-512, x86 converts no 64-bit integers.
  if (Integer.isDouble())
    return fromBits(Integer + bit_cast<int64_t>(shifter(Integer))) -
           shifter(Integer);
  Builder &IR = Integer.builder();
  return {IR, IR.CreateSIToFP(Integer.value(), realTypeOf(Integer))};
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
  if (hasRounding(*X.builder().GetInsertBlock()->getParent()))
    return intrinsic(Intrinsic::rint, X);
  // From here on, every number is an integer.
  double Whole = std::ldexp(1, X.fractionBits());
  Num Size = abs(X);
  Num Shift = select(Size < Whole, Num(Whole).like(X), 0);
  return copySign(Size + Shift - Shift, X);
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
  if (isAVX512(Like))
    return Entries <= 16;
  return Like.builder().HasAVX2 && !Like.isDouble() && Entries <= 8 &&
         Like.type()->getPrimitiveSizeInBits() == 256;
}

Num lookUp(ArrayRef<double> Entries, Num Index) {
  Builder &IR = Index.builder();
  auto *Ty = cast<FixedVectorType>(realTypeOf(Index));
  auto Register = [&](unsigned First) {
    SmallVector<Constant *, 16> Lanes;
    for (unsigned At : seq(First, First + Ty->getNumElements()))
      Lanes.push_back(
          ConstantFP::get(Ty->getElementType(), Entries[At % Entries.size()]));
    return ConstantVector::get(Lanes);
  };
  if (Index.isDouble())
    return {IR, IR.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_pd_512,
                                   {Register(0), Index.value(), Register(8)})};
  return {IR, IR.CreateIntrinsic(isAVX512(Index)
                                     ? Intrinsic::x86_avx512_permvar_sf_512
                                     : Intrinsic::x86_avx2_permps,
                                 {Register(0), Index.value()})};
}

Num scaleAVX512(Num X, Num Power) {
  return unmasked(Intrinsic::x86_avx512_mask_scalef_ps_512,
                  Intrinsic::x86_avx512_mask_scalef_pd_512, X, Power.value());
}

Num exponentAVX512(Num X) {
  return unmasked(Intrinsic::x86_avx512_mask_getexp_ps_512,
                  Intrinsic::x86_avx512_mask_getexp_pd_512, X);
}

Num mantissaAVX512(Num X) {
  constexpr unsigned NaNIfNegative = 8;
  return unmasked(Intrinsic::x86_avx512_mask_getmant_ps_512,
                  Intrinsic::x86_avx512_mask_getmant_pd_512, X,
                  X.builder().getInt32(NaNIfNegative));
}

void ifAny(Num Condition, ArrayRef<Num *> Values, function_ref<void()> Mend) {
  Builder &IR = Condition.builder();
  Instruction *Next = &*IR.GetInsertPoint();
  BasicBlock *Usual = IR.GetInsertBlock();
  auto Before = map_to_vector(Values, [](Num *N) { return N->value(); });
  Instruction *End = SplitBlockAndInsertIfThen(
      IR.CreateOrReduce(Condition.value()), Next, /*Unreachable=*/false,
      MDBuilder(IR.getContext()).createUnlikelyBranchWeights());
  IR.SetInsertPoint(End);
  Mend();
  IR.SetInsertPoint(Next);
  for (auto [Mended, Old] : zip_equal(Values, Before)) {
    PHINode *Merged = IR.CreatePHI(Old->getType(), 2);
    Merged->addIncoming(Old, Usual);
    Merged->addIncoming(Mended->value(), End->getParent());
    *Mended = {IR, Merged};
  }
}

} // namespace lanewise::simd::math

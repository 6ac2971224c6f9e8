#include "target/x86/X86.h"

#include "support/Vectors.h"
#include "target/x86/AlternatingSums.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::x86 {

using namespace Intrinsic;
using namespace PatternMatch;

namespace {

/// An instruction in 128, 256 and 512 bits.
using Family = std::array<ID, 3>;
constexpr Family PMADDWD{x86_sse2_pmadd_wd, x86_avx2_pmadd_wd,
                         x86_avx512_pmaddw_d_512};
constexpr Family PMADDUBSW{x86_ssse3_pmadd_ub_sw_128, x86_avx2_pmadd_ub_sw,
                           x86_avx512_pmaddubs_w_512};
constexpr Family PSIGNB{x86_ssse3_psign_b_128, x86_avx2_psign_b, not_intrinsic};
constexpr Family PSHUFB{x86_ssse3_pshuf_b_128, x86_avx2_pshuf_b,
                        x86_avx512_pshuf_b_512};
constexpr Family PSADBW{x86_sse2_psad_bw, x86_avx2_psad_bw,
                        x86_avx512_psad_bw_512};
constexpr Family PMULHUW{x86_sse2_pmulhu_w, x86_avx2_pmulhu_w,
                         x86_avx512_pmulhu_w_512};
constexpr Family PMULHRSW{x86_ssse3_pmul_hr_sw_128, x86_avx2_pmul_hr_sw,
                          x86_avx512_pmul_hr_sw_512};
constexpr Family PACKSSWB{x86_sse2_packsswb_128, x86_avx2_packsswb,
                          x86_avx512_packsswb_512};
constexpr Family PACKUSWB{x86_sse2_packuswb_128, x86_avx2_packuswb,
                          x86_avx512_packuswb_512};
constexpr Family PACKSSDW{x86_sse2_packssdw_128, x86_avx2_packssdw,
                          x86_avx512_packssdw_512};
constexpr Family PACKUSDW{x86_sse41_packusdw, x86_avx2_packusdw,
                          x86_avx512_packusdw_512};
constexpr Family VPDPBUSD{x86_avx512_vpdpbusd_128, x86_avx512_vpdpbusd_256,
                          x86_avx512_vpdpbusd_512};

Value *call(IRBuilderBase &B, const Family &Forms, ArrayRef<Value *> Args) {
  unsigned Bits = widthOf(Args[0]) * elementBits(Args[0]);
  return B.CreateIntrinsic(Forms[Log2_32(Bits / 128)], Args);
}

} // namespace

Value *X86Target::multiplyHigh(Builder &B, Value *Left, Value *Right) const {
  return call(B, PMULHUW, {Left, Right});
}

Value *X86Target::pack(Builder &B, Value *Low, Value *High, bool Signed) const {
  if (elementBits(Low) == 16)
    return call(B, Signed ? PACKSSWB : PACKUSWB, {Low, High});
  if (!Signed && !has("+sse4.1"))
    return Target::pack(B, Low, High, Signed);
  return call(B, Signed ? PACKSSDW : PACKUSDW, {Low, High});
}

/// The back end does not know the rounded product `(x * y + 0x4000) >> 15`.
static Value *roundedProduct(Instruction &I, unsigned RegisterBits) {
  constexpr unsigned Short = 16;
  Value *X = nullptr;
  Value *Y = nullptr;
  if (elementBits(&I) != Short ||
      !match(&I, m_Trunc(m_Shr(m_Add(m_Mul(m_Value(X), m_Value(Y)),
                                     m_SpecificInt(1U << 14)),
                               m_SpecificInt(15)))) ||
      elementBits(X) < 2 * Short ||
      ComputeMaxSignificantBits(X, I.getDataLayout()) > Short ||
      ComputeMaxSignificantBits(Y, I.getDataLayout()) > Short)
    return nullptr;
  IRBuilder<> B(&I);
  X = B.CreateTrunc(X, I.getType());
  Y = B.CreateTrunc(Y, I.getType());
  unsigned Lanes =
      std::clamp(bit_ceil(widthOf(&I)), 128 / Short, RegisterBits / Short);
  SmallVector<Value *, 2> Parts;
  for (unsigned First = 0; First < widthOf(&I); First += Lanes) {
    Value *Left = sliceOf(B, X, First, Lanes);
    Parts.push_back(call(B, PMULHRSW, {Left, sliceOf(B, Y, First, Lanes)}));
  }
  return sliceOf(B, join(B, Parts), 0, widthOf(&I));
}

/// It would pack every other lane together, only to spread them out again.
static Value *extendedHalf(Instruction &I) {
  Value *Pairs = nullptr;
  ArrayRef<int> Mask;
  unsigned Odd = 0;
  if (!match(&I, m_ZExtOrSExt(
                     m_Shuffle(m_Value(Pairs), m_Poison(), m_Mask(Mask)))) ||
      !is_contained({8U, 16U}, elementBits(Pairs)) ||
      elementBits(&I) < 2 * elementBits(Pairs) ||
      widthOf(Pairs) != 2 * Mask.size() ||
      !ShuffleVectorInst::isDeInterleaveMaskOfFactor(Mask, 2, Odd))
    return nullptr;
  IRBuilder<> B(&I);
  unsigned Bits = elementBits(Pairs);
  bool Signed = isa<SExtInst>(I);
  // A lane that is poison must not spoil its neighbour.
  Value *OnTop = B.CreateShl(asIntegers(B, B.CreateFreeze(Pairs), 2 * Bits),
                             Odd ? 0 : Bits);
  return B.CreateIntCast(Signed ? B.CreateAShr(OnTop, Bits)
                                : B.CreateLShr(OnTop, Bits),
                         I.getType(), Signed);
}

/// With AVX-512 it would widen the bytes, though each word has one amount.
static Value *shiftedInWords(Instruction &I) {
  Constant *Amounts = nullptr;
  if (elementBits(&I) != 8 || widthOf(&I) % 4 != 0 ||
      !match(&I, m_LogicalShift(m_Value(), m_ImmConstant(Amounts))) ||
      Amounts->getSplatValue())
    return nullptr;
  SmallVector<Constant *> OfWords;
  for (unsigned Lane : seq(widthOf(&I))) {
    auto *Own = dyn_cast<ConstantInt>(Amounts->getAggregateElement(Lane));
    if (!Own || Own != Amounts->getAggregateElement(Lane & ~3U) || Own->uge(8))
      return nullptr;
    if (Lane % 4 == 0)
      OfWords.push_back(
          ConstantInt::get(I.getContext(), Own->getValue().zext(32)));
  }
  IRBuilder<> B(&I);
  auto Shift = cast<BinaryOperator>(I).getOpcode();
  Value *Words =
      B.CreateBinOp(Shift, asIntegers(B, B.CreateFreeze(I.getOperand(0)), 32),
                    ConstantVector::get(OfWords));
  return B.CreateAnd(
      asIntegers(B, Words, 8),
      B.CreateBinOp(Shift, Constant::getAllOnesValue(I.getType()), Amounts));
}

/// What is added to each entry that is looked up can be added to the table.
static Value *offsetTable(Instruction &I) {
  Instruction *Found = nullptr;
  Constant *Offset = nullptr;
  if (!match(&I,
             m_Add(m_OneUse(m_Instruction(Found)), m_ImmConstant(Offset))) ||
      !isa<CallInst>(Found) || !Offset->getSplatValue() ||
      !is_contained(PSHUFB, cast<CallInst>(Found)->getIntrinsicID()))
    return nullptr;
  Value *Table = Found->getOperand(0);
  Value *Indices = Found->getOperand(1);
  if (!isa<Constant>(Table) || !isKnownNonNegative(Indices, I.getDataLayout()))
    return nullptr;
  IRBuilder<> B(&I);
  return B.CreateCall(cast<CallInst>(I.getOperand(0))->getCalledFunction(),
                      {B.CreateAdd(Table, Offset), Indices});
}

bool X86Target::useOwnInstructions(Function &F) const {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!isa<FixedVectorType>(I.getType()))
      continue;
    Value *New = isa<CastInst>(I) ? extendedHalf(I) : offsetTable(I);
    if (!New && has("+avx512bw"))
      New = shiftedInWords(I);
    if (!New && hasFMA())
      New = asAlternatingSum(I);
    if (!New && has("+ssse3"))
      New = roundedProduct(I, byteRegisterBits());
    if (New)
      I.replaceAllUsesWith(New);
    Changed |= New != nullptr;
  }
  return Changed;
}

/// Four products of signed bytes in each lane, by the instruction for mixed
/// signs.
static Value *signedProducts(IRBuilderBase &B, Bytes Left, Bytes Right) {
  auto Widen = [&](Value *Pairs, int Factor) {
    return call(B, PMADDWD,
                {Pairs, ConstantInt::getSigned(Pairs->getType(), Factor)});
  };
  if (!Right.IsSymmetric)
    std::swap(Left, Right);
  if (Right.IsSymmetric && widthOf(Left.Lanes) <= 32) {
    Value *Size =
        B.CreateBinaryIntrinsic(Intrinsic::abs, Left.Lanes, B.getFalse());
    Value *Turned = call(B, PSIGNB, {Right.Lanes, Left.Lanes});
    return Widen(call(B, PMADDUBSW, {Size, Turned}), 1);
  }
  // The top bit counts negatively. Two products fit a short once negated.
  Value *Low = call(B, PMADDUBSW, {B.CreateAnd(Left.Lanes, 0x7F), Right.Lanes});
  Value *Top = call(B, PMADDUBSW, {B.CreateAnd(Left.Lanes, 0x80), Right.Lanes});
  return Widen(B.CreateSub(Top, Low), -1);
}

bool X86Target::addsByteProducts(unsigned Bits, bool Mixed) const {
  return Mixed && ((has("+avx512vnni") && has("+avx512vl")) ||
                   (has("+avxvnni") && Bits < 512));
}

Value *X86Target::addByteProducts(Builder &B, Value *Sum, Bytes Left,
                                  Bytes Right, bool) const {
  if (addsByteProducts(32 * widthOf(Sum), Left.Signed != Right.Signed))
    return call(B, VPDPBUSD, {Sum, Left.Lanes, Right.Lanes});
  if (Left.Signed != Right.Signed && has("+ssse3")) {
    auto Products = [&](Value *Unsigned) {
      Value *Pairs = call(B, PMADDUBSW, {Unsigned, Right.Lanes});
      return call(B, PMADDWD, {Pairs, ConstantInt::get(Pairs->getType(), 1)});
    };
    // The sum of a pair saturates, unless it is small or has only one term.
    if (Left.Bits + Right.Bits < 16)
      return B.CreateAdd(Sum, Products(Left.Lanes));
    auto Only = [&](unsigned Kept) {
      return Products(
          asIntegers(B, B.CreateAnd(asIntegers(B, Left.Lanes, 16), Kept), 8));
    };
    Value *Even = Only(0x00FF);
    return B.CreateAdd(Sum, B.CreateAdd(Even, Only(0xFF00)));
  }
  if (Left.Signed && has("+ssse3"))
    return B.CreateAdd(Sum, signedProducts(B, Left, Right));
  auto Extend = [&](Bytes Of, bool Odd) {
    Value *Pairs = asIntegers(B, Of.Lanes, 16);
    Value *OnTop = Odd ? Pairs : B.CreateShl(Pairs, 8);
    return Of.Signed ? B.CreateAShr(OnTop, 8) : B.CreateLShr(OnTop, 8);
  };
  Value *Even = call(B, PMADDWD, {Extend(Left, false), Extend(Right, false)});
  Value *Odd = call(B, PMADDWD, {Extend(Left, true), Extend(Right, true)});
  return B.CreateAdd(Sum, B.CreateAdd(Even, Odd));
}

/// The back end fuses the two into VNNI's instruction where that pays.
Value *X86Target::addPairs(Builder &B, Value *Sum, Value *Left,
                           Value *Right) const {
  if (!addsPairsOf(elementBits(Left)))
    return Target::addPairs(B, Sum, Left, Right);
  return B.CreateAdd(Sum, call(B, elementBits(Left) == 8 ? PMADDUBSW : PMADDWD,
                               {Left, Right}));
}

Value *X86Target::addDistances(Builder &B, Value *Sum, Value *Left,
                               Value *Right) const {
  return B.CreateAdd(Sum, asIntegers(B, call(B, PSADBW, {Left, Right}), 32));
}

Value *X86Target::multiplyCarryless(Builder &B, Value *Left,
                                    Value *Right) const {
  if (!has("+pclmul") || Left->getType()->isVectorTy())
    return Target::multiplyCarryless(B, Left, Right);
  Value *First = B.CreateVectorSplat(2, Left);
  Value *Second = B.CreateVectorSplat(2, Right);
  return B.CreateExtractElement(
      B.CreateIntrinsic(x86_pclmulqdq, {First, Second, B.getInt8(0)}),
      uint64_t{0});
}

} // namespace lanewise::x86

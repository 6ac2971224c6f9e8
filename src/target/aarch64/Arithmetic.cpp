#include "target/aarch64/AArch64.h"

#include "target/aarch64/Registers.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::aarch64 {

using namespace Intrinsic;

/// An instruction of SVE whose result is like its first operand.
static Value *inSVE(IRBuilderBase &B, ID Which, ArrayRef<Value *> Operands) {
  auto Scalable = map_to_vector<3>(
      Operands, [&](Value *Operand) { return toScalable(B, Operand); });
  return fromScalable(
      B, B.CreateIntrinsic(Scalable.front()->getType(), Which, Scalable),
      widthOf(Operands.front()));
}

Value *AArch64Target::multiplyHigh(Builder &B, Value *Left,
                                   Value *Right) const {
  if (!SVE)
    return Target::multiplyHigh(B, Left, Right);
  unsigned Count = widthOf(Left);
  Value *High =
      B.CreateIntrinsic(aarch64_sve_umulh_u, scalableOf(B.getInt16Ty()),
                        {toPredicate(B, nullptr, B.getInt16Ty(), Count),
                         toScalable(B, Left), toScalable(B, Right)});
  return fromScalable(B, High, Count);
}

/// NEON widens as it computes, and streaming code is restated later.
bool AArch64Target::prefersEvenAndOdd() const { return NEON && isWide(); }

bool AArch64Target::addsByteProducts(unsigned Bits, bool Mixed) const {
  return (!Mixed || has("+i8mm")) && (SVE || hasNEONDot(Bits));
}

Value *AArch64Target::addByteProducts(Builder &B, Value *Sum, Bytes Left,
                                      Bytes Right, bool Loose) const {
  Type *Ty = Sum->getType();
  unsigned Lanes = widthOf(Sum);
  if (addsByteProducts(32 * Lanes, Left.Signed != Right.Signed)) {
    unsigned Signs = Left.Signed + Right.Signed;
    if (hasNEONDot(32 * Lanes))
      return B.CreateIntrinsic(Ty,
                               std::array{aarch64_neon_udot, aarch64_neon_usdot,
                                          aarch64_neon_sdot}[Signs],
                               {Sum, Left.Lanes, Right.Lanes});
    return inSVE(B,
                 std::array{aarch64_sve_udot, aarch64_sve_usdot,
                            aarch64_sve_sdot}[Signs],
                 {Sum, Left.Lanes, Right.Lanes});
  }
  if (!NEON || 32 * Lanes != NEONBits)
    return Target::addByteProducts(B, Sum, Left, Right, Loose);

  auto AddPairs = [&](Value *Terms, bool Signed) {
    return B.CreateIntrinsic(
        FixedVectorType::get(B.getIntNTy(2 * elementBits(Terms)),
                             widthOf(Terms) / 2),
        Signed ? aarch64_neon_saddlp : aarch64_neon_uaddlp, Terms);
  };
  for (auto [Terms, Factor] : {std::pair(Left, Right), {Right, Left}})
    if (PatternMatch::match(Factor.Lanes, PatternMatch::m_One()))
      return B.CreateAdd(
          Sum, AddPairs(AddPairs(Terms.Lanes, Terms.Signed), Terms.Signed));
  Value *Products = multiplyAsShorts(B, Left, Right);
  auto Pairs = [&](unsigned Start) {
    return AddPairs(sliceOf(B, Products, Start, 2 * Lanes), Right.Signed);
  };
  Value *Low = Pairs(0);
  Value *High = Pairs(2 * Lanes);
  return Loose ? B.CreateAdd(B.CreateAdd(Sum, Low), High)
               : B.CreateAdd(Sum, B.CreateIntrinsic(Ty, aarch64_neon_addp,
                                                    {Low, High}));
}

Value *AArch64Target::addByteTiles(Builder &B, Value *Sum, Bytes Rows,
                                   Bytes Columns) const {
  unsigned Signs = Rows.Signed + Columns.Signed;
  if (!isWide())
    return B.CreateIntrinsic(Sum->getType(),
                             std::array{aarch64_neon_ummla, aarch64_neon_usmmla,
                                        aarch64_neon_smmla}[Signs],
                             {Sum, Rows.Lanes, Columns.Lanes});
  return inSVE(B,
               std::array{aarch64_sve_ummla, aarch64_sve_usmmla,
                          aarch64_sve_smmla}[Signs],
               {Sum, Rows.Lanes, Columns.Lanes});
}

std::pair<Value *, Value *>
AArch64Target::lookUpNibbles(Builder &B, Value *Packed, Constant *Table) const {
  Function &Owner = *B.GetInsertBlock()->getParent();
  if (!Owner.hasFnAttribute("aarch64_new_zt0")) {
    Owner.addFnAttr("aarch64_new_zt0");
    // An entry has 32 bits.
    std::array<uint8_t, 64> Words{};
    for (unsigned Entry : seq(widthOf(Table)))
      Words[4 * Entry] =
          cast<ConstantInt>(Table->getAggregateElement(Entry))->getZExtValue();
    IRBuilder<> Entry(&Owner.front(),
                      Owner.front().getFirstNonPHIOrDbgOrAlloca());
    Entry.CreateIntrinsic(
        aarch64_sme_ldr_zt,
        {B.getInt32(0), byteTable(*Owner.getParent(),
                                  "lanewise.nibbles." + toHex(Words), Words)});
  }
  Value *Both =
      B.CreateIntrinsic(aarch64_sme_luti4_lane_zt_x2, scalableOf(B.getInt8Ty()),
                        {B.getInt32(0), toScalable(B, Packed), B.getInt32(0)});
  Value *Low = fromScalable(B, B.CreateExtractValue(Both, 0), widthOf(Packed));
  return {Low, fromScalable(B, B.CreateExtractValue(Both, 1), widthOf(Packed))};
}

Value *AArch64Target::multiplyCarryless(Builder &B, Value *Left,
                                        Value *Right) const {
  if (!NEON || !has("+aes") || Left->getType()->isVectorTy() ||
      DL.isBigEndian())
    return Target::multiplyCarryless(B, Left, Right);
  Value *Product = B.CreateIntrinsic(aarch64_neon_pmull64, {Left, Right});
  return B.CreateExtractElement(asIntegers(B, Product, 64), uint64_t{0});
}

bool AArch64Target::addsRealPairs(Type *Short) const {
  if (Short->isBFloatTy())
    return has("+bf16") && (NEON || SVE);
  return NEON && !isWide() ? has("+fp16fml") : Streams || has("+sve2");
}

Value *AArch64Target::addRealPairs(Builder &B, Value *Sum, Value *Left,
                                   Value *Right) const {
  auto Add = [&](ID InNEON, ID Scalable) {
    Sum = NEON && !isWide()
              ? B.CreateIntrinsic(Sum->getType(), InNEON, {Sum, Left, Right})
              : inSVE(B, Scalable, {Sum, Left, Right});
  };
  if (Left->getType()->getScalarType()->isBFloatTy()) {
    Add(aarch64_neon_bfdot, aarch64_sve_bfdot);
  } else {
    Add(aarch64_neon_fmlal, aarch64_sve_fmlalb);
    Add(aarch64_neon_fmlal2, aarch64_sve_fmlalt);
  }
  return Sum;
}

Value *AArch64Target::scale(Builder &B, Value *X, Value *Power) const {
  VectorType *Reals = scalableOf(X->getType()->getScalarType());
  VectorType *Integers = VectorType::getInteger(Reals);
  Constant *All = ConstantInt::getTrue(CmpInst::makeCmpResultType(Reals));
  Value *Saturated = B.CreateIntrinsic(
      Integers, aarch64_sve_fcvtzs,
      {PoisonValue::get(Integers), All, toScalable(B, Power)});
  Value *Scaled = B.CreateIntrinsic(Reals, aarch64_sve_fscale,
                                    {All, toScalable(B, X), Saturated});
  return fromScalable(B, Scaled, widthOf(X));
}

Value *AArch64Target::floatTrapsAreOff(Builder &B) const {
  constexpr uint64_t EnableBits = 0x9f00;
  return B.CreateIsNull(
      B.CreateAnd(B.CreateIntrinsic(aarch64_get_fpcr, {}), EnableBits));
}

} // namespace lanewise::aarch64

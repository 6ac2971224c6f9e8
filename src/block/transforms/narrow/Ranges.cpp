#include "block/transforms/narrow/Ranges.h"

#include "block/ir/Access.h"
#include "block/ir/Op.h"
#include "support/Vectors.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

/// Bounds a polynomial that is linear in each unknown, whose extremes lie at
/// the corners of the unknowns' box. That shows `x * a + y * (255 - a)` to fit
/// 16 bits, which the ranges of its terms do not.
class Corners {
public:
  explicit Corners(const Ranges &Known) : Known(Known) {}

  ConstantRange bound(const Instruction &Sum);

private:
  static constexpr unsigned MaxUnknowns = 6;
  static constexpr unsigned MaxDepth = 4;

  struct Polynomial {
    /// Bit u of an index says whether unknown u is at its greatest.
    std::array<int64_t, 1U << MaxUnknowns> At;
    unsigned Unknowns = 0;
  };

  Polynomial of(const Value *V, unsigned Depth);
  Polynomial unknown(const ConstantRange &Range, unsigned Index);
  Polynomial named(const Value *V, unsigned Opcode, const ConstantRange &Range);
  Polynomial constant(int64_t Number);
  Polynomial combine(unsigned Opcode, Polynomial Left, const Polynomial &Right);

  const Ranges &Known;
  /// An unknown is a value, and the cast that it is read through or 0.
  SmallDenseMap<std::pair<const Value *, unsigned>, unsigned> Names;
  unsigned Count = 0;
  bool Failed = false;
};

Corners::Polynomial Corners::constant(int64_t Number) {
  Polynomial Result;
  Result.At.fill(Number);
  return Result;
}

Corners::Polynomial Corners::unknown(const ConstantRange &Range,
                                     unsigned Index) {
  Failed |= Index >= MaxUnknowns || Range.isEmptySet();
  Polynomial Result = constant(0);
  if (Failed)
    return Result;
  Result.Unknowns = 1U << Index;
  for (auto [Corner, Number] : enumerate(Result.At))
    Number =
        (Corner & Result.Unknowns ? Range.getSignedMax() : Range.getSignedMin())
            .getSExtValue();
  return Result;
}

Corners::Polynomial Corners::named(const Value *V, unsigned Opcode,
                                   const ConstantRange &Range) {
  if (const APInt *Number = Range.getSingleElement())
    return constant(Number->getSExtValue());
  auto [Entry, IsNew] = Names.try_emplace({V, Opcode}, Count);
  Count += IsNew;
  return unknown(Range, Entry->second);
}

Corners::Polynomial Corners::combine(unsigned Opcode, Polynomial Left,
                                     const Polynomial &Right) {
  for (auto [X, Y] : zip(Left.At, Right.At))
    Failed |= (Opcode == Instruction::Add   ? AddOverflow(X, Y, X)
               : Opcode == Instruction::Sub ? SubOverflow(X, Y, X)
                                            : MulOverflow(X, Y, X)) != 0;
  Left.Unknowns |= Right.Unknowns;
  return Left;
}

Corners::Polynomial Corners::of(const Value *V, unsigned Depth) {
  if (const Value *Scalar = getSplatValue(V))
    V = Scalar;
  const Value *X = nullptr;
  const Value *Y = nullptr;
  const APInt *C = nullptr;
  if (match(V, m_ZExt(m_Not(m_Value(X)))))
    return combine(
        Instruction::Sub, constant(maxUIntN(elementBits(X))),
        named(X, Instruction::ZExt, Known[X].zeroExtend(elementBits(V))));
  if (match(V, m_ZExtOrSExt(m_Value(X))))
    return named(X, Operator::getOpcode(V), Known[V]);
  if (Depth == MaxDepth || Failed)
    return named(V, 0, Known[V]);

  if (match(V, m_Xor(m_Value(X), m_LowBitMask(C))) && !C->isNegative() &&
      Known[X].getUnsignedMax().ule(*C))
    return combine(Instruction::Sub, constant(C->getSExtValue()),
                   of(X, Depth + 1));
  if (match(V, m_Shl(m_Value(X), m_APInt(C))) && C->ult(32))
    return combine(Instruction::Mul, of(X, Depth + 1),
                   constant(int64_t{1} << C->getZExtValue()));
  unsigned Opcode = Instruction::Add;
  if (match(V, m_Sub(m_Value(X), m_Value(Y))) ||
      match(V, m_Mul(m_Value(X), m_Value(Y))))
    Opcode = Operator::getOpcode(V);
  else if (!match(V, m_AddLike(m_Value(X), m_Value(Y))))
    return named(V, 0, Known[V]);
  Polynomial Left = of(X, Depth + 1);
  Polynomial Right = of(Y, Depth + 1);
  // A square is not linear, so forget that its factors are related.
  if (Opcode == Instruction::Mul && (Left.Unknowns & Right.Unknowns))
    Right = unknown(Known[Y], Count++);
  return combine(Opcode, Left, Right);
}

ConstantRange Corners::bound(const Instruction &Sum) {
  unsigned Bits = elementBits(&Sum);
  Polynomial Whole = of(&Sum, 0);
  auto [Least, Greatest] = std::ranges::minmax(Whole.At);
  if (Failed || !isIntN(Bits, Least) || !isIntN(Bits, Greatest))
    return ConstantRange::getFull(Bits);
  return ConstantRange::getNonEmpty(APInt(Bits, Least, true),
                                    APInt(Bits, Greatest, true) + 1);
}

/// Of \p Count values within \p Each. It is worked out wide, so as not to wrap.
ConstantRange sumOf(const ConstantRange &Each, uint64_t Count) {
  constexpr unsigned Wide = 128;
  if (Each.isEmptySet())
    return Each;
  return ConstantRange(Each.getSignedMin().sext(Wide) * Count,
                       (Each.getSignedMax().sext(Wide) * Count) + 1)
      .truncate(Each.getBitWidth());
}

/// If every lane of \p I is an entry of a table of constants.
std::optional<ConstantRange> rangeOfTable(const Instruction &I) {
  std::optional<Access> Load = Access::of(I);
  auto *Table = Load && Load->Scattered && !Load->isMasked()
                    ? dyn_cast_if_present<Constant>(Load->Scattered->Table)
                    : nullptr;
  if (!Table)
    return std::nullopt;
  ConstantRange All = ConstantRange::getEmpty(elementBits(&I));
  for (uint64_t Index : seq(Load->Scattered->Entries)) {
    auto *Entry = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConstPtr(
        Table, Load->Element, APInt(64, Index * elementBits(&I) / 8),
        I.getDataLayout()));
    if (!Entry)
      return std::nullopt;
    All = All.unionWith(Entry->getValue(), ConstantRange::Signed);
  }
  return All;
}

} // namespace

Fit::Fit(const ConstantRange &Range) : Signed(!Range.isAllNonNegative()) {
  Bits = Signed ? Range.getMinSignedBits() : Range.getActiveBits();
}

Ranges::Ranges(Function &F, DenseMap<const Value *, ConstantRange> Assumed)
    : Known(std::move(Assumed)) {
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block) {
      if (!I.getType()->isIntOrIntVectorTy() || elementBits(&I) > 64)
        continue;
      if (isa<FixedVectorType>(I.getType()))
        Sources.try_emplace(&I, findSource(I));
      ConstantRange Range = rangeOf(I);
      if (hasNarrowSource(&I) && Fit(Range).Bits > 16 &&
          is_contained({Instruction::Add, Instruction::Sub}, I.getOpcode()))
        Range =
            Range.intersectWith(Corners(*this).bound(I), ConstantRange::Signed);
      Known.try_emplace(&I, Range);
    }
}

ConstantRange Ranges::operator[](const Value *V) const {
  if (auto Found = Known.find(V); Found != Known.end())
    return Found->second;
  if (isa<PoisonValue>(V))
    return ConstantRange::getEmpty(elementBits(V));
  if (const auto *Fixed = dyn_cast<Constant>(V))
    return Fixed->toConstantRange();
  return ConstantRange::getFull(elementBits(V));
}

ConstantRange Ranges::rangeOf(const Instruction &I) const {
  auto In = [&](unsigned Index) { return (*this)[I.getOperand(Index)]; };
  if (const auto *Binary = dyn_cast<BinaryOperator>(&I))
    return match(&I, m_DisjointOr(m_Value(), m_Value()))
               ? In(0).add(In(1)).intersectWith(In(0).binaryOr(In(1)),
                                                ConstantRange::Signed)
               : In(0).binaryOp(Binary->getOpcode(), In(1));
  if (isa<ZExtInst, SExtInst, TruncInst>(I))
    return In(0).castOp(cast<CastInst>(I).getOpcode(), elementBits(&I));
  if (const auto *Call = dyn_cast<CallInst>(&I);
      Call && Call->getRange() && !isa<IntrinsicInst>(I))
    return Call->getRange().value();
  if (std::optional<ConstantRange> Entries = rangeOfTable(I))
    return *Entries;
  if (isBroadcast(&I) || isa<ExtractElementInst>(I))
    return In(0);
  if (std::optional<Op> Own = Op::of(&I);
      Own && Own->Is == Opcode::Reduce && Own->Function == "add") {
    const Value *Terms = nullptr;
    Constant *Weights = nullptr;
    if (I.getType()->isVectorTy() ||
        !match(I.getOperand(0), m_Mul(m_Value(Terms), m_ImmConstant(Weights))))
      return sumOf(In(0), Own->Whole.only(Own->Along).size());
    ConstantRange Total(APInt::getZero(elementBits(&I)));
    for (unsigned Lane : seq(widthOf(Weights)))
      Total = Total.add(
          (*this)[Terms].multiply((*this)[Weights->getAggregateElement(Lane)]));
    return Total;
  }
  if (isa<SelectInst>(I))
    return In(1).unionWith(In(2), ConstantRange::Signed);
  if (isa<ShuffleVectorInst, InsertElementInst>(I))
    return In(0).unionWith(In(1), ConstantRange::Signed);
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && ConstantRange::isIntrinsicSupported(Call->getIntrinsicID()))
    return ConstantRange::intrinsic(
        Call->getIntrinsicID(), map_to_vector<2>(seq(Call->arg_size()), In));
  return ConstantRange::fromKnownBits(computeKnownBits(&I, I.getDataLayout()),
                                      /*IsSigned=*/false);
}

unsigned Ranges::sourceOf(const Value *V) const {
  if (isa<Constant>(V) || !V->getType()->isVectorTy())
    return 0;
  return Sources.lookup_or(V, Wide);
}

unsigned Ranges::findSource(const Instruction &I) const {
  // Along the dimension that fills registers, it repeats a scalar in each.
  if (std::optional<Op> Own = Op::of(&I); Own && Own->Is == Opcode::Broadcast)
    return contains(Own->Along, countr_zero(Own->Whole.dims()))
               ? 0
               : sourceOf(I.getOperand(0));
  unsigned Widest = 0;
  // The condition of a select is no part of its value.
  for (const Value *Operand : drop_begin(I.operands(), isa<SelectInst>(I)))
    Widest = std::max(Widest, sourceOf(Operand));
  unsigned Bits = elementBits(&I);
  unsigned Own = Bits == 8 || Bits == 16 || Bits == 32 ? Bits : Wide;
  if (isa<InsertElementInst>(I))
    return Widest == 0 ? 0 : Own;
  if (isa<BinaryOperator, ZExtInst, SExtInst, TruncInst, SelectInst, ICmpInst,
          MinMaxIntrinsic, ShuffleVectorInst>(I) ||
      match(&I, m_Intrinsic<Intrinsic::abs>()))
    return std::min(Widest, Own);
  return Own;
}

} // namespace lanewise::block

#include "block/transforms/FixedIndices.h"

#include "block/ir/Access.h"
#include "support/Sanitizers.h"
#include "support/Vectors.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

namespace {

constexpr unsigned MaxDepth = 8, MostLanes = 1024;
/// The most elements that are loaded for each lane.
constexpr int64_t MostPerLane = 4;

/// Lane k is `Scalar + Offsets[k] + Rows[k] * Stride`, which wraps round only
/// in 64 bits.
struct Pattern {
  Value *Scalar = nullptr;
  SmallVector<int64_t> Offsets = {};
  Value *Stride = nullptr;
  SmallVector<int64_t> Rows = {};
  /// The low bits of Scalar that are 0, and whether it may be negative.
  unsigned Zeros = 64;
  bool MayBeNegative = false;

  /// Whether the offsets lie within those bits, so that nothing is carried.
  bool isDisjoint() const {
    return !Stride && all_of(Offsets, [&](int64_t Offset) {
      return Offset >= 0 && isUIntN(std::min(Zeros, 62U), Offset);
    });
  }
};

class PatternFinder {
public:
  PatternFinder(IRBuilderBase &B, ScalarEvolution &SE) : B(B), SE(SE) {}

  /// With the lanes of \p V read as signed.
  std::optional<Pattern> of(Value *V, unsigned Depth = 0);

private:
  std::optional<Pattern> ofSum(BinaryOperator &Sum, unsigned Depth);
  std::optional<Pattern> ofStep(BinaryOperator &Step, uint64_t Amount,
                                Pattern Own);

  IRBuilderBase &B;
  ScalarEvolution &SE;
};

std::optional<Pattern> PatternFinder::ofSum(BinaryOperator &Sum,
                                            unsigned Depth) {
  std::optional<Pattern> Own = of(Sum.getOperand(0), Depth + 1);
  std::optional<Pattern> Other =
      Own ? of(Sum.getOperand(1), Depth + 1) : std::nullopt;
  if (!Own || !Other || (Own->Stride && Other->Stride))
    return std::nullopt;
  if (Other->Stride)
    std::swap(Own, Other);
  bool HasBoth = Own->Scalar && Other->Scalar;
  Own->Scalar = plus(B, Own->Scalar, Other->Scalar);
  Own->Zeros = std::min(Own->Zeros, Other->Zeros);
  Own->MayBeNegative |= Other->MayBeNegative;
  for (auto [Offset, More] : zip_equal(Own->Offsets, Other->Offsets))
    Offset += More;
  bool IsExact =
      elementBits(&Sum) == 64 || Sum.getOpcode() == Instruction::Or ||
      Sum.hasNoSignedWrap() ||
      (!HasBoth && Own->isDisjoint() && Own->Zeros < elementBits(&Sum));
  return IsExact ? Own : std::nullopt;
}

/// \p Step applies the constant \p Amount to \p Own.
std::optional<Pattern> PatternFinder::ofStep(BinaryOperator &Step,
                                             uint64_t Amount, Pattern Own) {
  constexpr uint64_t Small = 1 << 20;
  unsigned Opcode = Step.getOpcode();
  if (Opcode == Instruction::Shl || Opcode == Instruction::Mul) {
    uint64_t Factor = Opcode == Instruction::Mul
                          ? Amount
                          : uint64_t{1} << std::min<uint64_t>(Amount, 63);
    if (Factor >= Small || Factor == 0 ||
        !isUIntN(elementBits(&Step) - 1, Factor) ||
        (elementBits(&Step) != 64 && !Step.hasNoSignedWrap()))
      return std::nullopt;
    Own.Scalar = times(B, Own.Scalar, B.getInt64(Factor));
    Own.Zeros = std::min(64U, Own.Zeros + countr_zero(Factor));
    for (int64_t &Number : concat<int64_t>(Own.Offsets, Own.Rows))
      if (MulOverflow(Number, static_cast<int64_t>(Factor), Number) ||
          !isInt<40>(Number))
        return std::nullopt;
    return Own;
  }
  if (Opcode == Instruction::SDiv && has_single_bit(Amount) && Amount < Small &&
      !Own.Stride && Log2_64(Amount) <= Own.Zeros &&
      all_of(
          Own.Offsets,
          [&](int64_t Offset) {
            return Offset % static_cast<int64_t>(Amount) == 0;
          })) {
    // Nothing is rounded, so the sign does not matter.
    Own.Scalar =
        Own.Scalar ? B.CreateAShr(Own.Scalar, Log2_64(Amount)) : nullptr;
    Own.Zeros -= Log2_64(Amount);
    for (int64_t &Offset : Own.Offsets)
      Offset /= static_cast<int64_t>(Amount);
    return Own;
  }
  if (!Own.isDisjoint())
    return std::nullopt;
  if (Opcode == Instruction::Xor &&
      isUIntN(std::min(Own.Zeros, elementBits(&Step) - 2), Amount)) {
    for (int64_t &Offset : Own.Offsets)
      Offset = static_cast<int64_t>(Offset ^ Amount);
    return Own;
  }
  if (Opcode == Instruction::And) {
    auto Kept = static_cast<uint64_t>(SignExtend64(Amount, elementBits(&Step)));
    Own.Scalar = Own.Scalar && !isUIntN(Own.Zeros, Kept)
                     ? B.CreateAnd(Own.Scalar, Kept)
                     : nullptr;
    for (int64_t &Offset : Own.Offsets)
      Offset = static_cast<int64_t>(Offset & Kept);
    return Own;
  }
  bool Divides = Opcode == Instruction::SDiv && has_single_bit(Amount);
  uint64_t Shift = Divides ? Log2_64(Amount) : Amount;
  if (!(Divides || Step.isShift()) ||
      Shift > std::min(Own.Zeros, elementBits(&Step) - 2) ||
      (Own.MayBeNegative && Opcode != Instruction::AShr &&
       (Divides || elementBits(&Step) != 64)))
    return std::nullopt;
  if (Own.Scalar)
    Own.Scalar = Opcode == Instruction::AShr ? B.CreateAShr(Own.Scalar, Shift)
                                             : B.CreateLShr(Own.Scalar, Shift);
  Own.Zeros -= Shift;
  for (int64_t &Offset : Own.Offsets)
    Offset >>= Shift;
  return Own;
}

std::optional<Pattern> PatternFinder::of(Value *V, unsigned Depth) {
  Pattern Own{.Offsets = SmallVector<int64_t>(widthOf(V))};
  if (auto *Known = dyn_cast<Constant>(V)) {
    for (auto [Lane, Offset] : enumerate(Own.Offsets)) {
      auto *Number =
          dyn_cast_if_present<ConstantInt>(Known->getAggregateElement(Lane));
      if (!Number || !Number->getValue().isSignedIntN(32))
        return std::nullopt;
      Offset = Number->getSExtValue();
    }
    return Own;
  }
  if (Value *Scalar = getSplatValue(V); Scalar && elementBits(V) <= 64) {
    Own.Scalar = B.CreateSExt(Scalar, B.getInt64Ty());
    Own.Zeros = SE.getMinTrailingZeros(SE.getSCEV(Scalar));
    Own.MayBeNegative = !SE.isKnownNonNegative(SE.getSCEV(Scalar));
    return Own;
  }
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth == MaxDepth)
    return std::nullopt;
  if (match(I, m_AddLike(m_Value(), m_Value())))
    return ofSum(cast<BinaryOperator>(*I), Depth);
  if (!isa<BinaryOperator, CastInst>(I) && !isBroadcast(I))
    return std::nullopt;
  std::optional<Pattern> From =
      isa<FixedVectorType>(I->getOperand(0)->getType()) &&
              I->getOperand(0)->getType()->isIntOrIntVectorTy()
          ? of(I->getOperand(0), Depth + 1)
          : std::nullopt;
  if (!From || isa<SExtInst>(I))
    return From;
  if (std::optional<Op> Repeat = Op::of(I)) {
    for (auto *Numbers : {&From->Offsets, &From->Rows})
      if (!Numbers->empty())
        *Numbers = map_to_vector(seq(widthOf(I)), [&](unsigned Lane) {
          return (*Numbers)[Repeat->Whole.without(Repeat->Along)
                                .flatIndex(Repeat->Whole.coordOf(Lane))];
        });
    return From;
  }
  if (isa<ZExtInst>(I) && From->isDisjoint()) {
    if (From->Scalar)
      From->Scalar =
          B.CreateAnd(From->Scalar, maxUIntN(elementBits(I->getOperand(0))));
    From->MayBeNegative = false;
    return From;
  }
  if (isa<CastInst>(I))
    return match(I, m_CombineOr(m_NNegZExt(m_Value()), m_NSWTrunc(m_Value())))
               ? From
               : std::nullopt;
  if (uint64_t Amount = 0; match(I->getOperand(1), m_ConstantInt(Amount)))
    return ofStep(cast<BinaryOperator>(*I), Amount, *From);
  std::optional<Pattern> Rows = of(I->getOperand(1), Depth + 1);
  if (I->getOpcode() != Instruction::Mul || !Rows ||
      !getSplatValue(I->getOperand(0)) || Rows->Stride ||
      (elementBits(I) != 64 && !I->hasNoSignedWrap()))
    return std::nullopt;
  Own.Stride = From->Scalar;
  Own.Rows = Rows->Offsets;
  Own.Scalar = times(B, Rows->Scalar, Own.Stride);
  Own.Zeros = 0;
  Own.MayBeNegative = true;
  return Own.Stride ? std::optional(Own) : std::nullopt;
}

/// Rewrites one access, whose lanes lie at the elements that a pattern counts.
class Rewriter {
public:
  Rewriter(Instruction &Old, const Access &Where, const Target &Machine)
      : B(&Old), Old(Old), Where(Where), Machine(Machine),
        Size(static_cast<int64_t>(
            Old.getDataLayout().getTypeStoreSize(Where.Element))) {}

  bool run(ScalarEvolution &SE);

private:
  bool findActive();
  /// With the first \p Row lanes in one range of memory, and the others in like
  /// ranges at even distances.
  bool rewrite(Value *Base, const Pattern &At, unsigned Row);

  IRBuilder<> B;
  Instruction &Old;
  const Access &Where;
  const Target &Machine;
  int64_t Size;
  /// By the constant parts of the mask.
  SmallVector<bool> Active;
  SmallVector<Prefix, 1> Counts;
};

bool Rewriter::findActive() {
  Active.assign(Where.Whole.size(), true);
  auto *Bits = dyn_cast_if_present<Constant>(Where.Bits);
  if (Where.Bits && (!Bits || Where.BitsAlong == 0))
    return false;
  for (const Prefix &Limit : Where.Prefixes)
    if (!isa<ConstantInt>(Limit.Count))
      Counts.push_back(Limit);
  for (auto [Flat, IsActive] : enumerate(Active)) {
    Coord At = Where.Whole.coordOf(Flat);
    for (const Prefix &Limit : Where.Prefixes)
      if (auto *Count = dyn_cast<ConstantInt>(Limit.Count))
        IsActive &= At[Limit.Dim] < Count->getZExtValue();
    if (Constant *Bit =
            Bits ? Bits->getAggregateElement(
                       Where.Whole.only(Where.BitsAlong).flatIndex(At))
                 : B.getTrue())
      IsActive &= Bit->isOneValue();
    else
      return false;
  }
  return is_contained(Active, true);
}

bool Rewriter::rewrite(Value *Base, const Pattern &At, unsigned Row) {
  unsigned First = Where.firstDim();
  bool IsFlat = Row == Where.Whole.size();
  auto RowOf = [&](unsigned Flat) { return At.Stride ? At.Rows[Flat] : 0; };
  auto Lanes =
      filter_to_vector(seq(Row), [&](unsigned Lane) { return Active[Lane]; });
  if (Lanes.empty() || (!IsFlat && is_contained(Active, false)))
    return false;
  auto [Low, High] = std::ranges::minmax(
      map_range(Lanes, [&](unsigned Lane) { return At.Offsets[Lane]; }));
  int64_t Span = High - Low + 1;
  if (Span > MostPerLane * Row || any_of(Lanes, [&](unsigned Lane) {
        return RowOf(Lane) != RowOf(Lanes[0]);
      }))
    return false;

  Access New{.Element = Where.Element,
             .Whole = IsFlat ? Shape() : Where.Whole,
             .Alignment = commonAlignment(Where.Alignment, Size),
             .Form = Affine(),
             .Original = &Old};
  New.Whole[First] = Span;
  auto Step = [&](unsigned Dim) {
    return Where.Whole.only((1U << Dim) - 1).size();
  };
  auto Later = dimsIn(IsFlat ? 0 : Where.Whole.dims() & ~(1U << First));
  SmallVector<int> Mask(Where.Whole.size(), PoisonMaskElem);
  for (unsigned Flat : seq(Where.Whole.size())) {
    std::pair Expected(At.Offsets[Flat % Row], RowOf(Flat % Row));
    for (unsigned Dim : Later) {
      Expected.first += (At.Offsets[Step(Dim)] - At.Offsets[0]) *
                        Where.Whole.coordOf(Flat)[Dim];
      Expected.second +=
          (RowOf(Step(Dim)) - RowOf(0)) * Where.Whole.coordOf(Flat)[Dim];
    }
    if (Expected != std::pair(At.Offsets[Flat], RowOf(Flat)))
      return false;
    if (Active[Flat])
      Mask[Flat] =
          static_cast<int>(Flat / Row * Span + At.Offsets[Flat % Row] - Low);
  }
  SmallVector<int> Sources(New.Whole.size(), PoisonMaskElem);
  for (auto [Flat, Element] : enumerate(Mask))
    if (Element != PoisonMaskElem)
      Sources[Element] = static_cast<int>(Flat);
  // Out of order, the first n lanes have later ones between them.
  bool HasGaps = is_contained(Sources, PoisonMaskElem) ||
                 (!Counts.empty() && !is_sorted(Mask));
  if ((HasGaps && (Where.Stored || !mayReadGaps(*Old.getFunction()))) ||
      (Where.Stored && (Span == 1 || !Counts.empty())))
    return false;

  auto Bytes = [&](int64_t Elements, int64_t Rows) {
    return times(
        B, plus(B, B.getInt64(Elements), times(B, At.Stride, B.getInt64(Rows))),
        B.getInt64(Size));
  };
  for (const Prefix &Limit : Counts) {
    if (is_contained(Later, Limit.Dim)) {
      New.Prefixes.push_back(Limit);
      continue;
    }
    // The first n lanes need the elements up to the furthest of them.
    if (Limit.Extent != Row || Span == 1 || Lanes.size() != Row ||
        At.Offsets[0] != Low)
      return false;
    SmallVector<uint16_t> Needed{0};
    for (int Element : ArrayRef(Mask).take_front(Row))
      Needed.push_back(std::max<int>(Needed.back(), Element + 1));
    Value *Count = B.CreateExtractElement(
        ConstantDataVector::get(B.getContext(), Needed),
        B.CreateBinaryIntrinsic(Intrinsic::umin, Limit.Count, B.getInt64(Row)));
    New.Prefixes.push_back({.Dim = First,
                            .Extent = New.Whole[First],
                            .Count = B.CreateZExt(Count, B.getInt64Ty())});
  }
  Value *Offset = plus(B, times(B, At.Scalar, B.getInt64(Size)),
                       Bytes(Low, RowOf(Lanes[0])));
  New.Form->Bases = {Offset ? B.CreatePtrAdd(Base, Offset) : Base};
  New.Form->Strides[First] = B.getInt64(Size);
  for (unsigned Dim : Later)
    New.Form->Strides[Dim] = Bytes(At.Offsets[Step(Dim)] - At.Offsets[0],
                                   RowOf(Step(Dim)) - RowOf(0));
  if (Where.Stored) {
    New.Stored = B.CreateShuffleVector(Where.Stored, Sources);
    New.create(B);
  } else if (New.Whole.isScalar()) {
    LoadInst *Single = B.CreateAlignedLoad(
        Where.Element, New.Form->Bases.front(), New.Alignment);
    copyAccessMetadata(*Single, &Old);
    Old.replaceAllUsesWith(B.CreateVectorSplat(Where.Whole.size(), Single));
  } else {
    CallInst *Spanning = New.create(B);
    if (HasGaps)
      forgetAliasTags(*Spanning);
    Old.replaceAllUsesWith(B.CreateShuffleVector(Spanning, Mask));
  }
  Old.eraseFromParent();
  return true;
}

bool Rewriter::run(ScalarEvolution &SE) {
  if (!packsDensely(Old.getDataLayout(), Where.Element) ||
      Where.Whole.size() > MostLanes || !findActive())
    return false;
  if (Where.Form) {
    // A mask that the target has costs no more than the shuffle would.
    return !Where.Stored && Counts.empty() && is_contained(Active, false) &&
           Where.isDense(Old.getDataLayout()) &&
           (Where.Bits ||
            Machine.lanesOf(Where.Element) >= 2 * count(Active, true)) &&
           rewrite(Where.Form->Bases.front(),
                   {.Offsets = to_vector(seq<int64_t>(Where.Whole.size()))},
                   Where.Whole.size());
  }
  const Indexed &At = Where.Scattered.value();
  std::optional<Pattern> Own =
      At.Index->getType()->isVectorTy() && At.Scale % Size == 0
          ? PatternFinder(B, SE).of(At.Index)
          : std::nullopt;
  if (!Own)
    return false;
  Value *Factor = B.getInt64(At.Scale / Size);
  Own->Scalar = times(B, Own->Scalar, Factor);
  Own->Stride = times(B, Own->Stride, Factor);
  for (int64_t &Offset : Own->Offsets)
    Offset *= At.Scale / Size;
  return rewrite(At.Base, *Own, Where.Whole.size()) ||
         rewrite(At.Base, *Own, Where.Whole[Where.firstDim()]);
}

/// The remainder of a signed counter is often the same in every block.
bool foldRemainder(Instruction &I, ScalarEvolution &SE) {
  const APInt *Divisor = nullptr;
  if (!isa<FixedVectorType>(I.getType()) || elementBits(&I) > 64 ||
      !match(&I, m_SRem(m_Value(), m_Power2(Divisor))) || Divisor->isNegative())
    return false;
  IRBuilder<> B(&I);
  std::optional<Pattern> Own = PatternFinder(B, SE).of(I.getOperand(0));
  if (!Own || Own->MayBeNegative || !Own->isDisjoint() ||
      Divisor->logBase2() > Own->Zeros)
    return false;
  I.replaceAllUsesWith(
      ConstantVector::get(map_to_vector(Own->Offsets, [&](int64_t Offset) {
        return ConstantInt::get(I.getType()->getScalarType(),
                                Offset % Divisor->getZExtValue());
      })));
  return true;
}

} // namespace

bool shuffleFixedIndices(Function &F, FunctionAnalysisManager &AM,
                         const Target &Machine) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (std::optional<Access> Where = Access::of(I);
        Where && (!Where->Form || Where->isMasked()))
      Changed |= Rewriter(I, *Where, Machine)
                     .run(AM.getResult<ScalarEvolutionAnalysis>(F));
    else if (I.getOpcode() == Instruction::SRem)
      Changed |= foldRemainder(I, AM.getResult<ScalarEvolutionAnalysis>(F));
  return Changed;
}

} // namespace lanewise::block

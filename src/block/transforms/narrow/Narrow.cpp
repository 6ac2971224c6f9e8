#include "block/transforms/narrow/Narrow.h"

#include "block/ir/Op.h"
#include "support/Vectors.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

/// Divides a short by taking the high half of a product, which the back end
/// would follow with a shift.
struct Reciprocal {
  unsigned Factor;
  /// If so, the dividend is first increased by one.
  bool RoundedDown;
  /// Whether the factor is 2^k + 1, and is applied by shifting and adding.
  bool Shifts;
};

/// How one operation is to be done.
struct Plan {
  unsigned Bits;
  /// Whether the result is extended by its sign. For an operation that needs
  /// whole values, also whether the operands are read as signed.
  bool Signed;
  /// How many low bits of the operands must be right, other than of the amount
  /// of a shift.
  unsigned Reads;
  /// A saturating operation that gives the result from the operands of the
  /// first operand.
  Intrinsic::ID Saturating = Intrinsic::not_intrinsic;
  std::optional<Reciprocal> Divisor = {};
};

unsigned opcodeFor(const Instruction &I, bool Signed) {
  switch (I.getOpcode()) {
  case Instruction::LShr:
  case Instruction::AShr:
    return Signed ? Instruction::AShr : Instruction::LShr;
  case Instruction::SDiv:
    return Signed ? Instruction::SDiv : Instruction::UDiv;
  case Instruction::SRem:
    return Signed ? Instruction::SRem : Instruction::URem;
  default:
    return I.getOpcode();
  }
}

/// Whether bytes that are shifted by \p Amounts can be so a word at a time.
bool isEvenInWords(const Value *Amounts) {
  const auto *Known = dyn_cast<Constant>(Amounts);
  return getSplatValue(Amounts) ||
         (Known && all_of(seq(widthOf(Amounts)), [&](unsigned Lane) {
            return Known->getAggregateElement(Lane) ==
                   Known->getAggregateElement(Lane & ~3U);
          }));
}

class Narrower {
public:
  Narrower(Function &F, const Target &Machine, const Ranges &Known)
      : F(F), Machine(Machine), Known(Known) {}

  /// Users come first.
  SmallVector<std::pair<Instruction *, Plan>> planAll();

  /// The casts whose flags are about bits that will be wrong.
  SmallVector<Instruction *> LoseFlags;

private:
  bool findLongestShift(const Instruction &Shift, uint64_t &Amount) const {
    Amount = Known[Shift.getOperand(1)].getUnsignedMax().getLimitedValue();
    return Known.sourceOf(Shift.getOperand(1)) == 0 &&
           Amount < elementBits(&Shift);
  }
  std::optional<Plan> plan(Instruction &I, unsigned Needed) const;
  std::optional<Plan> planShift(Instruction &I, unsigned Needed) const;
  std::optional<Plan> planSaturation(Instruction &I) const;
  Plan planDivision(Instruction &I, Plan How) const;
  Plan planExact(Instruction &I, const ConstantRange &Operands) const;
  unsigned laneBits(const Instruction &I, unsigned AtLeast) const;
  /// A product for sums that stay wide is one instruction with them.
  bool isToBePaired(const Instruction &I,
                    const SmallPtrSetImpl<const Value *> &Narrowed) const {
    return Machine.addsPairsOf(16) && elementBits(&I) == 32 &&
           match(&I, m_c_Mul(m_ZExtOrSExt(m_Value()), m_Value())) &&
           all_of(I.users(), [&](const User *U) {
             return match(U, m_Add(m_Value(), m_Value())) &&
                    !Narrowed.contains(U);
           });
  }
  /// What comes from scalars alone is narrowed only for users that are narrow.
  bool mayNarrow(const Instruction &I, unsigned Needed) const {
    if (Known.sourceOf(&I) == 0)
      return I.getType()->isVectorTy() && Needed <= 16 && !isa<ICmpInst>(I);
    return Known.sourceOf(&I) != Ranges::Wide;
  }

  Function &F;
  const Target &Machine;
  const Ranges &Known;
};

unsigned Narrower::laneBits(const Instruction &I, unsigned AtLeast) const {
  // Division by a constant multiplies too, as do unequal shifts.
  bool Multiplies = I.getOpcode() == Instruction::Mul || I.isIntDivRem() ||
                    (I.isShift() && !isEvenInWords(I.getOperand(1)));
  return std::max({bit_ceil(AtLeast),
                   Known.sourceOf(&I) ? Known.sourceOf(&I) : 16,
                   Multiplies && !Machine.multipliesBytes() ? 16U : 8U});
}

Plan Narrower::planExact(Instruction &I, const ConstantRange &Operands) const {
  Fit Holds(Operands);
  unsigned Bits = laneBits(I, Holds.Bits);
  return {.Bits = Bits, .Signed = Holds.Signed, .Reads = Bits};
}

std::optional<Plan> Narrower::planShift(Instruction &I, unsigned Needed) const {
  uint64_t Amount = 0;
  if (!findLongestShift(I, Amount))
    return std::nullopt;
  unsigned Reads = Needed + Amount;
  Plan Partial{.Bits = laneBits(I, Reads), .Signed = false, .Reads = Reads};
  Plan Whole = planExact(I, Known[I.getOperand(0)]);
  // What a shift brings in at the top matters only if it is read.
  bool Valid =
      Amount < Whole.Bits && (!Whole.Signed || Reads <= elementBits(&I) ||
                              I.getOpcode() == Instruction::AShr);
  return Valid && Whole.Bits <= Partial.Bits ? Whole : Partial;
}

Plan Narrower::planDivision(Instruction &I, Plan How) const {
  constexpr uint64_t One = 1 << 16;
  uint64_t By = 0;
  if (How.Bits != 16 || opcodeFor(I, How.Signed) != Instruction::UDiv ||
      !match(I.getOperand(1), m_ConstantInt(By)) || has_single_bit(By))
    return How;
  // The error of the reciprocal, times the dividend, must stay below a step.
  uint64_t Most = Known[I.getOperand(0)].getUnsignedMax().getZExtValue();
  bool Down = Most * (By - One % By) >= One;
  if (Down && (Most + 1) * (One % By) >= One)
    return How;
  unsigned Factor = One / By + !Down;
  bool Shifts = !Machine.multipliesHigh() && Factor > 2 &&
                has_single_bit(Factor - 1) &&
                (Most + 1) * Factor < One * (Factor - 1);
  How.Divisor = {.Factor = Factor, .RoundedDown = Down, .Shifts = Shifts};
  return How;
}

/// InstCombine finds the signed forms itself.
std::optional<Plan> Narrower::planSaturation(Instruction &I) const {
  Value *X = nullptr;
  Value *Y = nullptr;
  const APInt *Limit = nullptr;
  auto Sum = m_Add(m_Value(X), m_Value(Y));
  bool Adds = match(&I, m_CombineOr(m_UMin(Sum, m_LowBitMask(Limit)),
                                    m_SMin(Sum, m_LowBitMask(Limit))));
  if (!Adds && !match(&I, m_SMax(m_Sub(m_Value(X), m_Value(Y)), m_Zero())))
    return std::nullopt;
  Plan Result = planExact(I, Known[X].unionWith(Known[Y]));
  if (Result.Signed || (Adds && !Limit->isMask(Result.Bits)))
    return std::nullopt;
  Result.Saturating = Adds ? Intrinsic::uadd_sat : Intrinsic::usub_sat;
  return Result;
}

/// Only the low \p Needed bits of \p I are read.
std::optional<Plan> Narrower::plan(Instruction &I, unsigned Needed) const {
  auto Operands = [&] {
    return Known[I.getOperand(0)].unionWith(Known[I.getOperand(1)],
                                            ConstantRange::Signed);
  };
  uint64_t Amount = 0;
  switch (I.getOpcode()) {
  case Instruction::Shl:
    if (!findLongestShift(I, Amount))
      return std::nullopt;
    [[fallthrough]];
  case Instruction::ShuffleVector:
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor:
  case Instruction::Select: {
    // The low bits of these depend on low bits alone.
    Fit Holds(Known[&I]);
    if (const APInt *Kept = nullptr; match(&I, m_And(m_Value(), m_APInt(Kept))))
      Needed = std::clamp(Kept->getActiveBits(), 1U, Needed);
    unsigned Bits = laneBits(
        I, std::max<unsigned>(Amount + 1, std::min(Needed, Holds.Bits)));
    return Plan{
        .Bits = Bits, .Signed = Holds.Signed, .Reads = std::min(Needed, Bits)};
  }
  case Instruction::LShr:
  case Instruction::AShr:
    return planShift(I, Needed);
  case Instruction::UDiv:
  case Instruction::URem:
    if (!Operands().isAllNonNegative())
      return std::nullopt;
    [[fallthrough]];
  case Instruction::SDiv:
  case Instruction::SRem:
    if (!match(I.getOperand(1), m_StrictlyPositive()))
      return std::nullopt;
    return planDivision(I, planExact(I, Operands()));
  case Instruction::ICmp:
    return planExact(I, Operands());
  default:
    if (isa<MinMaxIntrinsic>(I))
      return planSaturation(I).value_or(planExact(I, Operands()));
    if (match(&I, m_Intrinsic<Intrinsic::abs>()) &&
        !Known[I.getOperand(0)].isAllNonNegative())
      return planExact(I, Known[I.getOperand(0)]);
    return std::nullopt;
  }
}

/// The instruction whose operands the narrow form of \p I takes.
Instruction &operandHolder(Instruction &I, const Plan &How) {
  return How.Saturating ? *cast<Instruction>(I.getOperand(0)) : I;
}

Value *divideShorts(IRBuilderBase &B, Value *X, const Reciprocal &By) {
  if (By.RoundedDown)
    X = B.CreateAdd(X, ConstantInt::get(X->getType(), 1));
  if (By.Shifts) {
    unsigned Shift = Log2_32(By.Factor);
    return B.CreateLShr(B.CreateAdd(X, B.CreateLShr(X, Shift)), 16 - Shift);
  }
  Type *Double = X->getType()->getWithNewBitWidth(32);
  Value *Product =
      B.CreateMul(B.CreateZExt(X, Double), ConstantInt::get(Double, By.Factor));
  return B.CreateTrunc(B.CreateLShr(Product, 16), X->getType());
}

Intrinsic::ID extremeFor(ICmpInst::Predicate Test) {
  if (ICmpInst::isSigned(Test))
    return ICmpInst::isLT(Test) ? Intrinsic::smin : Intrinsic::smax;
  return ICmpInst::isLT(Test) ? Intrinsic::umin : Intrinsic::umax;
}

/// The replacement for \p I. Its operands have not been replaced yet.
Value *emit(Instruction &I, const Plan &How) {
  IRBuilder<> B(&I);
  SmallVector<Value *, 3> In;
  Instruction &Holder = operandHolder(I, How);
  for (Value *Operand : drop_begin(Holder.operands(), isa<SelectInst>(I)))
    if (Type *Ty = Operand->getType(); Ty->isVectorTy())
      In.push_back(B.CreateTrunc(Operand, Ty->getWithNewBitWidth(How.Bits)));
  auto Ordering = [&](ICmpInst::Predicate Test) {
    return How.Signed ? Test : ICmpInst::getUnsignedPredicate(Test);
  };
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return B.CreateICmp(Ordering(Compare->getPredicate()), In[0], In[1]);
  if (match(&I, m_Intrinsic<Intrinsic::abs>()))
    return B.CreateZExt(
        B.CreateBinaryIntrinsic(Intrinsic::abs, In[0], B.getFalse()),
        I.getType());

  Value *Result = nullptr;
  if (How.Saturating)
    Result = B.CreateBinaryIntrinsic(How.Saturating, In[0], In[1]);
  else if (How.Divisor)
    Result = divideShorts(B, In[0], *How.Divisor);
  else if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I))
    Result = B.CreateBinaryIntrinsic(
        extremeFor(Ordering(Extreme->getPredicate())), In[0], In[1]);
  else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    Result = B.CreateShuffleVector(In[0], In[1], Shuffle->getShuffleMask());
  else if (isa<SelectInst>(I))
    Result = B.CreateSelect(I.getOperand(0), In[0], In[1]);
  else
    Result = B.CreateBinOp(
        static_cast<Instruction::BinaryOps>(opcodeFor(I, How.Signed)), In[0],
        In[1]);
  return B.CreateIntCast(Result, I.getType(), How.Signed);
}

SmallVector<std::pair<Instruction *, Plan>> Narrower::planAll() {
  // Users come first, apart from phis, which read all of a value.
  DenseMap<const Value *, unsigned> Needs;
  auto Read = [&](const Instruction &User, unsigned Bits) {
    for (const Value *Operand : User.operands())
      Needs[Operand] = std::max(Needs.lookup(Operand), Bits);
  };
  for (BasicBlock &Block : F)
    for (PHINode &Phi : Block.phis())
      Read(Phi, Ranges::Wide);

  SmallVector<std::pair<Instruction *, Plan>> Plans;
  SmallPtrSet<const Value *, 32> Narrowed;
  for (BasicBlock *Block : post_order(&F))
    for (Instruction &I : reverse(*Block)) {
      if (!mayNarrow(I, Needs.lookup(&I))) {
        Read(I, Ranges::Wide);
        continue;
      }
      unsigned Needed = std::clamp(Needs.lookup(&I), 1U, elementBits(&I));
      if (isa<ZExtInst, SExtInst, TruncInst>(I) || isBroadcast(&I)) {
        if (Needed < elementBits(I.getOperand(0)))
          LoseFlags.push_back(&I);
        Read(I, Needed);
        continue;
      }
      std::optional<Plan> How = plan(I, Needed);
      unsigned Bits = elementBits(isa<ICmpInst>(I) ? I.getOperand(0) : &I);
      if (How && !isToBePaired(I, Narrowed) &&
          (How->Bits < Bits || (How->Bits == Bits && How->Divisor))) {
        Narrowed.insert(&I);
        Read(operandHolder(I, *How), How->Reads);
        if (I.isShift())
          Needs[I.getOperand(1)] =
              std::max(Needs.lookup(I.getOperand(1)), How->Bits);
        Plans.emplace_back(&I, *How);
      } else {
        Read(I, Ranges::Wide);
      }
    }
  return Plans;
}

} // namespace

bool narrowArithmetic(Function &F, const Target &Machine) {
  Ranges Known(F);
  Narrower Planner(F, Machine, Known);
  auto Plans = Planner.planAll();
  for (Instruction *Cast : Planner.LoseFlags)
    Cast->dropPoisonGeneratingFlags();
  SmallVector<std::pair<User *, Value *>> Shortened;
  for (auto &[I, How] : Plans) {
    Value *New = emit(*I, How);
    // InstCombine might first merge these with the like in another branch.
    if (Value *Narrow = nullptr; match(New, m_ZExtOrSExt(m_Value(Narrow))))
      for (User *U : I->users())
        if (isa<TruncInst>(U) && elementBits(U) < elementBits(Narrow)) {
          cast<TruncInst>(U)->dropPoisonGeneratingFlags();
          Shortened.emplace_back(U, Narrow);
        }
    I->replaceAllUsesWith(New);
    I->eraseFromParent();
  }
  for (auto [Cast, Narrow] : Shortened)
    Cast->setOperand(0, Narrow);
  return !Plans.empty();
}

DenseMap<const BasicBlock *, double>
operationsOnceNarrowed(Function &F, const Target &Machine,
                       const Ranges &Known) {
  DenseMap<const Instruction *, unsigned> Bits;
  for (const auto &[I, How] : Narrower(F, Machine, Known).planAll())
    Bits[I] = How.Bits;
  DenseMap<const BasicBlock *, double> Operations;
  for (const Instruction &I : instructions(F))
    if (isa<FixedVectorType>(I.getType()) &&
        isa<BinaryOperator, IntrinsicInst>(I))
      Operations[I.getParent()] +=
          divideCeil(widthOf(&I) * Bits.lookup_or(&I, elementBits(&I)),
                     Machine.registerBits());
  return Operations;
}

} // namespace lanewise::block

#include "autovec/statements/Match.h"

#include "analysis/Instructions.h"
#include "block/widen/Operations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::autovec::pack {

using namespace PatternMatch;

unsigned likeness(const Value *A, const Value *B, unsigned Depth) {
  if (A == B)
    return 4;
  if (isa<Constant>(A) && isa<Constant>(B))
    return 2;
  const auto *First = dyn_cast<Instruction>(A);
  const auto *Second = dyn_cast<Instruction>(B);
  if (!First || !Second || First->getOpcode() != Second->getOpcode())
    return 0;
  if (isa<LoadInst>(First))
    return getUnderlyingObject(First->getOperand(0)) ==
                   getUnderlyingObject(Second->getOperand(0))
               ? 4
               : 1;
  unsigned Result = 2;
  if (Depth != 0 && !isa<PHINode>(First))
    for (auto [X, Y] : zip(First->operand_values(), Second->operand_values()))
      Result += likeness(X, Y, Depth - 1) / 2;
  return Result;
}

/// Whether the vector form of \p I computes the same bits with no call.
static bool hasVectorForm(const Instruction &I) {
  if (!isLaneType(I.getType()) ||
      !all_of(I.operand_values(),
              [](const Value *V) { return isLaneType(V->getType()); }))
    return false;
  if (isa<GetElementPtrInst>(I))
    return I.getNumOperands() == 2;
  return !isa<PHINode, AllocaInst, LoadInst>(I) && !block::runsPerLane(I);
}

using Operands = SmallVector<Value *, 3>;

/// The operands of \p I, if it does what \p Model does.
static std::optional<Operands> operandsLike(const Instruction &Model,
                                            Instruction &I) {
  Operands Own(I.operand_values());
  if (const auto *Call = dyn_cast<CallInst>(&Model)) {
    if (!isa<CallInst>(I) || Own.pop_back_val() != Call->getCalledOperand() ||
        Own.size() != Call->arg_size())
      return std::nullopt;
    for (auto [Index, Argument] : enumerate(Own))
      if (Call->paramHasAttr(Index, Attribute::ImmArg) &&
          Argument != Call->getArgOperand(Index))
        return std::nullopt;
    return Own;
  }
  if (Model.isSameOperationAs(&I))
    return Own;
  const auto *Wanted = dyn_cast<CmpInst>(&Model);
  const auto *Compare = dyn_cast<CmpInst>(&I);
  if (!Wanted || !Compare ||
      Own[0]->getType() != Wanted->getOperand(0)->getType())
    return std::nullopt;
  if (Compare->getSwappedPredicate() == Wanted->getPredicate())
    return Operands{Own[1], Own[0]};
  return std::nullopt;
}

/// Operands that make \p Model, an integer operation, yield \p V. They undo
/// what the optimizer does to `x * 2` and `x + 0`.
static std::optional<Operands> operandsToYield(const Instruction &Model,
                                               Value *V, bool IsOpen) {
  Type *Ty = Model.getType();
  if (!isa<BinaryOperator>(Model) || !Ty->isIntegerTy() || Model.isIntDivRem())
    return std::nullopt;
  Value *X = nullptr;
  Value *Y = nullptr;
  const APInt *Shift = nullptr;
  unsigned Bits = Ty->getIntegerBitWidth();
  if (IsOpen && Model.getOpcode() == Instruction::Mul &&
      match(V, m_Shl(m_Value(X), m_APInt(Shift))) && Shift->ult(Bits))
    return Operands{X, ConstantInt::get(Ty, APInt(Bits, 1) << *Shift)};
  if (IsOpen && Model.getOpcode() == Instruction::Add &&
      match(V, m_DisjointOr(m_Value(X), m_Value(Y))))
    return Operands{X, Y};
  return Operands{V, ConstantExpr::getBinOpIdentity(Model.getOpcode(), Ty,
                                                    /*AllowRHSConstant=*/true)};
}

/// The lane whose operation most share, if that is half of all.
static Instruction *chooseModel(const PerLane<Instruction *> &Open,
                                size_t Lanes) {
  Instruction *Best = nullptr;
  size_t Most = 0;
  for (Instruction *Model : present(Open)) {
    if (!hasVectorForm(*Model))
      continue;
    size_t Votes = count_if(present(Open), [&](Instruction *I) {
      return operandsLike(*Model, *I).has_value() ||
             (Model->getOpcode() == Instruction::Mul &&
              match(I, m_Shl(m_Value(), m_ConstantInt())));
    });
    if (Votes > Most) {
      Best = Model;
      Most = Votes;
    }
  }
  return 2 * Most >= Lanes ? Best : nullptr;
}

std::optional<Match> matchOperation(const Tuple &Values,
                                    const PerLane<Instruction *> &Open) {
  Instruction *Model = chooseModel(Open, count_if(Values, std::identity()));
  if (!Model)
    return std::nullopt;

  SmallVector<Tuple, 3> Tuples;
  bool Rewritten = false;
  for (auto [Lane, V, I] : enumerate(Values, Open)) {
    if (!V)
      continue;
    std::optional<Operands> Own = I ? operandsLike(*Model, *I) : std::nullopt;
    if (!Own) {
      Own = operandsToYield(*Model, V, I != nullptr);
      Rewritten = true;
    }
    if (!Own)
      return std::nullopt;
    auto Fit = [&](unsigned First, unsigned Second) {
      return likeness(Model->getOperand(0), (*Own)[First]) +
             likeness(Model->getOperand(1), (*Own)[Second]);
    };
    const auto *Compare = dyn_cast<CmpInst>(Model);
    if ((Compare ? Compare->isCommutative() : Model->isCommutative()) &&
        Fit(1, 0) > Fit(0, 1))
      std::swap((*Own)[0], (*Own)[1]);
    Tuples.resize(Own->size(), Tuple(Values.size()));
    for (auto [Operand, Lanes] : zip(*Own, Tuples))
      Lanes[Lane] = Operand;
  }

  Instruction *Operation = Model->clone();
  Operation->dropUBImplyingAttrsAndMetadata();
  Operation->dropUnknownNonDebugMetadata();
  if (auto *Call = dyn_cast<CallInst>(Operation))
    Call->setAttributes({});
  if (Rewritten)
    Operation->dropPoisonGeneratingFlags();
  else
    for (const Instruction *I : present(Open))
      Operation->andIRFlags(I);
  return Match{.Operation = Operation, .Operands = std::move(Tuples)};
}

std::optional<Line> lineThrough(ArrayRef<std::optional<uint64_t>> Lanes) {
  const auto *First = find_if(Lanes, std::identity());
  const auto *Second = std::find_if(First + 1, Lanes.end(), std::identity());
  uint64_t Stride = 0;
  if (Second != Lanes.end())
    Stride = static_cast<int64_t>(**Second - **First) / (Second - First);
  Line Result{.First = **First - Stride * (First - Lanes.begin()),
              .Stride = Stride};
  for (auto [Lane, Value] : enumerate(Lanes))
    if (Value && *Value != Result.First + Stride * Lane)
      return std::nullopt;
  return Result;
}

} // namespace lanewise::autovec::pack

#include "superword/PackCost.h"

#include "simd/math/Math.h"
#include "superword/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"

#include <limits>

using namespace llvm;

namespace lanewise::superword::pack {

using pssa::Predicate;

namespace {

/// A branch, with its share of mispredictions.
constexpr double BranchCost = 2;
constexpr double AssumedTrips = 16;
/// How much longer than the average the slowest of some loops runs.
constexpr double IdleFactor = 1.5;
/// For starting again each time that a lane has left.
constexpr double DepartureCost = 30;
/// How much slower an iteration is when it waits for its mask.
constexpr double MaskWaitFactor = 2;
/// The access, and moving its mask to a predicate register.
constexpr double PredicatedAccessCost = 3;
/// For each lane of a memory access that the target takes apart.
constexpr double SlowLaneCost = 3;
/// The least for an iteration that waits for a floating-point result of the one
/// before. Costs are throughputs, of which a processor overlaps several.
constexpr double RecurrenceCost = 10;
/// How often a test passes. Scalar code skips work that vector code does.
constexpr double ScalarChance = 0.4;
constexpr double VectorChance = 0.5;

/// Serves one list.
class Estimator {
public:
  /// \p Base always holds. \p Around is the loop whose list it is, if any.
  Estimator(const simd::Target &Machine, bool IsScalar, const Predicate *Base,
            const pssa::Loop *Around = nullptr)
      : Machine(Machine), IsScalar(IsScalar), Base(Base), Around(Around) {}

  void add(const pssa::Item &I);

  Cost Sum;
  /// Whether testing a condition counts.
  std::function<bool(const Value *)> Charges = [](const Value *) {
    return true;
  };

private:
  double frequency(const Predicate *P);
  double costOf(const Instruction &I) const;
  double costOf(const pssa::Loop &L) const;
  double loopVectorizerGain(const pssa::Loop &L) const;

  const simd::Target &Machine;
  bool IsScalar;
  const Predicate *Base;
  const pssa::Loop *Around;
  DenseMap<const Predicate *, double> Frequencies;
  DenseSet<std::pair<const Predicate *, const Value *>> Tested;
};

} // namespace

double Estimator::frequency(const Predicate *P) {
  if (P->isTrue() || (Base && Base->isWithin(P)))
    return 1;
  if (auto Known = Frequencies.find(P); Known != Frequencies.end())
    return Known->second;
  double Result = 0;
  for (const Predicate *Term : P->terms())
    Result = std::min(1.0, Result + frequency(Term));
  if (P->kind() == Predicate::Kind::And) {
    Result = frequency(P->parent());
    const Value *Condition = P->literal().Condition;
    if (Charges(Condition) && Tested.insert({P->parent(), Condition}).second) {
      Sum.Total += Result * BranchCost;
      ++Sum.Tests;
    }
    if (Around && areExclusive(P, Around->Continue) &&
        !areExclusive(P->parent(), Around->Continue))
      Result /= AssumedTrips;
    else if (!Around || !Around->Continue->isWithin(P))
      Result *= IsScalar ? ScalarChance : VectorChance;
  }
  return Frequencies[P] = Result;
}

double Estimator::costOf(const Instruction &I) const {
  // These become addressing modes, or nothing.
  if ((isa<GetElementPtrInst>(I) && !I.getType()->isVectorTy()) ||
      (isa<BitCastInst>(I) && I.getType() == I.getOperand(0)->getType()))
    return 0;
  // The C library takes about as long for one lane as we do for a register.
  if (std::optional<unsigned> Units = simd::vectorMathCost(I))
    return *Units;
  // Targets price logic on masks as if it were done on bytes.
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (I.getType()->isIntOrIntVectorTy(1) &&
      (Call || isa<SelectInst, BinaryOperator>(I)))
    return 1;
  InstructionCost Listed = Machine.costs().getInstructionCost(
      &I, TargetTransformInfo::TCK_RecipThroughput);
  if (!Listed.isValid())
    return std::numeric_limits<double>::infinity();
  auto Own = static_cast<double>(Listed.getValue());
  if (!Call || !Call->mayReadOrWriteMemory())
    return Own;

  bool Writes = Call->mayWriteToMemory();
  auto *Data = dyn_cast<FixedVectorType>(
      (Writes ? Call->getOperand(0) : Call)->getType());
  if (!Data)
    return Own;
  if (Call->getOperand(Writes)->getType()->isPointerTy() &&
      Machine.masksMemory(Data)) {
    // With SVE it is listed as if there were only NEON.
    if (Machine.hasLaneCountMasks())
      return std::min(Own, PredicatedAccessCost);
    if (!Writes || Own < SlowLaneCost)
      return Own;
  }
  // The rest are slower than listed: microcode, or a branch for each lane.
  double Lanes = Data->getNumElements();
  return std::max(Own, Lanes) + SlowLaneCost * Lanes;
}

/// How many times faster LLVM may make \p L by itself.
double Estimator::loopVectorizerGain(const pssa::Loop &L) const {
  if (L.Mus.empty())
    return 1;
  const DataLayout &DL = L.Mus.front().Node->getDataLayout();
  if (!suitsLoopVectorizer(L, DL))
    return 1;
  double Gain = 1;
  for (const pssa::Footprint Effects(L);
       const pssa::Footprint::Access &A : Effects.accesses()) {
    Type *Element = getLoadStoreType(A.By);
    auto Step = static_cast<int64_t>(
        unwound(const_cast<Value *>(A.Where.Ptr), L, DL).Step);
    if (Step == 0)
      continue;
    bool IsDense = AbsoluteValue(Step) == DL.getTypeAllocSize(Element);
    // It loads strided data by whole registers, but stores it lane by lane.
    double Strided = Effects.writes() ? 1.5 : 3;
    Gain = std::max(Gain, IsDense ? Machine.lanesOf(Element) : Strided);
  }
  return Gain;
}

/// The items that a later pass cannot move out of \p L, up or down.
static SmallPtrSet<const pssa::Item *, 32> findRepeated(const pssa::Loop &L) {
  SmallPtrSet<const Value *, 32> Varying, Needed;
  auto Need = [&](Value *V) { Needed.insert(V); };
  pssa::UseWalker Uses;
  Uses.walk(L.Continue, Need);
  for (pssa::Mu Carried : L.Mus) {
    Varying.insert(Carried.Node);
    Need(Carried.next());
  }
  SmallVector<const pssa::Item *> Candidates;
  for (const pssa::Item &I : L.Items) {
    const auto *Op = dyn_cast<pssa::Operation>(&I);
    if (!Op || Op->Inst->mayReadOrWriteMemory() ||
        any_of(Op->Inst->operand_values(),
               [&](const Value *V) { return Varying.contains(V); })) {
      Varying.insert_range(resultsOf(I));
      Candidates.push_back(&I);
    }
  }
  SmallPtrSet<const pssa::Item *, 32> Repeated;
  for (const pssa::Item *I : reverse(Candidates)) {
    if (isa<pssa::Loop>(I) ||
        any_of(resultsOf(*I), [&](const Instruction *Result) {
          return Needed.contains(Result) || Result->mayWriteToMemory();
        })) {
      Repeated.insert(I);
      Uses.walk(*I, Need);
    }
  }
  return Repeated;
}

double Estimator::costOf(const pssa::Loop &L) const {
  // A loop that only drops finished lanes from the one in it.
  if (const auto *Steady =
          L.Items.empty() ? nullptr : dyn_cast<pssa::Loop>(&L.Items.back());
      Steady && diverges(L) && !diverges(*Steady))
    return IdleFactor * costOf(*Steady) + DepartureCost;

  Estimator Inside(Machine, IsScalar, nullptr, &L);
  SmallPtrSet<const pssa::Item *, 32> Repeated = findRepeated(L);
  double Once = 0;
  for (const pssa::Item &I : L.Items) {
    if (Repeated.contains(&I))
      Inside.add(I);
    else if (const auto *Op = dyn_cast<pssa::Operation>(&I))
      Once += costOf(*Op->Inst);
  }
  Inside.frequency(L.Continue);
  bool Waits = any_of(L.Mus, [](pssa::Mu Carried) {
    return Carried.Node->getType()->isFPOrFPVectorTy();
  });
  double Iteration = std::max(Inside.Sum.Total, Waits ? RecurrenceCost : 0);
  if (IsScalar)
    Iteration /= loopVectorizerGain(L);
  return Once + Iteration * AssumedTrips *
                    (diverges(L) ? MaskWaitFactor * IdleFactor : 1);
}

void Estimator::add(const pssa::Item &I) {
  double Runs = frequency(I.Pred);
  if (const auto *Op = dyn_cast<pssa::Operation>(&I)) {
    Sum.Total += Runs * costOf(*Op->Inst);
  } else if (const auto *L = dyn_cast<pssa::Loop>(&I)) {
    // A guard before a loop nearly always passes.
    Sum.Total += costOf(*L);
    ++Sum.Tests;
  } else {
    for (const Predicate *Gate : cast<pssa::GatedPhi>(I).Gates)
      frequency(Gate);
  }
}

Cost scalarCost(const DeadItems &Dead, const Group &Statements,
                const ListIndex &List, const simd::Target &Machine) {
  Estimator Scalar(Machine, /*IsScalar=*/true, Statements.Guard);
  // A branch goes only if its condition does, or is not computed here at all.
  Scalar.Charges = [&](const Value *Condition) {
    const Place *At = List.find(Condition);
    return At && Dead.contains(At->Position);
  };
  for (unsigned Position : reverse(Dead))
    Scalar.add(List[Position]);
  return Scalar.Sum;
}

Cost vectorCost(const pssa::ItemList &Items, const simd::Target &Machine) {
  Estimator Vector(Machine, /*IsScalar=*/false, nullptr);
  for (const pssa::Item &I : Items)
    Vector.add(I);
  return Vector.Sum;
}

bool diverges(const pssa::Loop &L) {
  return any_of(L.Mus, [](pssa::Mu Carried) {
    const Type *Ty = Carried.Node->getType();
    return Ty->isVectorTy() && Ty->isIntOrIntVectorTy(1);
  });
}

/// Whether a value carried round a loop could be an induction or a reduction.
static bool mayBeReassociated(pssa::Mu Carried) {
  if (!Carried.Node->getType()->isFloatingPointTy())
    return true;
  return any_of(Carried.Node->users(), [](const User *U) {
    return isa<FPMathOperator>(U) && cast<Instruction>(U)->hasAllowReassoc();
  });
}

bool suitsLoopVectorizer(const pssa::Loop &L, const DataLayout &DL) {
  const pssa::Literal &Test = L.Continue->literal();
  const auto *Compare = dyn_cast_if_present<ICmpInst>(Test.Condition);
  if (L.Continue->depth() != 1 || !Compare ||
      Compare->getOperand(0)->getType()->getScalarSizeInBits() > 64 ||
      !all_of(L.Mus, mayBeReassociated))
    return false;
  // A counter of any width; a narrow one may wrap.
  bool IsCounted = any_of(Compare->operands(), [&](Value *Operand) {
    return unwound(Operand, L, DL).Step != 0 ||
           any_of(L.Mus, [&](pssa::Mu Carried) {
             const auto *Next = dyn_cast<BinaryOperator>(Carried.next());
             return (Operand == Next || Operand == Carried.Node) && Next &&
                    Next->getOpcode() == Instruction::Add &&
                    Next->getOperand(0) == Carried.Node;
           });
  });
  return IsCounted && all_of(L.Items, [](const pssa::Item &I) {
           const auto *Op = dyn_cast<pssa::Operation>(&I);
           return Op ? !Op->Inst->mayReadOrWriteMemory() ||
                           isa<LoadInst, StoreInst>(Op->Inst) ||
                           isHint(*Op->Inst)
                     : isa<pssa::GatedPhi>(I);
         });
}

} // namespace lanewise::superword::pack

#include "superword/LoopCost.h"

#include "simd/Memory.h"
#include "simd/Operations.h"
#include "simd/math/Math.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::superword {

using TTI = TargetTransformInfo;

namespace {

// Cycles for one unit of LLVM's throughput costs, and for what those leave out.
constexpr double ScalarOperation = 0.3;
constexpr double VectorOperation = 0.6;
constexpr double ScalarAccess = 0.5;
constexpr double VectorAccess = 1.0;
constexpr double GatheredLane = 1.2;
constexpr double BranchPerLane = 3.0;
constexpr double Branch = 1.0;
constexpr double LoopExit = 8.0;
constexpr double FreshCacheLine = 1.0;
constexpr double StalledLoad = 20.0;
constexpr double ScalarDivision = 5.0;
constexpr double LibraryCall = 20.0;
/// Two rotations, and a second test of the exits.
constexpr double Probe = 6.0;
/// With no shuffle by a variable, each rotation is four shifts.
constexpr double ProbeOnSSE2 = 12.0;

constexpr int64_t CacheLineBytes = 64;
/// The instructions that a processor overlaps, from one short loop to the next.
constexpr double Window = 200;
/// A loop that lanes leave apart runs until the slowest has.
constexpr double SlowestLane = 1.7;
constexpr double GuessedIterations = 200;
constexpr double GuessedSearchIterations = 24;

double cycles(InstructionCost Cost) {
  return Cost.isValid() ? static_cast<double>(Cost.getValue()) : 1000;
}

double latencyOf(const Instruction &I) {
  if (simd::isSlowArithmetic(I) || (isa<CallInst>(I) && !isa<IntrinsicInst>(I)))
    return 13;
  if (isa<PHINode, ZExtInst, TruncInst, FreezeInst>(I) ||
      I.getOpcode() == Instruction::FNeg)
    return 0;
  if (isa<LoadInst>(I) || I.isIntDivRem())
    return 5;
  if (I.getType()->isFloatingPointTy() && !isa<SelectInst>(I))
    return 3.5;
  return I.getOpcode() == Instruction::Mul || isa<FCmpInst>(I) ? 3 : 1;
}

/// Whether steps of \p Stride bytes leave the cache line.
bool isFar(const SCEV *Stride) {
  const auto *Known = dyn_cast<SCEVConstant>(Stride);
  return !Known || Known->getAPInt().abs().uge(CacheLineBytes);
}

} // namespace

CostModel::CostModel(const Stage &Trial, const Analyses &With,
                     const simd::Target &Machine)
    : Facts(Trial.Facts), With(With), Machine(Machine) {
  for (const Instruction &I : instructions(*Trial.Scratch))
    if (const Instruction *Original = Trial.Originals.lookup(&I))
      Roles[Original] = {
          .Varies = !Trial.Shapes.Lanes[I.isTerminator() ? I.getOperand(0) : &I]
                         .isScalar(),
          .Masked = Trial.Shapes.Masks.contains(&I)};
  for (const Recurrence &R : Facts.Carried.Carried)
    if (!R.isInMemory() && !R.Counter)
      Roles[R.Current].Varies = true;
  LanesPerRegister = findLanesPerRegister();
}

double CostModel::iterationsOf(const Loop &Some) const {
  ScalarEvolution &SE = With.Evolution;
  if (unsigned Known = SE.getSmallConstantTripCount(&Some))
    return Known;
  double Guess =
      &Some != &Facts.L && !SE.hasLoopInvariantBackedgeTakenCount(&Some)
          ? GuessedSearchIterations
          : GuessedIterations;
  unsigned Most = SE.getSmallConstantMaxTripCount(&Some);
  return Most == 0 ? Guess : std::min<double>(Guess, Most);
}

double CostModel::registers(Type *Element, unsigned Width) const {
  if (Element->isIntegerTy(1))
    return static_cast<double>(divideCeil(Width, LanesPerRegister.second));
  return static_cast<double>(divideCeil(Width, Machine.lanesOf(Element)));
}

std::pair<unsigned, unsigned> CostModel::findLanesPerRegister() const {
  unsigned Fewest = 0;
  unsigned Most = 0;
  for (auto [I, Is] : Roles) {
    bool Accesses = isa<LoadInst, StoreInst>(I);
    Type *Ty = Accesses ? getLoadStoreType(I) : I->getType();
    bool IsData = Accesses || Ty->isFloatingPointTy() ||
                  (isa<PHINode>(I) && With.Loops.isLoopHeader(I->getParent()) &&
                   !Ty->isIntegerTy(1));
    if (!Is.Varies || !IsData)
      continue;
    Fewest = Fewest == 0 ? Machine.lanesOf(Ty)
                         : std::min(Fewest, Machine.lanesOf(Ty));
    Most = std::max(Most, Machine.lanesOf(Ty));
  }
  unsigned Default = Machine.registerBits() / 32;
  return Fewest == 0 ? std::pair(Default, Default) : std::pair(Fewest, Most);
}

bool CostModel::masksCheaply() const {
  return all_of(Facts.Where.Accesses, [&](const Access &A) {
    Type *Ty = getLoadStoreType(A.Inst);
    return !Roles.lookup(A.Inst).Varies ||
           Machine.masksMemory(FixedVectorType::get(Ty, Machine.lanesOf(Ty)));
  });
}

bool CostModel::diverges(const Loop &Inner) const {
  SmallVector<BasicBlock *> Exiting;
  Inner.getExitingBlocks(Exiting);
  return any_of(Exiting, [&](const BasicBlock *Block) {
    return Roles.lookup(Block->getTerminator()).Varies;
  });
}

double CostModel::accessCost(const Access &A, unsigned Width,
                             bool Masked) const {
  Type *Ty = getLoadStoreType(A.Inst);
  const Loop *Innermost = With.Loops.getLoopFor(A.Inst->getParent());
  const auto *Term = find_if(A.Form.Terms, [&](const Linear::Term &T) {
    return T.Inner == Innermost;
  });
  bool Exact = A.Is == Access::Kind::Exact;
  bool InnerFar = Exact && Term != A.Form.Terms.end() && isFar(Term->Stride);
  bool OuterFar = Exact && isFar(A.Form.Stride);
  double PerLine =
      InnerFar || (Innermost == &Facts.L && OuterFar) ? FreshCacheLine : 0;
  if (Width == 1)
    return ScalarAccess + PerLine;

  double Parts = registers(Ty, Width);
  auto *Vector = FixedVectorType::get(Ty, std::min(Width, Machine.lanesOf(Ty)));
  bool Masks = Machine.masksMemory(Vector);
  if (A.Is == Access::Kind::Packed)
    return Machine.compresses(Vector) ? Parts * 4 * VectorAccess
                                      : Width * BranchPerLane;
  if (A.LikelyAdjacent && Masks)
    return (Parts * VectorAccess) + (2 * Branch);
  double Lines =
      PerLine * static_cast<double>(divideCeil(Width * A.High, CacheLineBytes));
  int64_t Bytes = Exact ? std::abs(constantStride(A.Form).value_or(0)) : 0;
  int64_t Stride = Exact && Bytes % A.High == 0 ? Bytes / A.High : 0;
  if (Stride >= 1 && Stride <= simd::MaxShuffledStride &&
      (Stride == 1 || !A.writes() || Masks)) {
    if (Masked && !Masks)
      return Width * BranchPerLane;
    // Before AVX-512, a masked store is several operations.
    double Each = Masked && A.writes() && Machine.registerBits() == 256
                      ? 5 * VectorAccess
                      : VectorAccess;
    bool Shuffled = constantStride(A.Form) != A.High;
    return Lines + (Parts * static_cast<double>(Stride) *
                    (Each + (Shuffled ? VectorOperation : 0)));
  }
  bool Native = Machine.costs().isLegalMaskedGather(Vector, Align(1));
  return Width * ((Exact && !Masked ? GatheredLane : 2 * GatheredLane) +
                  (Masked && !Native ? BranchPerLane : 0) +
                  (A.writes() ? ScalarAccess : 0) + (OuterFar ? PerLine : 0));
}

double CostModel::scalarCost(const Instruction &I) const {
  if (isa<LoadInst, StoreInst>(I))
    return accessCost(Facts.accessesOf(I).front(), 1, false);
  if (I.isTerminator())
    return I.getNumSuccessors() > 1 && !With.Loops.getLoopFor(I.getParent())
                                            ->isLoopLatch(I.getParent())
               ? Branch * Log2_32_Ceil(I.getNumSuccessors())
               : 0;
  if (simd::isSlowArithmetic(I) || Facts.SquareRoots.contains(&I))
    return ScalarDivision;
  if (simd::runsPerLane(I) || simd::isVectorMath(I))
    return LibraryCall;
  if (isa<PHINode>(I))
    return 0;
  double Units = std::min(4.0, cycles(Machine.costs().getInstructionCost(
                                   &I, TTI::TCK_RecipThroughput)));
  return Units * (I.getType()->isFloatingPointTy() ? VectorOperation / 1.5
                                                   : ScalarOperation);
}

double CostModel::vectorCost(const Instruction &I, const Mode &In) const {
  unsigned Width = In.Width;
  const TTI &Costs = Machine.costs();
  if (isa<LoadInst, StoreInst>(I)) {
    bool Masked = In.Tail || (Roles.lookup(&I).Masked &&
                              !Facts.Dereferenceable.contains(&I));
    double Sum = Facts.stallsLoads(I) ? StalledLoad : 0;
    for (const Access &A : Facts.accessesOf(I))
      Sum += accessCost(A, Width, Masked);
    return Sum;
  }
  auto Wide = [&](Type *Element) {
    return FixedVectorType::get(Element, Width);
  };
  if (I.isTerminator())
    return VectorOperation * I.getNumSuccessors() *
           registers(Type::getInt1Ty(I.getContext()), Width) / 2;
  double Parts =
      registers((isa<CmpInst>(I) ? I.getOperand(0) : &I)->getType(), Width);
  if (I.isIntDivRem() && simd::isSlowArithmetic(I))
    return Width * (ScalarDivision + (2 * GatheredLane));
  if (simd::isSlowArithmetic(I) || Facts.SquareRoots.contains(&I))
    return Parts * ScalarDivision * Machine.registerBits() / 256;
  if (std::optional<unsigned> Units = simd::vectorMathCost(I))
    return VectorOperation * Parts * *Units;
  if (simd::runsPerLane(I))
    return Width * (LibraryCall + BranchPerLane);
  if (const auto *Phi = dyn_cast<PHINode>(&I))
    return With.Loops.isLoopHeader(I.getParent())
               ? 0
               : VectorOperation * Parts * (Phi->getNumIncomingValues() - 1);

  double Units = Parts;
  if (isa<BinaryOperator>(I))
    Units = cycles(Costs.getArithmeticInstrCost(
        I.getOpcode(), Wide(I.getType()), TTI::TCK_RecipThroughput, {},
        TTI::getOperandInfo(I.getOperand(1))));
  else if (isa<CastInst>(I))
    Units = cycles(Costs.getCastInstrCost(
        I.getOpcode(), Wide(I.getType()), Wide(I.getOperand(0)->getType()),
        TTI::CastContextHint::None, TTI::TCK_RecipThroughput));
  else if (const auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    SmallVector<Type *> Params;
    for (const Use &Arg : Call->args())
      Params.push_back(isVectorIntrinsicWithScalarOpAtArg(
                           Call->getIntrinsicID(), Arg.getOperandNo(), &Costs)
                           ? Arg->getType()
                           : Wide(Arg->getType()));
    Units = cycles(Costs.getIntrinsicInstrCost(
        {Call->getIntrinsicID(), Wide(I.getType()), Params},
        TTI::TCK_RecipThroughput));
  }
  return VectorOperation * Units;
}

double CostModel::recurrenceCost(const Recurrence &R, unsigned Width) const {
  double Parts = registers(R.Current->getType(), Width);
  switch (R.Is) {
  case Recurrence::Kind::Scan:
  case Recurrence::Kind::Held:
    return VectorOperation * Parts * 2 * (Log2_32(Width) + 2);
  case Recurrence::Kind::Ordered:
    return Width * latencyOf(*R.Chain.back()) * 0.9;
  default:
    return VectorOperation * Parts;
  }
}

/// The longest way from a phi of the header back to itself.
double CostModel::latency(const Loop &Some) const {
  double Longest = 1;
  for (const PHINode &Carried : Some.getHeader()->phis()) {
    DenseMap<const Value *, double> Ready{{&Carried, 0}};
    for (const BasicBlock *Block : Facts.Order)
      for (const Instruction &I : *Block)
        if (Some.contains(Block) &&
            !(Block == Some.getHeader() && isa<PHINode>(I)))
          for (const Value *Operand : I.operand_values())
            if (auto Found = Ready.find(Operand); Found != Ready.end()) {
              double Done = Found->second + latencyOf(I);
              Ready[&I] = std::max(Ready.lookup(&I), Done);
            }
    for (const Value *Next : Carried.operand_values())
      Longest = std::max(Longest, Ready.lookup(Next));
  }
  return Longest;
}

/// What it costs that the values carried round \p Some do not fit in registers.
double CostModel::spills(const Loop &Some, unsigned Width) const {
  double Needed = 4;
  for (const PHINode &Carried : Some.getHeader()->phis())
    if (Roles.lookup(&Carried).Varies)
      Needed +=
          registers(Carried.getType(), Width) * (diverges(Some) ? 2.5 : 1.5);
  return 2 * VectorAccess * std::max(0.0, Needed - Machine.registers());
}

/// How often \p Block runs in an iteration of its loop, if branches are fair.
double CostModel::frequency(const BasicBlock &Block) const {
  const Loop *Own = With.Loops.getLoopFor(&Block);
  SmallVector<BasicBlock *> Latches;
  Own->getLoopLatches(Latches);
  return all_of(Latches,
                [&](BasicBlock *Latch) {
                  return With.Dominators.dominates(&Block, Latch);
                })
             ? 1
             : 0.5;
}

double CostModel::iteration(const Loop &Some, const Mode &In) const {
  bool InLanes = In.Width > 1;
  double Throughput = Branch / 2;
  double Size = 0;
  for (const BasicBlock *Block : Facts.Order) {
    if (With.Loops.getLoopFor(Block) != &Some)
      continue;
    for (const Instruction &I : *Block) {
      if (!Roles.contains(&I) && (InLanes || !Facts.Hoisted.contains(&I)))
        continue;
      ++Size;
      Throughput += InLanes && Roles.lookup(&I).Varies
                        ? vectorCost(I, In)
                        : scalarCost(I) * (InLanes ? 1 : frequency(*Block));
    }
  }

  double Wait = latency(Some);
  if (!InLanes) {
    // The next run of a short loop starts before this one has ended.
    Wait *= &Some == &Facts.L
                ? 1
                : std::min(1.0, iterationsOf(Some) * Size / Window);
    if (&Some == &Facts.L &&
        any_of(Facts.Carried.Carried,
               [](const Recurrence &R) { return R.Store; }))
      Wait = std::max(Wait, 8.0);
  } else if (&Some == &Facts.L) {
    // Each block has its counters to step and to spread over lanes.
    Throughput += Branch;
    for (const Recurrence &R : Facts.Carried.Carried)
      Throughput += recurrenceCost(R, In.Width);
  } else if (diverges(Some)) {
    Throughput += 2 * Branch;
    Wait += 2;
  }
  double Total =
      std::max(Throughput + (InLanes ? spills(Some, In.Width) : 0), Wait);

  for (const Loop *Inner : Some) {
    double Whole =
        (iterationsOf(*Inner) * iteration(*Inner, In) *
         (InLanes && diverges(*Inner) ? SlowestLane : 1)) +
        (With.Evolution.getSmallConstantTripCount(Inner) == 0 ? LoopExit : 0);
    Total +=
        InLanes ? Whole : std::min(Whole, In.Inner->lookup_or(Inner, Whole));
  }
  return Total;
}

double CostModel::scalarIteration(const LoopCosts &Inner) const {
  return iteration(Facts.L, {.Width = 1, .Tail = false, .Inner = &Inner});
}

double CostModel::block(unsigned Width, bool Tail) const {
  auto PerBlock = count_if(Facts.Memory.Checks, [](const OverlapCheck &Check) {
    return Check.Is == OverlapCheck::Kind::ApartInBlock;
  });
  auto Tests = static_cast<double>(PerBlock + Facts.EarlyExits.size());
  double Total =
      iteration(Facts.L, {.Width = Width, .Tail = Tail, .Inner = nullptr}) +
      (Tests * Branch);
  if (Facts.Scanned.size() > 1)
    Total += Machine.isX86() && !Machine.has("+ssse3") ? ProbeOnSSE2 : Probe;
  return Total;
}

double CostModel::overhead() const {
  constexpr double PerCheck = 2;
  constexpr double PerRecurrence = 10;
  // The best value and then its iteration are each sought across all lanes.
  constexpr double PerBest = 50;
  auto Bests = count_if(Facts.Carried.Carried, [](const Recurrence &R) {
    return R.Is == Recurrence::Kind::Best;
  });
  return 4 + (PerBest * static_cast<double>(Bests)) +
         (PerCheck * static_cast<double>(Facts.Memory.Checks.size() +
                                         Facts.Where.Assumptions.size())) +
         (PerRecurrence * static_cast<double>(Facts.Carried.Carried.size()));
}

} // namespace lanewise::superword

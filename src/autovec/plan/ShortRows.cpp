#include "autovec/plan/ShortRows.h"

#include "analysis/Instructions.h"
#include "analysis/Profile.h"
#include "autovec/LoopID.h"
#include "autovec/Notes.h"
#include "autovec/nests/Analyze.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

constexpr std::array Widths{16U, 8U, 4U};
/// The most instructions of a nest, which is copied once and widened thrice.
constexpr size_t MaxSize = 200;
/// The most elements from that of one iteration to that of the next.
constexpr int64_t MaxStride = 4;

/// Whether each instruction becomes about one on vectors. Four lanes then beat
/// scalar code on any CPU, and no time is spent on pricing them.
bool widensPlainly(const LoopFacts &Facts, const Analyses &With,
                   const Target &Machine) {
  auto IsPlainAccess = [&](const Access &A) {
    if (A.Is != Access::Kind::Exact || A.Choice || !constantStride(A.Form))
      return false;
    int64_t Stride = std::abs(constantStride(A.Form).value());
    // The fields of a record are stored together only if none is left out.
    int64_t Fields = count_if(Facts.Where.Accesses, [&](const Access &Other) {
      return Other.writes() && Other.Object == A.Object;
    });
    if (Stride > MaxStride * A.High ||
        (A.writes() && (Facts.stallsLoads(*A.Inst) ||
                        (Stride != A.High && Stride != Fields * A.High))))
      return false;
    return With.runsAlways(A.Inst->getParent(), Facts.L) ||
           (Stride == A.High && Machine.masksMemory(FixedVectorType::get(
                                    getLoadStoreType(A.Inst), Widths.front())));
  };
  auto IsSlow = [](const Instruction &I) {
    return (I.isIntDivRem() && !isa<Constant>(I.getOperand(1))) ||
           I.getOpcode() == Instruction::FRem ||
           (isa<CallBase>(I) && I.getType()->isFloatingPointTy() &&
            !isa<IntrinsicInst>(I));
  };
  return all_of(Facts.Where.Accesses, IsPlainAccess) &&
         all_of(Facts.Carried.Carried,
                [](const Recurrence &R) {
                  return R.Is == Recurrence::Kind::Reduction ||
                         R.Is == Recurrence::Kind::Previous;
                }) &&
         none_of(Facts.Order, [&](const BasicBlock *Block) {
           return any_of(*Block, IsSlow);
         });
}

bool addSteps(LoopPlan &Plan, const Analyses &With) {
  unsigned Most = With.Evolution.getSmallConstantMaxTripCount(&Plan.Facts->L);
  for (unsigned Width : Widths) {
    if (Most != 0 && Width > Most)
      continue;
    auto Code = std::make_unique<Stage>(*Plan.Facts, Width, Stage::Form::Block);
    buildStage(*Code, With);
    if (scheduleStage(*Code))
      return false;
    Plan.Steps.push_back({.Code = std::move(Code), .MinIterations = Width});
  }
  return !Plan.Steps.empty();
}

} // namespace

bool isRowOfPixels(const Loop &L, const Analyses &With) {
  const Loop *Rows = L.getParentLoop();
  if (!L.isInnermost() || !Rows || Rows->getSubLoops().size() != 1 ||
      !Rows->getLoopPredecessor() || !Rows->isSafeToClone() ||
      !isa<BranchInst>(Rows->getLoopPredecessor()->getTerminator()) ||
      isSpokenFor(L.getLoopID()) || isSpokenFor(Rows->getLoopID()))
    return false;
  size_t Size = 0;
  bool HasPixels = false;
  for (BasicBlock *Block : Rows->blocks())
    for (Instruction &I : *Block) {
      if (++Size > MaxSize || Block->hasAddressTaken() ||
          (isa<CallBase>(I) && !isa<IntrinsicInst>(I)))
        return false;
      HasPixels |= L.contains(Block) && isLaneAccess(I) &&
                   (getLoadStoreType(&I)->isIntegerTy(8) ||
                    getLoadStoreType(&I)->isIntegerTy(16));
    }
  if (!HasPixels)
    return false;
  const SCEV *BackEdges = With.Evolution.getBackedgeTakenCount(&L);
  return !isa<SCEVCouldNotCompute, SCEVConstant>(BackEdges) &&
         With.Evolution.isLoopInvariant(BackEdges, Rows);
}

std::vector<LoopPlan> planShortRows(const Analyses &With, const Target &Machine,
                                    const Options &Opts,
                                    FunctionAnalysisManager &AM) {
  std::vector<LoopPlan> Plans;
  for (Loop *L : With.Loops.getLoopsInPreorder()) {
    if (!isRowOfPixels(*L, With) || isUnused(*L, With) ||
        (With.Profile &&
         tripsOf(*L, With, /*EndsSoon=*/false).Count > 4 * Widths.front()))
      continue;
    LoopPlan Own{.Facts = std::make_unique<LoopFacts>(*L),
                 .IsForShortRows = true};
    const LoopFacts &Facts = *Own.Facts;
    if (analyzeLoop(*Own.Facts, With) || !Facts.RunsThrough ||
        Facts.mayStop() || Facts.alternates() || Facts.mayRetry() ||
        !Facts.Serial.empty() || !Facts.Calls.empty() ||
        !(Opts.IgnoreCosts || (widensPlainly(Facts, With, Machine) &&
                               !Facts.loadsLastResult(With.Evolution))) ||
        !addSteps(Own, With) ||
        !Opts.Selected.allows(With.function(), L->getStartLoc()))
      continue;
    notePacked(With.function(), L->getStartLoc());
    AM.getResult<OptimizationRemarkEmitterAnalysis>(With.function()).emit([&] {
      return OptimizationRemark(AutomaticRemarks, "ShortRowsVectorized",
                                L->getStartLoc(), L->getHeader())
             << "made a version for short rows, in blocks of 4 iterations and "
                "more";
    });
    Plans.push_back(std::move(Own));
  }
  return Plans;
}

} // namespace lanewise::autovec

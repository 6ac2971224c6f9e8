#include "autovec/plan/Trial.h"

#include "autovec/Pass.h"
#include "autovec/plan/Sketch.h"
#include "pssa/Items.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

void addForecasts(Stage &Copy, const Analyses &With) {
  ScalarEvolution &SE = With.Evolution;
  const Loop &L = Copy.Facts.L;
  DenseMap<const Loop *, MDNode *> IDs;
  for (BasicBlock &Block : *Copy.Scratch) {
    Instruction *End = Block.getTerminator();
    MDNode *ID = End->getMetadata(LLVMContext::MD_loop);
    const Instruction *Original = Copy.Originals.lookup(End);
    const Loop *Own =
        Original ? With.Loops.getLoopFor(Original->getParent()) : &L;
    if (Original ? Own == &L || !Own->isLoopLatch(Original->getParent()) : !ID)
      continue;
    Forecast Expected{.Run = tripsOf(*Own, With, /*EndsSoon=*/Own != &L),
                      .Step = Own == &L ? Copy.Width : 0.0};
    if (Expected.Run.When == Trips::Known::OnEntry &&
        SCEVExprContains(SE.getBackedgeTakenCount(Own), [&](const SCEV *Part) {
          return isa<SCEVUnknown>(Part) && !SE.isLoopInvariant(Part, &L);
        }))
      Expected.Run.When = Trips::Known::OnExit;
    End->setMetadata(LLVMContext::MD_loop,
                     IDs.try_emplace(Own, Expected.addTo(ID, End->getContext()))
                         .first->second);
  }
}

/// A loop that lanes leave apart runs until the slowest has.
void allowForSlowestLane(pssa::ItemList &Items, const Stage &Copy) {
  constexpr double OnData = 1.9;
  for (pssa::Item &Next : Items) {
    auto *Inner = dyn_cast<pssa::Loop>(&Next);
    if (!Inner)
      continue;
    allowForSlowestLane(Inner->Items, Copy);
    bool Diverges = false;
    pssa::UseWalker().walk(Inner->Continue, [&](const Value *Condition) {
      Diverges |= !Copy.Shapes.Lanes[Condition].isScalar();
    });
    std::optional<Forecast> Own = Forecast::of(Inner->Metadata);
    if (!Diverges || !Own)
      continue;
    // A count that is not read from the data follows the outer counter.
    double &Count = Own->Run.Count;
    Count = Own->Run.When == Trips::Known::OnExit ? OnData * Count
                                                  : Count + Copy.Width / 2.0;
    Inner->Metadata = Own->addTo(Inner->Metadata, Copy.Scratch->getContext());
  }
}

void moveInto(Sketch &To, Stage &Copy) {
  BasicBlock &First = Copy.Scratch->getEntryBlock();
  SmallVector<Value *> Before{To.unknown(Copy.First->getType())};
  for (const CallInst *Input : Copy.Initial)
    Before.push_back(Input ? To.unknown(Input->getType()) : nullptr);
  IRBuilder<> B(First.getContext());
  for (Value *Result :
       Copy.splice(To.function().end(), To.function(), B,
                   {.Before = Before,
                    .End = To.unknown(Copy.End->getType()),
                    .LiveIn = [&](Value *V) { return To.standIn(V); },
                    .Invariant = [&](const SCEV *S) { return To.standIn(S); }}))
    Sketch::keep(B, Result);
  B.CreateRetVoid();
  To.seal(First);
}

} // namespace

std::optional<Timing> priceStage(const LoopFacts &Facts, unsigned Width,
                                 const Analyses &With, const Target &Machine,
                                 FunctionAnalysisManager &AM) {
  Sketch Priced(With, AM);
  Stage Copy(Facts, Width, Stage::Form::Loop);
  buildStage(Copy, With);
  addForecasts(Copy, With);
  if (scheduleStage(Copy))
    return std::nullopt;
  allowForSlowestLane(Copy.Body->Items, Copy);
  vectorizeStage(Copy, Machine, {}, /*Verify=*/false);
  moveInto(Priced, Copy);
  Machine.reserveRegisters(Priced.function());
  finishVectorCode(Priced.function(), AM, Machine, {}, {});
  // The copying of a table looks rare, but is sure to come at the start.
  constexpr double Copying = 40;
  double Copies =
      count_if(instructions(Priced.function()), IsaPred<MemCpyInst>);
  Timing Result = Priced.time(Machine);
  Result.Entry += Copying * Copies;
  if (Result.Parts.empty())
    return std::nullopt;

  // The estimator sees one instruction at a time, and so not this.
  Cycles Stalls =
      count_if(Facts.Where.Accesses,
               [&](const Access &A) { return Facts.stallsLoads(*A.Inst); }) *
      Machine.costs()[Cost::StalledLoad];
  Result.Parts.front().Each += Stalls;
  return Result;
}

} // namespace lanewise::autovec

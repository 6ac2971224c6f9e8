#include "autovec/straight/Pack.h"

#include "analysis/Overlap.h"
#include "autovec/LoopID.h"
#include "autovec/Notes.h"
#include "autovec/straight/Emit.h"
#include "autovec/straight/Price.h"
#include "autovec/straight/Respell.h"
#include "pssa/Copy.h"
#include "pssa/Obstacles.h"
#include "support/Marks.h"
#include "support/Sanitizers.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

#include <map>

using namespace llvm;

namespace lanewise::autovec::straight {

namespace {

/// Deletes a block that nothing leads to, and whose values nothing else uses.
void discard(BasicBlock *Block) {
  if (!Block)
    return;
  Block->dropAllReferences();
  Block->eraseFromParent();
}

class Packer {
public:
  Packer(Function &Real, Function &Copy, FunctionAnalysisManager &AM,
         const Target &Machine, const Options &Opts)
      : Real(Real), Copy(Copy), AM(AM), Machine(Machine), Opts(Opts),
        With(Copy, AM), After(Copy) {}

  /// Changes nothing that can be reached.
  std::vector<Packed> plan();

private:
  BasicBlock *createBlock() const {
    return BasicBlock::Create(Copy.getContext(), "", &Copy);
  }
  SmallVector<Packed, 2> emitBest(const FlatCode &Code, const Places &Where,
                                  const Effects &Memory,
                                  const Packed &Common) const;
  std::optional<Refusal> pack(Packed &Result);
  bool attempt(const Region &Source, std::vector<Packed> &Done);

  Function &Real, &Copy;
  FunctionAnalysisManager &AM;
  const Target &Machine;
  const Options &Opts;
  Analyses With;
  PostDominatorTree After;
};

/// Emits the packs for each preferred width, and keeps those that are worth the
/// time of pricing: the shortest if it looks like a gain, and one that is
/// close.
SmallVector<Packed, 2> Packer::emitBest(const FlatCode &Code,
                                        const Places &Where,
                                        const Effects &Memory,
                                        const Packed &Common) const {
  std::map<double, Packed> BySize;
  unsigned Operations = 0;
  for (bool Unshares : {false, true}) {
    Graph Values(Code, Where, Memory, Unshares);
    Operations = Values.Operations;
    for (unsigned Preferred : {64, 16, 8, 4}) {
      Packs Chosen =
          choosePacks(Values, Code, Where, Memory, Machine, Preferred);
      Packed Own = Common;
      Own.Block = createBlock();
      SmallVector<Value *> Results = emitPacks(
          Chosen, Values, Code, Where, Memory, Own.Start, Machine, *Own.Block);
      for (auto [Old, New] : zip(make_first_range(Code.Results), Results))
        Own.Results.emplace_back(Old, New);
      Own.Lanes = widestIn(*Own.Block);
      if (!BySize.try_emplace(roughSizeOf(*Own.Block, Machine), Own).second)
        discard(Own.Block);
      if (!Chosen.HadChoice)
        break;
    }
    if (!Values.SharesShortSums)
      break;
  }
  constexpr double Margin = 1.4, PerCheck = 2, Fewest = 4, Close = 1.12;
  SmallVector<Packed, 2> Best;
  for (auto &[Size, Own] : BySize)
    if (Own.Lanes >= 2 && Best.size() < (Opts.IgnoreCosts ? 1 : 2) &&
        Size <= Close * BySize.begin()->first &&
        (Opts.IgnoreCosts ||
         (Margin * Size) + (PerCheck * Own.Start.Checks) + Fewest <=
             Operations))
      Best.push_back(std::move(Own));
    else
      discard(Own.Block);
  return Best;
}

std::optional<Refusal> Packer::pack(Packed &Result) {
  SmallVector<Packed, 2> Best;
  {
    FlatCode Code(Copy);
    Places Where;
    Effects Memory;
    Result.Start.Block = createBlock();
    std::optional<Refusal> Why;
    if ((Why = flatten(Result.Source, With, After, Code)) ||
        (Why = findPlaces(Code, Where)) ||
        (Why = findEffects(Result.Source, Code, Where, Memory)) ||
        (Why = emitPrologue(Result.Source, Code, Where, With, Result.Start)))
      return Why;
    respell(Code, hiddenUses(Code, Where, Memory));
    Best = emitBest(Code, Where, Memory, Result);
  }
  if (Best.empty())
    return Refusal{Reason::UnlikeStatements};
  std::optional<Refusal> Why =
      Opts.IgnoreCosts ? std::nullopt : weigh(Best, With, Machine, Opts, AM);
  Result = std::move(Best.front());
  for (const Packed &Other : drop_begin(Best))
    discard(Other.Block);
  return Why;
}

DebugLoc placeOf(const Region &Source) {
  for (BasicBlock *Block : Source.Blocks)
    for (const Instruction &I : Source.codeIn(*Block))
      if (I.mayReadOrWriteMemory() && I.getDebugLoc() &&
          I.getDebugLoc().getLine() != 0)
        return I.getDebugLoc();
  return Source.First->getDebugLoc();
}

bool Packer::attempt(const Region &Source, std::vector<Packed> &Done) {
  Packed Result{.Source = Source};
  // An end of its own stays put when the next region moves. It also keeps out
  // the step of any counter that a check adds to the loop around.
  Result.Source.End = new FreezeInst(ConstantInt::getTrue(Copy.getContext()),
                                     "", Source.End->getIterator());
  std::optional<Refusal> Why = pack(Result);
  if (!Why && !Opts.Selected.allows(Real, placeOf(Source)))
    Why = Refusal{Reason::Bisected};
  auto &Remarks = AM.getResult<OptimizationRemarkEmitterAnalysis>(Real);
  if (!Why) {
    Remarks.emit([&] {
      unsigned Checks = Result.Start.Checks;
      return OptimizationRemark(AutomaticRemarks, "Packed", placeOf(Source),
                                &Real.front())
             << formatv(
                    "packed straight-line code, up to {0} lanes at a time{1}",
                    Result.Lanes, Checks == 0 ? "" : " (a check for overlap)")
                    .str()
             << describeGain(Result.Gain);
    });
    notePacked(Real, placeOf(Source));
    Done.push_back(std::move(Result));
    return true;
  }
  // Most code is nothing like vector code, and that is no news.
  noteNotPacked(
      Real, placeOf(Source),
      Why->Why == Reason::GroupNoGain ? "straight-line code not packed: " : "",
      *Why);
  discard(Result.Block);
  discard(Result.Start.Block);
  Result.Source.End->eraseFromParent();
  return false;
}

/// Later regions come first. Their vector code may use values that their source
/// does not, which an earlier region then has to deliver.
std::vector<Packed> Packer::plan() {
  std::vector<Packed> Done;
  std::vector<Region> Whole = findRegions(With, After, /*Branches=*/true);
  std::vector<Region> Parts;
  if (any_of(Whole, std::mem_fn(&Region::Branches)))
    Parts = findRegions(With, After, /*Branches=*/false);
  for (const Region &Next : reverse(Whole))
    if (!attempt(Next, Done) && Next.Branches)
      for (const Region &Part : reverse(Parts))
        if (Next.contains(*Part.First) &&
            (Part.End == Next.End || Next.contains(*Part.End)))
          attempt(Part, Done);
  return Done;
}

/// Adds the locals whose lives start or end in \p Source.
void findShortLived(const Region &Source, SetVector<Value *> &Locals) {
  for (BasicBlock *Block : Source.Blocks)
    for (Instruction &I : Source.codeIn(*Block))
      if (I.isLifetimeStartOrEnd() && isa<AllocaInst>(I.getOperand(0)))
        Locals.insert(I.getOperand(0));
}

/// What remains seldom runs, and is better short than quick.
void settleLoops(const Region &Source) {
  SmallPtrSet<const BasicBlock *, 8> Earlier;
  for (BasicBlock *Block :
       drop_end(drop_begin(Source.Blocks), Source.Blocks.size() > 1)) {
    Earlier.insert(Block);
    if (any_of(successors(Block),
               [&](const BasicBlock *Next) { return Earlier.contains(Next); }))
      Block->getTerminator()->setMetadata(
          LLVMContext::MD_loop,
          makeSettledLoopID(Block->getContext(), Unrolling::Never));
  }
}

/// Gives the region blocks of its own, and puts the vector code beside them.
void commit(Packed &Own) {
  Region &Source = Own.Source;
  settleLoops(Source);
  BasicBlock *Before = Source.First->getParent();
  BasicBlock *Scalar = Before->splitBasicBlock(Source.First);
  BasicBlock *Last = Source.End->getParent();
  BasicBlock *Join = Last->splitBasicBlock(Source.End);
  Source.Blocks.remove(Before);
  Source.Blocks.insert(Scalar);
  Before->getTerminator()->setSuccessor(0, Own.Start.Block);
  Own.Start.Block->moveAfter(Before);
  Own.Block->moveAfter(Own.Start.Block);

  IRBuilder<> B(Own.Start.Block);
  B.SetCurrentDebugLocation(Source.First->getDebugLoc());
  B.CreateBr(Own.Block);
  branchOnEach(*Own.Start.Block,
               Own.Start.Passes ? Own.Start.Passes : B.getTrue(), *Scalar);
  B.SetInsertPoint(Own.Block);
  B.CreateBr(Join);
  B.SetInsertPoint(Join, Join->begin());
  for (auto &[Old, New] : Own.Results) {
    PHINode *Merged = B.CreatePHI(Old->getType(), 2);
    Old->replaceUsesWithIf(Merged, [&](const Use &Of) {
      return !Source.Blocks.contains(
          cast<Instruction>(Of.getUser())->getParent());
    });
    Merged->addIncoming(Old, Last);
    Merged->addIncoming(New, Own.Block);
  }
}

} // namespace

bool packStraightCode(Function &F, FunctionAnalysisManager &AM,
                      const Target &Machine, const Options &Opts) {
  if (checksAccesses(F) ||
      (F.getEntryCount() && F.getEntryCount()->getCount() == 0) ||
      !mayHaveRegions(F, AM.getResult<LoopAnalysis>(F)) ||
      pssa::findObstacle(F))
    return false;
  ValueToValueMapTy Copies;
  Function &Copy = pssa::copyFunction(F, Copies);
  Copies.clear();
  LoopInfo &Loops = AM.getResult<LoopAnalysis>(Copy);
  for (Loop *L : to_vector(Loops))
    simplifyLoop(L, &AM.getResult<DominatorTreeAnalysis>(Copy), &Loops, nullptr,
                 nullptr, nullptr, /*PreserveLCSSA=*/false);
  std::vector<Packed> Done = Packer(F, Copy, AM, Machine, Opts).plan();
  AM.clear(Copy, Copy.getName());
  if (!Done.empty()) {
    SetVector<Value *> Locals;
    for (const Packed &Next : Done)
      findShortLived(Next.Source, Locals);
    for_each(Done, commit);
    // Vector code has no markers, and a local has them on every path or none.
    for (Value *Local : Locals)
      for (User *U : make_early_inc_range(Local->users()))
        if (auto *Marker = cast<Instruction>(U); Marker->isLifetimeStartOrEnd())
          Marker->eraseFromParent();
    pssa::moveBody(Copy, F);
    Machine.reserveRegisters(F);
    AM.getResult<AssumptionAnalysis>(F).clear();
  }
  Copy.eraseFromParent();
  return !Done.empty();
}

} // namespace lanewise::autovec::straight

#include "autovec/straight/Region.h"

#include "analysis/Instructions.h"
#include "autovec/LoopID.h"
#include "block/ir/Access.h"
#include "support/Loops.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::autovec::straight {

namespace {

/// The most instructions that a region has once it is written out.
constexpr uint64_t MaxSize = 6000;
/// A longer loop is better left a loop.
constexpr unsigned MaxTrips = 64;
/// The most blocks between a branch and its join.
constexpr unsigned MaxArmBlocks = 24;
constexpr unsigned FewestAccesses = 6;

bool isPlain(const Instruction &I) {
  if (isLaneAccess(I) || isHint(I) || I.isLifetimeStartOrEnd())
    return true;
  auto IsScalar = [](const Value *V) {
    return !V->getType()->isVectorTy() && !V->getType()->isAggregateType();
  };
  return IsScalar(&I) && all_of(I.operand_values(), IsScalar) &&
         (isa<PHINode, BranchInst, UnaryOperator, BinaryOperator, CastInst,
              CmpInst, SelectInst, GetElementPtrInst, FreezeInst>(I) ||
          (isa<IntrinsicInst>(I) && !I.mayReadOrWriteMemory() &&
           isSafeToSpeculativelyExecute(&I)));
}

bool comesFromMemory(const Value *V, unsigned Depth = 0) {
  const auto *I = dyn_cast<Instruction>(V);
  return I && Depth <= MaxAnalysisRecursionDepth &&
         (isa<LoadInst>(I) || any_of(I->operand_values(), [&](const Value *In) {
            return comesFromMemory(In, Depth + 1);
          }));
}

class RegionFinder {
public:
  RegionFinder(const Analyses &With, const PostDominatorTree &After,
               bool Branches)
      : With(With), Loops(With.Loops), After(After), Branches(Branches) {}

  std::vector<Region> run();

private:
  /// Blocks that a region takes in at once, and the one that they lead to.
  struct Stretch {
    SmallSetVector<BasicBlock *, 8> Blocks;
    BasicBlock *Next = nullptr;
    uint64_t Size = 0;
    bool Branches = false;
  };

  bool add(BasicBlock &Block, const Loop *Around, Stretch &To) const;
  std::optional<Stretch> stretchAfter(BasicBlock &Block) const;
  Region grow(Instruction &First);
  bool isWorthwhile(const Region &Found) const;
  bool isForLoopVectorizers(const Loop &L) const;

  const Analyses &With;
  const LoopInfo &Loops;
  const PostDominatorTree &After;
  bool Branches;
  DenseMap<const BasicBlock *, unsigned> Order;
};

/// \p Block is in \p Around, or in loops within it.
bool RegionFinder::add(BasicBlock &Block, const Loop *Around,
                       Stretch &To) const {
  const Loop *Own = Loops.getLoopFor(&Block);
  uint64_t Times = 1;
  for (const Loop *L = Own; L != Around; L = L->getParentLoop()) {
    if (!L || !L->isLoopSimplifyForm() || !leavesOnlyAtLatch(*L) ||
        isSpokenFor(L->getLoopID()))
      return false;
    unsigned Trips = With.Evolution.getSmallConstantTripCount(L);
    if (Trips == 0 || Trips > MaxTrips || (Times *= Trips) > MaxSize)
      return false;
  }
  To.Size += Times * Block.size();
  To.Branches |= !Block.getSingleSuccessor() &&
                 (Own == Around || Own->getLoopLatch() != &Block);
  return To.Size <= MaxSize && all_of(Block, isPlain) &&
         !Block.hasAddressTaken() && (Branches || !To.Branches);
}

std::optional<RegionFinder::Stretch>
RegionFinder::stretchAfter(BasicBlock &Block) const {
  const Loop *Around = Loops.getLoopFor(&Block);
  auto *Jump = dyn_cast<BranchInst>(Block.getTerminator());
  // The arms of a test of an argument do different work, and are no lanes.
  if (!Jump || (Jump->isConditional() &&
                !(Branches && comesFromMemory(Jump->getCondition()))))
    return std::nullopt;
  Stretch Result{.Blocks = {}, .Branches = Jump->isConditional()};
  for (const DomTreeNode *Join = After[&Block]->getIDom();
       Join && (Result.Next = Join->getBlock()); Join = Join->getIDom())
    if (const Loop *Own = Loops.getLoopFor(Result.Next);
        Own == Around || (Around && !Around->contains(Own)))
      break;
  if (!Result.Next || Loops.getLoopFor(Result.Next) != Around ||
      !With.Dominators.properlyDominates(&Block, Result.Next) ||
      Result.Next->hasAddressTaken())
    return std::nullopt;

  SmallVector<BasicBlock *> Waiting{&Block};
  while (!Waiting.empty()) {
    BasicBlock *From = Waiting.pop_back_val();
    for (BasicBlock *To : successors(From)) {
      const Loop *Own = Loops.getLoopFor(To);
      bool GoesRound = Own != Around && Own && Own->getHeader() == To &&
                       Own->getLoopLatch() == From;
      if (Order.lookup(To) <= Order.lookup(From) && !GoesRound)
        return std::nullopt;
      if (To == Result.Next || !Result.Blocks.insert(To))
        continue;
      if (!With.Dominators.dominates(&Block, To) || !add(*To, Around, Result) ||
          (Jump->isConditional() &&
           (Own != Around || Result.Blocks.size() > MaxArmBlocks)))
        return std::nullopt;
      Waiting.push_back(To);
    }
  }
  // A `goto` from further on may lead back into an arm, without making a loop.
  auto HasWayIn = [&](BasicBlock *To) {
    return any_of(predecessors(To), [&](BasicBlock *From) {
      return From != &Block && !Result.Blocks.contains(From);
    });
  };
  if (HasWayIn(Result.Next) || any_of(Result.Blocks, HasWayIn))
    return std::nullopt;
  return Result;
}

Region RegionFinder::grow(Instruction &First) {
  Region Result{.First = &First, .End = &First, .Blocks = {}};
  SmallVector<BasicBlock *> Blocks{First.getParent()};
  uint64_t Size = 0;
  while (true) {
    while (!Result.End->isTerminator() && isPlain(*Result.End) &&
           ++Size < MaxSize)
      Result.End = Result.End->getNextNode();
    std::optional<Stretch> More = Result.End->isTerminator()
                                      ? stretchAfter(*Result.End->getParent())
                                      : std::nullopt;
    if (!More || (Size += More->Size) > MaxSize ||
        !all_of(More->Next->phis(), isPlain))
      break;
    append_range(Blocks, More->Blocks);
    Blocks.push_back(More->Next);
    Result.Branches |= More->Branches;
    Result.End = &*More->Next->getFirstNonPHIIt();
  }
  sort(Blocks, [&](const BasicBlock *A, const BasicBlock *B) {
    return Order.lookup(A) < Order.lookup(B);
  });
  Result.Blocks.insert_range(Blocks);
  return Result;
}

/// Whether its iterations lie side by side in memory, and so make better lanes
/// than its statements.
bool RegionFinder::isForLoopVectorizers(const Loop &L) const {
  ScalarEvolution &SE = With.Evolution;
  bool Streams = false;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (isa<CallBase>(I) && I.mayHaveSideEffects() && !isPlain(I))
        return false;
      if (!isLaneAccess(I))
        continue;
      const auto *Chain =
          dyn_cast<SCEVAddRecExpr>(SE.getSCEV(getLoadStorePointerOperand(&I)));
      while (Chain && Chain->getLoop() != &L)
        Chain = dyn_cast<SCEVAddRecExpr>(Chain->getStart());
      if (!Chain)
        continue;
      const auto *Step = dyn_cast<SCEVConstant>(Chain->getStepRecurrence(SE));
      if (Step && Step->getAPInt().abs().ule(
                      block::MaxFields / 2 *
                      I.getDataLayout().getTypeAllocSize(getLoadStoreType(&I))))
        Streams = true;
      else if (isa<StoreInst>(I) || !Step)
        return false;
    }
  return Streams;
}

bool RegionFinder::isWorthwhile(const Region &Found) const {
  const Loop *Around = Loops.getLoopFor(Found.Blocks.front());
  unsigned Accesses = 0;
  for (BasicBlock *Block : Found.Blocks) {
    const Loop *Own = Loops.getLoopFor(Block);
    // A long row of a block that is too large stays a loop.
    if (Around && Own->getParentLoop() == Around && Own->isInnermost() &&
        With.Evolution.getSmallConstantTripCount(Own) >= MaxTrips / 2 &&
        isForLoopVectorizers(*Own))
      return false;
    Accesses += count_if(Found.codeIn(*Block), isLaneAccess) *
                (Own == Around ? 1 : FewestAccesses);
  }
  if (Accesses < FewestAccesses)
    return false;
  for (const Loop *L = Around; L; L = L->getParentLoop())
    if (isSpokenFor(L->getLoopID()))
      return false;
  return !Around || any_of(*Around, [&](const Loop *Inner) {
    return !Found.Blocks.contains(Inner->getHeader());
  }) || !isForLoopVectorizers(*Around);
}

std::vector<Region> RegionFinder::run() {
  ReversePostOrderTraversal<Function *> Blocks(&With.function());
  for (BasicBlock *Block : Blocks)
    Order.try_emplace(Block, Order.size());
  std::vector<Region> Found;
  // Where the part of a block starts that is in no region yet.
  DenseMap<BasicBlock *, Instruction *> Rest;
  for (BasicBlock *Block : Blocks) {
    Instruction *Next = Rest.lookup_or(Block, &*Block->getFirstNonPHIIt());
    while (Next) {
      if (!isPlain(*Next)) {
        Next = Next->getNextNode();
        continue;
      }
      Region New = grow(*Next);
      for (BasicBlock *Own : New.Blocks)
        Rest[Own] = nullptr;
      if (!New.End->isTerminator() || New.End->getParent() != Block)
        Rest[New.End->getParent()] = New.End;
      Next = Rest[Block];
      if (isWorthwhile(New))
        Found.push_back(std::move(New));
    }
  }
  return Found;
}

} // namespace

iterator_range<BasicBlock::iterator> Region::codeIn(BasicBlock &Block) const {
  return {First->getParent() == &Block ? First->getIterator() : Block.begin(),
          End->getParent() == &Block ? End->getIterator() : Block.end()};
}

bool Region::contains(const Instruction &I) const {
  const BasicBlock *Block = I.getParent();
  return Blocks.contains(const_cast<BasicBlock *>(Block)) &&
         (Block != First->getParent() || !I.comesBefore(First)) &&
         (Block != End->getParent() || I.comesBefore(End));
}

bool Region::isUsedOutside(const Instruction &I) const {
  return any_of(I.users(), [&](const User *U) {
    return !contains(*cast<Instruction>(U));
  });
}

bool mayHaveRegions(const Function &F, const LoopInfo &Loops) {
  unsigned Accesses = 0;
  for (const BasicBlock &Block : F)
    for (const Instruction &I : Block)
      if (isLaneAccess(I) && !getLoadStoreType(&I)->isPointerTy())
        Accesses += Loops.getLoopFor(&Block) ? FewestAccesses : 1;
  return Accesses >= FewestAccesses;
}

std::vector<Region> findRegions(const Analyses &With,
                                const PostDominatorTree &After, bool Branches) {
  return RegionFinder(With, After, Branches).run();
}

} // namespace lanewise::autovec::straight

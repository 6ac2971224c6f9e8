#include "lower/loops/CommonCase.h"

#include "support/Loops.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

/// The most iterations that count as a tile.
constexpr unsigned MaxTile = 64;
/// A narrower index, as that of a ring buffer, is likely meant to wrap.
constexpr unsigned MinIndexBits = 24;

/// Large problems that differ in every remainder, and whose squares fit an int.
constexpr uint64_t EvenSize = 0x4000, OddSize = 0x6fff;

/// Works out a value for the first tile of a large problem: each enclosing loop
/// is in its first iteration, and each integer of unknown origin is Size.
class FirstTile : public SCEVRewriteVisitor<FirstTile> {
public:
  FirstTile(ScalarEvolution &SE, const LoopInfo &Loops, uint64_t Size)
      : SCEVRewriteVisitor(SE), Loops(Loops), Size(Size) {}

  const SCEV *visitAddRecExpr(const SCEVAddRecExpr *Counter) {
    SawCounter = true;
    return visit(Counter->getStart());
  }

  const SCEV *visitUnknown(const SCEVUnknown *Unknown) {
    auto *Known = dyn_cast_or_null<ConstantInt>(fold(Unknown->getValue(), 8));
    return Known ? SE.getConstant(Known) : Unknown;
  }

  /// Whether the value depends on where the tile is.
  bool SawCounter = false;

private:
  Constant *fold(Value *V, unsigned Depth) {
    if (auto *Known = dyn_cast<Constant>(V))
      return Known;
    if (!V->getType()->isIntegerTy() || Depth == 0)
      return nullptr;
    if (auto *Phi = dyn_cast<PHINode>(V);
        Phi && Loops.isLoopHeader(Phi->getParent())) {
      SawCounter = true;
      BasicBlock *Entry =
          Loops.getLoopFor(Phi->getParent())->getLoopPredecessor();
      return Entry ? fold(Phi->getIncomingValueForBlock(Entry), Depth - 1)
                   : nullptr;
    }
    if (!isa<BinaryOperator, CastInst, ICmpInst, SelectInst, FreezeInst,
             IntrinsicInst>(V))
      return ConstantInt::get(V->getType(), Size, /*IsSigned=*/false,
                              /*ImplicitTrunc=*/true);
    auto *I = cast<Instruction>(V);
    SmallVector<Constant *, 3> Operands;
    for (Value *Operand : I->operand_values())
      if (!Operands.emplace_back(fold(Operand, Depth - 1)))
        return nullptr;
    return ConstantFoldInstOperands(I, Operands, I->getDataLayout());
  }

  const LoopInfo &Loops;
  uint64_t Size;
};

struct Guess {
  uint64_t Value;
  bool DependsOnPlace;
};

/// What \p S is in the first tile, if the size of the problem has no say in it.
std::optional<Guess> guess(ScalarEvolution &SE, const LoopInfo &Loops,
                           const SCEV *S) {
  FirstTile Even(SE, Loops, EvenSize);
  FirstTile Odd(SE, Loops, OddSize);
  const auto *Known = dyn_cast<SCEVConstant>(Even.visit(S));
  if (!Known || Known != Odd.visit(S))
    return std::nullopt;
  return Guess{.Value = Known->getAPInt().getLimitedValue(),
               .DependsOnPlace = Even.SawCounter};
}

BranchInst *backBranchOf(const Loop &L) {
  return dyn_cast<BranchInst>(L.getLoopLatch()->getTerminator());
}

void setCount(Loop &L, unsigned Count) {
  BranchInst *Back = backBranchOf(L);
  IRBuilder<> B(Back);
  Value *Counter = addCounter(L, B.getInt32(1), B.getInt32(1));
  Back->setCondition(B.CreateICmp(
      L.contains(Back->getSuccessor(0)) ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ,
      Counter, B.getInt32(Count)));
}

} // namespace

CommonCase::CommonCase(Loop &L, ScalarEvolution &SE, LoopInfo &Loops,
                       DominatorTree &Dominators)
    : L(L), SE(SE), Loops(Loops), Dominators(Dominators) {
  findCount();
  followBranches();
  for (BasicBlock *Block : Live)
    for (Instruction &I : *Block)
      if (Use *Address = addressOf(I))
        findWalk(*Address);
}

/// The iterations of \p Of in a full tile, or 0.
unsigned CommonCase::guessCount(const Loop &Of) {
  if (!Of.isLoopSimplifyForm() || !backBranchOf(Of) || !leavesOnlyAtLatch(Of))
    return 0;
  const SCEV *Repeats = SE.getBackedgeTakenCount(&Of);
  if (!isKnownAhead(Repeats, L, SE))
    return 0;
  std::optional<Guess> Likely = guess(SE, Loops, Repeats);
  return Likely && Likely->Value < MaxTile ? Likely->Value + 1 : 0;
}

void CommonCase::assumeCount(const Loop &Of, unsigned Iterations) {
  const SCEV *Repeats = SE.getBackedgeTakenCount(&Of);
  Assumed.push_back(
      {.Predicate = CmpInst::ICMP_EQ,
       .Left = Repeats,
       .Right = SE.getConstant(Repeats->getType(), Iterations - 1)});
  Counted.insert(&Of);
}

void CommonCase::findCount() {
  // Another exit may come first.
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  for (BasicBlock *Block : Exiting)
    if (Count = SE.getSmallConstantTripCount(&L, Block); Count != 0)
      return;
  // A count of 1 is what comes of guessing that two bounds are equal.
  if (unsigned Likely = guessCount(L); Likely > 1) {
    Count = Likely;
    assumeCount(L, Count);
  }
}

/// The value of \p Condition away from the edge, if it tests for one.
std::optional<bool> CommonCase::assumeInvariant(const SCEV *Condition) {
  std::optional<Guess> Likely = guess(SE, Loops, Condition);
  if (Count == 0 || !Likely || !Likely->DependsOnPlace)
    return std::nullopt;
  Assumed.push_back(
      {.Predicate = CmpInst::ICMP_EQ,
       .Left = Condition,
       .Right = SE.getConstant(Condition->getType(), Likely->Value)});
  return Likely->Value != 0;
}

/// The value of \p Test, if it compares a rising index with a bound that the
/// index is not likely to reach: the edge, or the end of its type.
std::optional<bool> CommonCase::assumeInRange(ICmpInst &Test) {
  Type *Ty = Test.getOperand(0)->getType();
  if (Test.isEquality() || !Ty->isIntegerTy())
    return std::nullopt;
  CmpInst::Predicate Predicate = Test.getUnsignedPredicate();
  const SCEV *Index = SE.getSCEV(Test.getOperand(0));
  const SCEV *Bound = SE.getSCEV(Test.getOperand(1));
  if (SE.isLoopInvariant(Index, &L)) {
    std::swap(Index, Bound);
    Predicate = CmpInst::getSwappedPredicate(Predicate);
  }
  const auto *Steps = dyn_cast<SCEVAddRecExpr>(Index);
  const SCEV *Repeats = Count != 0 ? SE.getConstant(APInt(32, Count - 1))
                                   : SE.getBackedgeTakenCount(&L);
  if (!isWalk(Steps, L, SE) || !isKnownAhead(Bound, L, SE) ||
      !isKnownAhead(Repeats, L, SE) ||
      (Count == 0 && !isa<SCEVConstant>(Bound)))
    return std::nullopt;

  // The last index, in a type where it cannot wrap. A bias orders signed
  // numbers as unsigned ones.
  unsigned Bits = Ty->getIntegerBitWidth();
  Type *Wide = IntegerType::get(
      Ty->getContext(),
      PowerOf2Ceil(Bits + SE.getUnsignedRangeMax(Repeats).getActiveBits()));
  const SCEV *Bias = SE.getConstant(Test.isSigned() ? APInt::getSignMask(Bits)
                                                    : APInt::getZero(Bits));
  auto Widen = [&](const SCEV *S) {
    return SE.getTruncateOrZeroExtend(S, Wide);
  };
  bool Holds = ICmpInst::isLT(Predicate) || ICmpInst::isLE(Predicate);
  Comparison Below{
      .Predicate = Holds ? Predicate : CmpInst::getInversePredicate(Predicate),
      .Left = SE.getAddExpr(
          Widen(SE.getAddExpr(Steps->getStart(), Bias)),
          SE.getMulExpr(Widen(Steps->getStepRecurrence(SE)), Widen(Repeats))),
      .Right = Widen(SE.getAddExpr(Bound, Bias))};

  FirstTile Example(SE, Loops, EvenSize);
  const auto *Last = dyn_cast<SCEVConstant>(Example.visit(Below.Left));
  const auto *Limit = dyn_cast<SCEVConstant>(Example.visit(Below.Right));
  if (!Last || !Limit ||
      !ICmpInst::compare(Last->getAPInt(), Limit->getAPInt(), Below.Predicate))
    return std::nullopt;
  Assumed.push_back(Below);
  return Holds;
}

/// The condition of \p Branch in the common case, if it has only one value.
std::optional<bool> CommonCase::assumeWay(BranchInst &Branch) {
  const Loop &Owner = *Loops.getLoopFor(Branch.getParent());
  if (&Owner != &L && Owner.isLoopLatch(Branch.getParent())) {
    if (guessCount(Owner) != 1)
      return std::nullopt;
    assumeCount(Owner, 1);
    return !Owner.contains(Branch.getSuccessor(0));
  }
  // An exit that gives the count must stay.
  if (L.isLoopExiting(Branch.getParent()) &&
      (Count == 0 || Counted.contains(&L) ||
       SE.getSmallConstantTripCount(&L, Branch.getParent()) != 0))
    return std::nullopt;
  if (const SCEV *Condition = SE.getSCEV(Branch.getCondition());
      isKnownAhead(Condition, L, SE))
    return assumeInvariant(Condition);
  auto *Test = dyn_cast<ICmpInst>(Branch.getCondition());
  return Test ? assumeInRange(*Test) : std::nullopt;
}

void CommonCase::followBranches() {
  Live.insert(L.getHeader());
  for (size_t Next = 0; Next != Live.size(); ++Next) {
    BasicBlock *Block = Live[Next];
    SmallVector<BasicBlock *, 2> Successors(successors(Block));
    if (auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
        Branch && Branch->isConditional())
      if (std::optional<bool> Way = assumeWay(*Branch)) {
        Taken[Branch] = *Way;
        Successors = {Branch->getSuccessor(*Way ? 0 : 1)};
      }
    for (BasicBlock *Successor : Successors)
      if (L.contains(Successor)) {
        Live.insert(Successor);
        InnerLoop |= Successor != L.getHeader() &&
                     Dominators.dominates(Successor, Block);
      }
  }
}

/// Notes \p Address if unrolling would otherwise compute it afresh each time.
void CommonCase::findWalk(Use &Address) {
  const SCEV *Place = SE.getSCEV(Address);
  const auto *Steps = dyn_cast<SCEVAddRecExpr>(Place);
  if (Steps && Steps->getLoop() != &L && Counted.contains(Steps->getLoop()) &&
      Steps->getLoop()->contains(cast<Instruction>(Address.getUser())))
    Steps = dyn_cast<SCEVAddRecExpr>(Steps->getStart());

  SmallVector<const SCEVPredicate *> Needed;
  if (!Steps && isKnownAhead(SE.getBackedgeTakenCount(&L), L, SE))
    Steps = SE.convertSCEVToAddRecWithPredicates(Place, &L, Needed);
  if (!isWalk(Steps, L, SE))
    return;
  for (const SCEVPredicate *Each : Needed) {
    const auto *NoWrap = dyn_cast<SCEVWrapPredicate>(Each);
    if (!NoWrap || !isWalk(NoWrap->getExpr(), L, SE) ||
        SE.getTypeSizeInBits(NoWrap->getExpr()->getType()) < MinIndexBits)
      return;
  }
  if (Needed.empty() && isa<SCEVConstant>(Steps->getStepRecurrence(SE)))
    return;
  NoWraps.insert_range(Needed);
  Walks.push_back({.Address = &Address, .Steps = Steps});
}

/// Whether all the guesses hold; null if there are none.
Value *CommonCase::emitTest() {
  Instruction *At = L.getLoopPreheader()->getTerminator();
  IRBuilder<> B(At);
  SCEVExpander Expander(SE, "");
  SmallVector<Value *> Tests;
  for (auto [Predicate, Left, Right] : Assumed) {
    Value *First = Expander.expandCodeFor(Left, nullptr, At);
    Tests.push_back(B.CreateICmp(Predicate, First,
                                 Expander.expandCodeFor(Right, nullptr, At)));
  }
  for (const SCEVPredicate *NoWrap : NoWraps)
    Tests.push_back(B.CreateNot(Expander.expandCodeForPredicate(NoWrap, At)));

  // A test that the loop would not have reached may be poison.
  Value *All = nullptr;
  for (Value *Test : Tests)
    All = All ? B.CreateAnd(All, B.CreateFreeze(Test)) : B.CreateFreeze(Test);
  return All;
}

/// Makes a copy of the loop, which runs in its place if \p Test holds.
Loop &CommonCase::copyUnder(Value *Test, ValueToValueMapTy &Copies) {
  BasicBlock *Choice = L.getLoopPreheader();
  BasicBlock *Entry =
      SplitBlock(Choice, Choice->getTerminator(), &Dominators, &Loops);
  SmallVector<BasicBlock *> Blocks;
  Loop &Copy = *cloneLoopWithPreheader(Entry, Choice, &L, Copies, ".common",
                                       &Loops, &Dominators, Blocks);
  remapInstructionsInBlocks(Blocks, Copies);
  ReplaceInstWithInst(Choice->getTerminator(),
                      BranchInst::Create(Blocks.front(), Entry, Test));

  SmallVector<Loop::Edge> Exits;
  L.getExitEdges(Exits);
  for (auto [From, To] : Exits)
    for (PHINode &Result : To->phis()) {
      SE.forgetLcssaPhiWithNewPredecessor(&L, &Result);
      Value *Last = Result.getIncomingValueForBlock(From);
      Value *Copied = Copies.lookup(Last);
      Result.addIncoming(Copied ? Copied : Last,
                         cast<BasicBlock>(Copies[From]));
    }
  Dominators.recalculate(*Choice->getParent());
  for (Loop *Each : {&L, &Copy})
    formDedicatedExitBlocks(Each, &Dominators, &Loops, nullptr,
                            /*PreserveLCSSA=*/true);
  return Copy;
}

Loop &CommonCase::specialise() {
  ValueToValueMapTy Copies;
  Value *Test = emitTest();
  Loop &Common = Test ? copyUnder(Test, Copies) : L;
  auto CopyOf = [&](Value *V) { return Test ? &*Copies[V] : V; };

  for (Walk &Each : Walks)
    Each.Address =
        addressOf(*cast<Instruction>(CopyOf(Each.Address->getUser())));
  for (auto [Branch, Way] : Taken)
    cast<BranchInst>(CopyOf(Branch))
        ->setCondition(ConstantInt::getBool(Branch->getContext(), Way));
  addPointers(Common, Walks, SE);
  if (Counted.contains(&L))
    setCount(Common, Count);
  SE.forgetTopmostLoop(&L);
  SE.forgetTopmostLoop(&Common);
  return Common;
}

} // namespace lanewise::lower

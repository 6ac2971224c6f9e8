#include "autovec/straight/Flatten.h"

#include "analysis/Instructions.h"
#include "analysis/Sum.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::autovec::straight {

namespace {

/// How far a merge is looked for in an address, and how often it is split.
constexpr unsigned MaxChoiceDepth = 3;

class Flattener {
public:
  Flattener(const Region &Source, const Analyses &With,
            const PostDominatorTree &After, FlatCode &Result)
      : Source(Source), With(With), After(After), Result(Result),
        DL(Result.Block->getDataLayout()),
        B(Result.Block->getContext(), InstSimplifyFolder(DL)), Sums(DL) {
    B.SetInsertPoint(Result.Block->getTerminator());
  }

  std::optional<Refusal> run();

private:
  Value *copyOf(Value *V) const { return Copies.lookup_or(V, V); }
  void runBlocks(const Loop *Scope, const BasicBlock *Start, Value *Condition);
  void runLoop(const Loop &L);
  void runBlock(BasicBlock &Block, Value *Condition);
  Value *conditionOf(const BasicBlock &Block);
  Value *merge(const PHINode &Phi);
  SelectInst *choiceIn(Value *Address, unsigned Depth = 0) const;
  Value *given(Value *V, const SelectInst &Choice, bool Holds);
  Value *addAccess(Instruction &New, const Instruction &Original,
                   Value *Condition, unsigned Depth = 0);
  void copy(Instruction &I, Value *Condition);

  const Region &Source;
  const Analyses &With;
  const PostDominatorTree &After;
  FlatCode &Result;
  const DataLayout &DL;
  IRBuilder<InstSimplifyFolder> B;
  SumCache Sums;
  /// These three are of the latest iteration.
  DenseMap<const Value *, Value *> Copies;
  DenseMap<const BasicBlock *, Value *> Reached;
  DenseMap<std::pair<const BasicBlock *, const BasicBlock *>, Value *> Taken;
  /// The selects that stand for phis.
  SmallPtrSet<const Value *, 16> Merges;
  std::optional<Refusal> Failure;
};

bool mayRaise(const Instruction &I) {
  return !isa<SelectInst, BitCastInst, FreezeInst, UnaryOperator>(I) &&
         (I.getType()->isFloatingPointTy() ||
          I.getOperand(0)->getType()->isFloatingPointTy());
}

/// A merge of pointers or of constants that \p Address is made from.
SelectInst *Flattener::choiceIn(Value *Address, unsigned Depth) const {
  if (Depth > MaxChoiceDepth)
    return nullptr;
  auto *Choice = dyn_cast<SelectInst>(Address);
  if (Merges.contains(Address) && Choice &&
      (Address->getType()->isPointerTy() ||
       all_of(drop_begin(Choice->operand_values()), [&](Value *Arm) {
         return isa<Constant>(Arm) || choiceIn(Arm, Depth + 1);
       })))
    return Choice;
  if (Instruction *I = Result.own(Address);
      isa_and_present<GetElementPtrInst, CastInst, BinaryOperator>(I) &&
      isSafeToSpeculativelyExecuteWithVariableReplaced(I) && !mayRaise(*I))
    for (Value *Operand : I->operand_values())
      if (SelectInst *Found = choiceIn(Operand, Depth + 1))
        return Found;
  return nullptr;
}

/// What \p V is where the condition of \p Choice \p Holds, or does not.
Value *Flattener::given(Value *V, const SelectInst &Choice, bool Holds) {
  if (auto *Own = dyn_cast<SelectInst>(V))
    return Own->getCondition() == Choice.getCondition()
               ? Own->getOperand(Holds ? 1 : 2)
               : V;
  if (!choiceIn(V))
    return V;
  Instruction *New = cast<Instruction>(V)->clone();
  New->dropPoisonGeneratingFlags();
  for (Use &Operand : New->operands())
    Operand.set(given(Operand, Choice, Holds));
  Value *Simpler = simplifyInstruction(B.Insert(New), DL);
  return Simpler ? Simpler : New;
}

/// LLVM joins the last accesses of two arms, even to different places. Each arm
/// gets its own again. Returns what \p New loads.
Value *Flattener::addAccess(Instruction &New, const Instruction &Original,
                            Value *Condition, unsigned Depth) {
  SelectInst *Choice = choiceIn(getLoadStorePointerOperand(&New));
  if (!Choice || Depth == MaxChoiceDepth) {
    Result.Accesses.push_back(
        {.Inst = &New, .Original = &Original, .Condition = Condition});
    return &New;
  }
  Value *Test = Choice->getCondition();
  auto InArm = [&](bool Holds) {
    Instruction *Own = New.clone();
    for (Use &Operand : Own->operands())
      Operand.set(given(Operand, *Choice, Holds));
    Value *Runs = B.CreateAnd(Condition, Holds ? Test : B.CreateNot(Test));
    return addAccess(*B.Insert(Own), Original, Runs, Depth + 1);
  };
  Value *First = InArm(true);
  Value *Second = InArm(false);
  bool Loads = isa<LoadInst>(New);
  New.eraseFromParent();
  return Loads ? B.CreateSelect(Test, First, Second) : nullptr;
}

void Flattener::copy(Instruction &I, Value *Condition) {
  if (isa<NoAliasScopeDeclInst>(I))
    Result.ScopesHold &= With.Loops.getLoopFor(I.getParent()) ==
                         With.Loops.getLoopFor(Source.Blocks.front());
  if (isHint(I) || I.isLifetimeStartOrEnd())
    return;
  Instruction *New = I.clone();
  for (Use &Operand : New->operands())
    Operand.set(copyOf(Operand));
  if (isa<BinaryOperator>(New) && New->isCommutative() &&
      isa<ConstantInt>(New->getOperand(0)))
    cast<BinaryOperator>(New)->swapOperands();
  New->dropUBImplyingAttrsAndMetadata();
  if (Condition != B.getTrue())
    New->dropPoisonGeneratingAnnotations();
  New->insertBefore(B.GetInsertPoint());
  if (Value *Simpler = simplifyInstruction(New, DL)) {
    New->eraseFromParent();
    Copies[&I] = Simpler;
    return;
  }
  Copies[&I] = New;
  if (isa<LoadInst, StoreInst>(I))
    Copies[&I] = addAccess(*New, I, Condition);
  else if (Condition != B.getTrue() &&
           (!isSafeToSpeculativelyExecute(New) || mayRaise(I)))
    Failure = {.Why = Reason::GuardedTrap, .At = &I};
}

Value *Flattener::merge(const PHINode &Phi) {
  B.SetCurrentDebugLocation(Phi.getDebugLoc());
  Value *Merged = nullptr;
  for (auto [Incoming, From] : zip(Phi.incoming_values(), Phi.blocks())) {
    Value *Edge = Taken.lookup({From, Phi.getParent()});
    Value *Own = copyOf(Incoming);
    if (Edge == B.getFalse())
      continue;
    // Each arm may step a pointer in a way of its own.
    if (Merged && Own->getType()->isPointerTy() &&
        Sums.of(Own).equals(Sums.of(Merged)))
      continue;
    Value *Before =
        std::exchange(Merged, Merged ? B.CreateSelect(Edge, Own, Merged) : Own);
    if (Merged != Own && Merged != Before)
      Merges.insert(Merged);
  }
  // No way is taken after a branch on what is undefined.
  return Merged ? Merged : PoisonValue::get(Phi.getType());
}

Value *Flattener::conditionOf(const BasicBlock &Block) {
  const BasicBlock *Above = With.Dominators[&Block]->getIDom()->getBlock();
  if (After.dominates(&Block, Above))
    return Reached.lookup(Above);
  Value *Any = B.getFalse();
  for (const BasicBlock *From : predecessors(&Block))
    Any = B.CreateOr(Any, Taken.lookup({From, &Block}));
  return Any;
}

void Flattener::runBlock(BasicBlock &Block, Value *Condition) {
  Reached[&Block] = Condition;
  for (const BasicBlock *Next : successors(&Block))
    Taken[{&Block, Next}] = Condition;
  if (Condition == B.getFalse())
    return;
  for (Instruction &I : Source.codeIn(Block)) {
    const auto *Jump = dyn_cast<BranchInst>(&I);
    if (!Jump && !isa<PHINode>(I))
      copy(I, Condition);
    else if (!Jump && !With.Loops.isLoopHeader(&Block))
      Copies[&I] = merge(cast<PHINode>(I));
    if (!Jump || Block.getUniqueSuccessor())
      continue;
    // A loop's count is known, whatever its test looks like.
    if (const Loop *L = With.Loops.getLoopFor(&Block);
        L && L->getLoopLatch() == &Block)
      continue;
    B.SetCurrentDebugLocation(I.getDebugLoc());
    Value *Test = copyOf(Jump->getCondition());
    if (Condition != B.getTrue() && !isa<ConstantInt>(Test))
      Test = B.CreateFreeze(Test);
    Taken[{&Block, Jump->getSuccessor(0)}] = B.CreateAnd(Condition, Test);
    Taken[{&Block, Jump->getSuccessor(1)}] =
        B.CreateAnd(Condition, B.CreateNot(Test));
  }
}

void Flattener::runLoop(const Loop &L) {
  BasicBlock *From = L.getLoopPreheader();
  Value *Condition = Reached.lookup(From);
  for (unsigned Left = With.Evolution.getSmallConstantTripCount(&L); Left != 0;
       --Left, From = L.getLoopLatch()) {
    auto Next = map_to_vector(L.getHeader()->phis(), [&](const PHINode &Phi) {
      return copyOf(Phi.getIncomingValueForBlock(From));
    });
    for (auto [Phi, Own] : zip(L.getHeader()->phis(), Next))
      Copies[&Phi] = Own;
    runBlocks(&L, L.getHeader(), Condition);
  }
}

/// One iteration of \p Scope.
void Flattener::runBlocks(const Loop *Scope, const BasicBlock *Start,
                          Value *Condition) {
  for (BasicBlock *Block : Source.Blocks) {
    const Loop *Own = With.Loops.getLoopFor(Block);
    if (Own == Scope)
      runBlock(*Block, Block == Start ? Condition : conditionOf(*Block));
    else if (Own && Own->getHeader() == Block && Own->getParentLoop() == Scope)
      runLoop(*Own);
  }
}

std::optional<Refusal> Flattener::run() {
  BasicBlock *Start = Source.Blocks.front();
  runBlocks(With.Loops.getLoopFor(Start), Start, B.getTrue());
  for (BasicBlock *Block : Source.Blocks)
    for (Instruction &I : Source.codeIn(*Block))
      if (Source.isUsedOutside(I))
        Result.Results.emplace_back(&I, copyOf(&I));
  return Failure;
}

} // namespace

FlatCode::FlatCode(Function &F)
    : Block(BasicBlock::Create(F.getContext(), "", &F)) {
  new UnreachableInst(F.getContext(), Block);
}

FlatCode::~FlatCode() {
  Block->dropAllReferences();
  Block->eraseFromParent();
}

std::optional<Refusal> flatten(const Region &Source, const Analyses &With,
                               const PostDominatorTree &After,
                               FlatCode &Result) {
  return Flattener(Source, With, After, Result).run();
}

} // namespace lanewise::autovec::straight

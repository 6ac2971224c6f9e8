/// \file
/// Walks the items in order, and moves each into the block that the Frontier
/// opens for its predicate. Every result is a Variable of the FlowGraph, which
/// places a phi wherever a use is not dominated by one definition:
///
///  - an operation sets its variable in its block;
///  - a gated phi sets its variable in the block of each gate;
///  - an output is another name for the variable inside the loop.

#include "pssa/Lower.h"
#include "pssa/Frontier.h"
#include "pssa/Tidy.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::pssa {
namespace {

class Lowering {
public:
  explicit Lowering(Function &Body)
      : Body(Body), Graph(Body.source()), Root(Graph.createBlock("", {})) {}

  /// Empties \p Old of all that is needed, and returns the new blocks in
  /// topological order.
  SmallVector<BasicBlock *> run(ArrayRef<BasicBlock *> Old);

private:
  void lowerList(ItemList &Items, Frontier &Open);
  void lowerOperation(const Operation &Op, Frontier &Open);
  void lowerInvoke(InvokeInst &Call, Block &In, const Predicate *Pred,
                   Frontier &Open);
  void lowerPhi(const GatedPhi &Phi, Frontier &Open);
  void lowerLoop(Loop &L, Frontier &Open);
  void keepDeclarations(BasicBlock &Old);
  void updateDebugRecords(const Block &In);
  Variable &declare(Instruction &Inst);

  Function &Body;
  FlowGraph Graph;
  Block &Root;
  /// The allocas that some lifetime marker could name only through a phi.
  SmallSetVector<Value *, 2> Unmarkable;
};

} // namespace

static Instruction *branchAfter(Instruction &Inst) {
  Instruction *Next = Inst.getParent() ? Inst.getNextNode() : nullptr;
  return isa_and_present<BranchInst, SwitchInst>(Next) ? Next : nullptr;
}

Variable &Lowering::declare(Instruction &Inst) {
  Variable &Var = Graph.createVariable(PoisonValue::get(Inst.getType()), &Inst);
  Graph.bind(&Inst, Var);
  return Var;
}

void Lowering::lowerList(ItemList &Items, Frontier &Open) {
  for (Item &I : Items) {
    if (const auto *Op = dyn_cast<Operation>(&I))
      lowerOperation(*Op, Open);
    else if (const auto *Phi = dyn_cast<GatedPhi>(&I))
      lowerPhi(*Phi, Open);
    else
      lowerLoop(cast<Loop>(I), Open);
  }
}

void Lowering::lowerOperation(const Operation &Op, Frontier &Open) {
  Instruction &Inst = *Op.Inst;
  // An invoke brings its landing pad and its flag along.
  if (Graph.isBound(&Inst))
    return;
  if (auto *Slot = dyn_cast<AllocaInst>(&Inst);
      Slot && Slot->getParent() && Slot->isStaticAlloca()) {
    Instruction *End = Root.Code->getTerminator();
    Slot->moveBeforePreserving(*Root.Code,
                               End ? End->getIterator() : Root.Code->end());
    return;
  }

  Variable *Result = Inst.getType()->isVoidTy() ? nullptr : &declare(Inst);
  Block *In = isa<LandingPadInst>(Inst) ? nullptr : Open.open(Op.Pred);
  if (!In)
    return;

  for (Use &Operand : Inst.operands()) {
    Value *V = Graph.read(Operand, *In);
    if (isa<LifetimeIntrinsic>(Inst) && isa<PHINode>(V)) {
      Unmarkable.insert(Graph.variable(Operand).Definitions.begin()->second);
      V = PoisonValue::get(V->getType());
    }
    if (V != Operand)
      Operand = V;
  }
  Instruction *OldBranch = branchAfter(Inst);
  In->append(&Inst);
  In->OldBranch = OldBranch;

  if (auto *Call = dyn_cast<InvokeInst>(&Inst))
    lowerInvoke(*Call, *In, Op.Pred, Open);
  else if (Inst.isTerminator())
    Open.advance(Op.Pred, {});
  else if (Result)
    Result->set(*In, &Inst);
}

void Lowering::lowerInvoke(InvokeInst &Call, Block &In, const Predicate *Pred,
                           Frontier &Open) {
  Block &Returned = Graph.createBlock("returned", &In);
  Block &Threw = Graph.createBlock("threw", &In);
  if (!Call.getType()->isVoidTy())
    Graph.variable(&Call).set(Returned, &Call);

  Variable &Unwound = declare(*unwoundFlag(Call));
  Unwound.set(Returned, ConstantInt::getFalse(Call.getContext()));
  Unwound.set(Threw, ConstantInt::getTrue(Call.getContext()));
  LandingPadInst *Pad = Call.getLandingPadInst();
  declare(*Pad).set(Threw, Pad);
  Threw.append(Pad);

  Call.setNormalDest(Returned.Code);
  Call.setUnwindDest(Threw.Code);
  Open.advance(Pred, {&Returned, &Threw});
}

void Lowering::lowerPhi(const GatedPhi &Phi, Frontier &Open) {
  Variable &Result = declare(*Phi.Node);
  for (auto [Gate, V] : zip_equal(Phi.Gates, Phi.Node->incoming_values()))
    if (!isa<PoisonValue>(V))
      if (const Block *In = Open.open(Gate))
        Result.set(*In, Graph.read(V, *In));
}

void Lowering::lowerLoop(Loop &L, Frontier &Open) {
  Block *Before = Open.open(L.Pred);
  if (!Before) {
    for (const Output &Out : L.Outputs)
      declare(*Out.Node);
    return;
  }

  Block &Header = Graph.createBlock("loop", Before);
  Before->append(BranchInst::Create(Header.Code));
  SmallVector<PHINode *> Phis;
  for (const Mu &M : L.Mus) {
    PHINode *Phi = PHINode::Create(M.Node->getType(), 2, "", Header.Code);
    Phi->takeName(M.Node);
    Phi->copyIRFlags(M.Node);
    Phi->copyMetadata(*M.Node);
    Phi->addIncoming(Graph.read(M.initial(), *Before), Before->Code);
    declare(*M.Node).set(Header, Phi);
    Phis.push_back(Phi);
    Header.OldBranch = branchAfter(*M.Node);
  }

  Frontier Inner(Graph, Body.Predicates, Header);
  lowerList(L.Items, Inner);
  if (Block *Latch = Inner.open(L.Continue)) {
    for (auto [M, Phi] : zip(L.Mus, Phis))
      Phi->addIncoming(Graph.read(M.next(), *Latch), Latch->Code);
    auto *Back = BranchInst::Create(Header.Code);
    Back->setMetadata(LLVMContext::MD_loop, L.Metadata);
    Latch->append(Back);
    Inner.advance(L.Continue, {});
  }

  for (const Output &Out : L.Outputs)
    Graph.bind(Out.Node, Graph.variable(Out.inner()));
  Open.advance(L.Pred, Inner.rest());
}

/// A variable stays declared even if the instruction next to its declaration
/// has no item.
void Lowering::keepDeclarations(BasicBlock &Old) {
  for (Instruction &Dead : Old) {
    for (DbgVariableRecord &Record : filterDbgVars(Dead.getDbgRecordRange()))
      if (Record.isDbgDeclare())
        Root.Code->insertDbgRecordBefore(
            Record.clone(), Root.Code->getTerminator()->getIterator());
  }
}

/// Places no phi, so that debug information does not change the code.
void Lowering::updateDebugRecords(const Block &In) {
  for (Instruction &Inst : *In.Code) {
    for (DbgVariableRecord &Record : filterDbgVars(Inst.getDbgRecordRange())) {
      for (auto [Index, Old] : enumerate(to_vector(Record.location_ops()))) {
        if (!Graph.isBound(Old))
          continue;
        const Variable &Var = Graph.variable(Old);
        Value *New = Graph.peek(Var, In);
        Record.replaceVariableLocationOp(Index, New ? New : Var.Default);
      }
    }
  }
}

SmallVector<BasicBlock *> Lowering::run(ArrayRef<BasicBlock *> Old) {
  Frontier Open(Graph, Body.Predicates, Root);
  lowerList(Body.Items, Open);
  for (Block *FallsOff : Open.rest())
    FallsOff->append(new UnreachableInst(Body.source().getContext()));

  for (Value *Slot : Unmarkable)
    for (Use &U : make_early_inc_range(Slot->uses()))
      if (isa<LifetimeIntrinsic>(U.getUser()))
        U = PoisonValue::get(Slot->getType());

  for (BasicBlock *Emptied : Old)
    keepDeclarations(*Emptied);
  SmallVector<BasicBlock *> Blocks;
  for (const Block &B : Graph.blocks()) {
    updateDebugRecords(B);
    Blocks.push_back(B.Code);
  }
  return Blocks;
}

static void defineSkippedReals(BasicBlock &Join) {
  for (PHINode &Phi : Join.phis())
    for (Use &Incoming : Phi.incoming_values())
      if (Phi.getType()->isFPOrFPVectorTy() && isa<UndefValue>(Incoming))
        Incoming = ConstantFP::get(Phi.getType(), 1);
}

void lower(std::unique_ptr<Function> Body, SkippedReals Skipped) {
  std::vector<BasicBlock *> Old = Body->Region;
  if (Old.empty())
    append_range(Old, make_pointer_range(Body->source()));

  SmallVector<BasicBlock *> New = Lowering(*Body).run(Old);
  New.front()->takeName(Old.front());
  New.front()->moveBefore(Old.front());
  if (BasicBlock *Before = Old.front()->getSinglePredecessor())
    Before->getTerminator()->setSuccessor(0, New.front());

  for (BasicBlock *Dead : Old)
    Dead->dropAllReferences();
  for (BasicBlock *Dead : Old)
    Dead->eraseFromParent();
  if (Skipped == SkippedReals::One)
    for (BasicBlock *Join : New)
      defineSkippedReals(*Join);
  tidy(New);
}

} // namespace lanewise::pssa

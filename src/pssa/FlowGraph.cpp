/// \file
/// Places phis on demand. LLVM's SSAUpdater would search back to the entry for
/// each value that some path leaves undefined, which is quadratic.

#include "pssa/FlowGraph.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace lanewise::pssa {

void Block::append(Instruction *Inst) {
  if (Inst->getParent())
    Inst->moveBeforePreserving(*Code, Code->end());
  else
    Inst->insertInto(Code, Code->end());

  if (Instruction *Old = std::exchange(OldBranch, nullptr)) {
    Inst->cloneDebugInfoFrom(Old, std::nullopt, /*InsertAtHead=*/true);
    Old->dropDbgRecords();
    if (isa<BranchInst>(Inst) && !Inst->getDebugLoc())
      Inst->setDebugLoc(Old->getDebugLoc());
  }
}

Block &FlowGraph::createBlock(StringRef Name, ArrayRef<Block *> Predecessors) {
  Block &New = Blocks.emplace_back(BasicBlock::Create(F.getContext(), Name, &F),
                                   Blocks.size());
  New.Predecessors.assign(Predecessors);
  if (!Predecessors.empty()) {
    const Block *Dominator = Predecessors.front();
    for (const Block *From : Predecessors)
      Dominator = Block::meet(Dominator, From);
    New.attachTo(Dominator);
  }
  return New;
}

Block &FlowGraph::join(ArrayRef<Block *> Open) {
  if (Open.size() == 1)
    return *Open.front();
  Block &Join = createBlock("join", Open);
  for (Block *From : Open)
    From->append(BranchInst::Create(Join.Code));
  return Join;
}

Variable &FlowGraph::createVariable(Value *Default, const Instruction *Model) {
  return Variables.emplace_back(Variable{Default, Model});
}

Variable &FlowGraph::variable(Value *Name) {
  Variable *Bound = Names.lookup(Name);
  return Bound ? *Bound : createVariable(Name);
}

/// The value of \p Var at the end of \p At, or else the join that decides it.
std::pair<Value *, const Block *> FlowGraph::search(const Variable &Var,
                                                    const Block *At) const {
  while (true) {
    auto Later = Var.Definitions.upper_bound(At->Order);
    if (Later == Var.Definitions.begin())
      return {Var.Default, nullptr};

    // Nothing sets the variable on the way from a dominator that is no older
    // than its latest definition.
    auto [Latest, Defined] = *std::prev(Later);
    At = At->climbWhile([&](const Block &B) { return B.Order >= Latest; });
    if (At->Order == Latest)
      return {Defined, nullptr};
    if (At->Predecessors.size() > 1)
      return {Merged.lookup({&Var, At}), At};
    At = At->parent();
  }
}

static Value *createPhi(const Variable &Var, const Block &Join,
                        ArrayRef<Value *> Incoming) {
  if (all_equal(Incoming))
    return Incoming.front();
  PHINode *Phi = PHINode::Create(Var.Default->getType(), Incoming.size(), "",
                                 Join.Code->getFirstNonPHIIt());
  for (auto [V, From] : zip(Incoming, Join.Predecessors))
    Phi->addIncoming(V, From->Code);
  if (Var.Model)
    Phi->setName(Var.Model->getName());
  if (isa_and_present<PHINode>(Var.Model)) {
    Phi->copyIRFlags(Var.Model);
    Phi->copyMetadata(*Var.Model);
  }
  return Phi;
}

Value *FlowGraph::read(const Variable &Var, const Block &At) {
  auto [Known, First] = search(Var, &At);
  if (Known)
    return Known;

  // Joins nest as deeply as branches do, so this does not recurse.
  SmallVector<const Block *> Pending = {First};
  while (!Pending.empty()) {
    const Block *Join = Pending.back();
    if (Merged.contains({&Var, Join})) {
      Pending.pop_back();
      continue;
    }
    SmallVector<Value *> Incoming;
    for (const Block *From : Join->Predecessors) {
      if (auto [V, Earlier] = search(Var, From); V)
        Incoming.push_back(V);
      else
        Pending.push_back(Earlier);
    }
    if (Pending.back() == Join)
      Merged[{&Var, Join}] = createPhi(Var, *Join, Incoming);
  }
  return Merged.lookup({&Var, First});
}

} // namespace lanewise::pssa

#include "ripple/calls/Sources.h"

#include "pssa/Copy.h"
#include "ripple/Constructs.h"
#include "ripple/Tags.h"
#include "ripple/calls/Candidates.h"
#include "ripple/calls/Versions.h"
#include "ripple/loops/AnnotatedLoops.h"
#include "ripple/prepare/Cleanups.h"
#include "ripple/prepare/Simplify.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

bool isAllocation(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Call.hasFnAttr(Attribute::AllocSize) ||
         Call.hasRetAttr(Attribute::NoAlias) ||
         (Callee && Callee->getName() == "posix_memalign");
}

void removeMarkers(Function &F, ArrayRef<Intrinsic::ID> Kinds) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Marker = dyn_cast<IntrinsicInst>(&I);
        Marker && is_contained(Kinds, Marker->getIntrinsicID()))
      I.eraseFromParent();
}

/// Assignment tracking ties a store to its debug records by an ID that no other
/// function may have, so copies describe their variables by declarations.
void untrackAssignments(Function &F) {
  for (Instruction &I : instructions(F))
    if (isa<AllocaInst>(I))
      for (DbgVariableRecord *Assign : at::getDVRAssignmentMarkers(&I))
        DbgVariableRecord::createDVRDeclare(&I, Assign->getVariable(),
                                            Assign->getExpression(),
                                            Assign->getDebugLoc(), *Assign);
  at::deleteAll(&F);
}

} // namespace

Function *definedCallee(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  return Callee && !Callee->isDeclaration() && !Callee->isInterposable() &&
                 !Callee->isVarArg()
             ? Callee
             : nullptr;
}

void replaceByTrap(Function &F) {
  pssa::eraseBlocks(F);
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  B.CreateIntrinsic(Intrinsic::trap, {});
  B.CreateUnreachable();
}

Sources::Sources(Module &M, FunctionAnalysisManager &Analyses,
                 const Candidates &Vectors, Diagnostics &Diags)
    : Analyses(Analyses), Vectors(Vectors), Diags(Diags) {
  CallGraph Graph(M);
  // Internal functions that nothing refers to are in the module too.
  for (Function &F : M)
    Graph.getExternalCallingNode()->addCalledFunction(nullptr, Graph[&F]);
  for (GlobalIFunc &Dispatcher : M.ifuncs())
    for (User *U : Dispatcher.users())
      if (auto *Call = dyn_cast<CallBase>(U))
        for (Function *Version : versionsOf(Call->getCalledOperand()))
          Graph[Call->getFunction()]->addCalledFunction(nullptr,
                                                        Graph[Version]);
  for (auto Group = scc_begin(&Graph); !Group.isAtEnd(); ++Group) {
    SmallVector<Function *> Members;
    bool HasConstruct = false;
    bool Allocates = false;
    for (CallGraphNode *Node : *Group) {
      Function *F = Node->getFunction();
      if (!F || F->isDeclaration())
        continue;
      Members.push_back(F);
      for (const Instruction &I : instructions(*F))
        if (const auto *Call = dyn_cast<CallBase>(&I)) {
          HasConstruct |=
              constructOf(Call) ||
              any_of(versionsOf(Call->getCalledOperand()),
                     [&](Function *Callee) { return isRipple(*Callee); });
          Allocates |= mayAllocate(*Call);
        }
    }
    if (Group.hasCycle())
      Recursive.insert_range(Members);
    if (HasConstruct) {
      Ripple.insert_range(Members);
      append_range(Order, Members);
      continue;
    }
    if (Allocates)
      Allocating.insert_range(Members);
    for (Function *F : Members)
      if (!canReturn(*F))
        NotReturning.insert(F);
  }
}

Sources::~Sources() {
  for (Function *Body : make_second_range(Bodies))
    if (Body) {
      Analyses.clear(*Body, "");
      Body->eraseFromParent();
    }
}

bool Sources::mayAllocate(const CallBase &Call) const {
  return isAllocation(Call) || Allocating.contains(versionFor(Call));
}

bool Sources::neverReturns(const CallBase &Call) const {
  return NotReturning.contains(definedCallee(Call)) && !hasCandidate(Call);
}

bool Sources::canReturn(const Function &F) const {
  SetVector<const BasicBlock *> Reached;
  Reached.insert(&F.getEntryBlock());
  for (unsigned Index = 0; Index < Reached.size(); ++Index) {
    const BasicBlock *Block = Reached[Index];
    auto Stop = find_if(*Block, [&](const Instruction &I) {
      return isa<CallBase>(I) && neverReturns(cast<CallBase>(I));
    });
    if (Stop == Block->end() && isa<ReturnInst>(Block->getTerminator()))
      return true;
    if (Stop == Block->end())
      Reached.insert_range(successors(Block));
    else if (const auto *Invoke = dyn_cast<InvokeInst>(Stop))
      Reached.insert(Invoke->getUnwindDest());
  }
  // Its assembly may hold the return.
  return F.hasFnAttribute(Attribute::Naked);
}

bool Sources::hasCandidate(const CallBase &Call) const {
  return Vectors.anyNamedFor(Call);
}

Function *Sources::bodyOf(Function &F) {
  if (auto [Entry, IsNew] = Bodies.try_emplace(&F); !IsNew)
    return Entry->second;

  Function *Body =
      Function::Create(F.getFunctionType(), Function::PrivateLinkage,
                       "lanewise_source", F.getParent());
  Body->copyAttributesFrom(&F);
  Body->setSubprogram(F.getSubprogram());
  untrackAssignments(F);
  pssa::copyBody(F, *Body);
  // A lifetime would be one lane's, and an annotation keeps its local in
  // memory.
  removeMarkers(*Body, {Intrinsic::lifetime_start, Intrinsic::lifetime_end});
  threadCleanups(*Body);
  if (!expandAnnotatedLoops(*Body, *this, Diags)) {
    Body->eraseFromParent();
    return nullptr;
  }
  removeMarkers(*Body, Intrinsic::var_annotation);
  simplify(*Body, Analyses);
  for (Instruction &I : instructions(*Body))
    if (isa<CallBase>(I))
      I.setMetadata(CallSiteMD, MDNode::getDistinct(F.getContext(), {}));
  return Bodies[&F] = Body;
}

} // namespace lanewise::ripple

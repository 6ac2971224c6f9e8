#include "autovec/nests/Stage.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace lanewise::autovec {

CallInst *Stage::mark(IRBuilderBase &B, Marker What, Type *Result,
                      ArrayRef<Value *> Args) {
  CallInst *Call = B.CreateCall(FunctionType::get(Result, true),
                                PoisonValue::get(B.getPtrTy()), Args);
  Markers[Call] = What;
  return Call;
}

CallInst *Stage::createInput(Type *Ty) {
  IRBuilder<> B(&Scratch->getEntryBlock(), Scratch->getEntryBlock().begin());
  return mark(B, {.Is = Marker::Kind::Input}, Ty);
}

AllocaInst *Stage::createVariable(Type *Ty) {
  BasicBlock &Entry = Scratch->getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Ty);
}

Value *Stage::liveIn(Value *V) {
  if (!isa<Instruction, Argument>(V))
    return V;
  CallInst *&Input = LiveIns[V];
  if (!Input)
    Input = createInput(V->getType());
  return Input;
}

Value *Stage::invariant(const SCEV *S) {
  if (const auto *Known = dyn_cast<SCEVConstant>(S))
    return Known->getValue();
  CallInst *&Input = Invariants[S];
  if (!Input)
    Input = createInput(S->getType());
  return Input;
}

std::optional<Marker::Kind> Stage::kindOf(const Value *V) const {
  auto Found = Markers.find(V);
  return Found == Markers.end() ? std::nullopt
                                : std::optional(Found->second.Is);
}

SmallVector<Value *, 4> Stage::splice(Function::iterator Where, Function &F,
                                      IRBuilderBase &B, const Inputs &Given) {
  auto Bind = [](CallInst *Input, Value *V) {
    Input->replaceAllUsesWith(V);
    Input->eraseFromParent();
  };
  BasicBlock &Entry = Scratch->getEntryBlock();
  F.splice(Where, Scratch.get());
  for (Instruction &I : make_early_inc_range(Entry))
    if (isa<AllocaInst>(I))
      I.moveBefore(F.getEntryBlock(), F.getEntryBlock().begin());
  Bind(First, Given.Before.front());
  Bind(End, Given.End);
  for (auto [Input, Start] : zip(Initial, drop_begin(Given.Before)))
    if (Input)
      Bind(Input, Start);
  for (auto [V, Input] : LiveIns)
    Bind(Input, Given.LiveIn(V));
  for (auto [S, Input] : Invariants)
    Bind(Input, Given.Invariant(S));

  SmallVector<Value *, 4> After(Results->args());
  B.SetInsertPoint(Results->getParent());
  B.GetInsertBlock()->getTerminator()->eraseFromParent();
  Results->eraseFromParent();
  return After;
}

Value *advance(IRBuilderBase &B, Value *Start, Value *Step, Value *Iterations) {
  Value *Moved = B.CreateMul(B.CreateTrunc(Iterations, Step->getType()), Step);
  return Start->getType()->isPointerTy() ? B.CreatePtrAdd(Start, Moved)
                                         : B.CreateAdd(Start, Moved);
}

} // namespace lanewise::autovec

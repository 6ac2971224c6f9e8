#include "superword/LoopStage.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace lanewise::superword {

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

Value *advance(IRBuilderBase &B, Value *Start, Value *Step, Value *Iterations) {
  Value *Moved = B.CreateMul(B.CreateTrunc(Iterations, Step->getType()), Step);
  return Start->getType()->isPointerTy() ? B.CreatePtrAdd(Start, Moved)
                                         : B.CreateAdd(Start, Moved);
}

} // namespace lanewise::superword

#include "pssa/ListBuilder.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::pssa {

ListBuilder::ListBuilder(Function &Body)
    : IRBuilder(Body.source().getContext(),
                TargetFolder(Body.source().getDataLayout()),
                IRBuilderCallbackInserter([this](Instruction *I) {
                  append(this->Body.create<Operation>(Pred, I));
                })),
      Body(Body), List(&Body.Items), Pred(Body.Predicates.getTrue()) {
  // Instructions need a parent to find their module; lowering moves them out.
  SetInsertPoint(BasicBlock::Create(Context, "scratch", &Body.source()));
}

const Predicate *ListBuilder::where(Value *Condition, bool Negated,
                                    MDNode *Weights) {
  if (!Condition || Condition == getInt1(!Negated))
    return Pred;
  return Body.Predicates.getAnd(
      Pred, {.Condition = Condition, .Negated = Negated, .Weights = Weights});
}

void ListBuilder::append(Item &New) {
  New.Pred = Pred;
  List->push_back(New);
}

AllocaInst *ListBuilder::createSlot(Type *Ty, MaybeAlign AtLeast) {
  const DataLayout &DL = Body.source().getDataLayout();
  auto *Slot =
      new AllocaInst(Ty, DL.getAllocaAddrSpace(), nullptr,
                     std::max(DL.getABITypeAlign(Ty), AtLeast.valueOrOne()), "",
                     Body.source().getEntryBlock().begin());
  Body.Items.push_front(
      Body.create<Operation>(Body.Predicates.getTrue(), Slot));
  return Slot;
}

PHINode *ListBuilder::createNode(ArrayRef<Value *> Values) {
  PHINode *Node = PHINode::Create(Values[0]->getType(), Values.size(), "", BB);
  for (Value *V : Values)
    Node->addIncoming(V, BB);
  return Node;
}

Value *ListBuilder::createGatedPhi(ArrayRef<const Predicate *> Gates,
                                   ArrayRef<Value *> Values) {
  auto &Phi = Body.create<GatedPhi>(Pred, createNode(Values));
  Phi.Gates.assign(Gates);
  append(Phi);
  return Phi.Node;
}

Value *ListBuilder::createIfElse(Value *Condition, Emit Then, Emit Else) {
  if (auto *Known = dyn_cast<ConstantInt>(Condition))
    return Known->isOne() ? Then() : Else();
  std::array Gates{where(Condition), where(Condition, /*Negated=*/true)};
  std::array<Value *, 2> Results{};
  for (auto [Gate, Arm, Result] : zip(Gates, std::array{Then, Else}, Results)) {
    auto Scope = under(Gate);
    Result = Arm();
  }
  return Results[0] ? createGatedPhi(Gates, Results) : nullptr;
}

void ListBuilder::createLoop(Loop &New,
                             function_ref<const Predicate *()> EmitBody) {
  append(New);
  SaveAndRestore Inside(List, &New.Items);
  auto Scope = under(Body.Predicates.getTrue());
  New.Continue = EmitBody();
}

PHINode *ListBuilder::createMu(Loop &Of, Value *Initial) {
  PHINode *Node = createNode({Initial, PoisonValue::get(Initial->getType())});
  Of.Mus.push_back({Node});
  return Node;
}

void ListBuilder::setNext(Value *Mu, Value *Next) {
  cast<PHINode>(Mu)->setIncomingValue(1, Next);
}

PHINode *ListBuilder::createOutput(Loop &Of, Value *Inner) {
  PHINode *Node = createNode(Inner);
  Of.Outputs.push_back({Node});
  return Node;
}

void ListBuilder::createCountedLoop(uint64_t Count,
                                    function_ref<void(Value *)> EmitBody) {
  auto &New = Body.create<Loop>(Pred);
  createLoop(New, [&] {
    PHINode *Index = createMu(New, getInt64(0));
    EmitBody(Index);
    Value *Next = CreateNUWAdd(Index, getInt64(1));
    setNext(Index, Next);
    return where(CreateICmpULT(Next, getInt64(Count)));
  });
}

} // namespace lanewise::pssa

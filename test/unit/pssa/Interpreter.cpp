/// \file
/// Values are LLVM constants, so LLVM's folder defines the arithmetic.

#include "Interpreter.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Module.h"

#include <map>

using namespace llvm;

namespace lanewise::pssa {
namespace {

class Machine {
public:
  Machine(llvm::Function &F, ArrayRef<unsigned> Arguments)
      : Layout(F.getDataLayout()) {
    for (auto [Parameter, Given] : zip_equal(F.args(), Arguments))
      Values[&Parameter] = ConstantInt::get(Parameter.getType(), Given);
  }

  Trace runGraph(BasicBlock *Block);
  Trace runBody(const ItemList &Items) {
    runList(Items);
    return result();
  }

private:
  enum class Status : uint8_t { Running, Finished, Undefined };
  static constexpr size_t MaxCalls = 40;

  Constant *get(Value *V) const {
    if (auto *C = dyn_cast<Constant>(V))
      return C;
    return Values.lookup_or(V, PoisonValue::get(V->getType()));
  }
  /// The value of \p V, which must not be poison.
  uint64_t number(Value *V) {
    if (const auto *C = dyn_cast<ConstantInt>(get(V)))
      return C->getZExtValue();
    stop(Status::Undefined);
    return 0;
  }
  void stop(Status Why) { State = running() ? Why : State; }
  bool running() const { return State == Status::Running; }
  Trace result() const {
    return State == Status::Finished ? Trace(Observed) : std::nullopt;
  }

  uint64_t &word(Value *Pointer);
  void observe(Value *V);
  void execute(Instruction &Inst);
  BasicBlock *successor(Instruction &Branch);
  bool holds(const Predicate *P);
  void runList(const ItemList &Items);
  void runLoop(const Loop &L);
  void skip(const Item &I);

  const DataLayout &Layout;
  Status State = Status::Running;
  DenseMap<const Value *, Constant *> Values;
  std::map<std::pair<StringRef, uint64_t>, uint64_t> Memory;
  std::vector<uint64_t> Observed;
  size_t Calls = 0;
  /// The landing pads of the invokes that last threw, and what they threw.
  DenseMap<const Value *, Constant *> Thrown;
  /// The predicates evaluated in this iteration.
  DenseMap<const Predicate *, bool> Known;
};

} // namespace

uint64_t &Machine::word(Value *Pointer) {
  APInt Offset(64, 0);
  const Value *Base =
      get(Pointer)->stripAndAccumulateConstantOffsets(Layout, Offset, true);
  if (!isa<GlobalVariable>(Base))
    stop(Status::Undefined);
  return Memory[{Base->getName(), Offset.getZExtValue()}];
}

void Machine::observe(Value *V) {
  Observed.push_back(number(V));
  for (const auto &[Place, Word] : Memory)
    if (Word)
      Observed.insert(Observed.end(), {Place.second, Word});
}

void Machine::execute(Instruction &Inst) {
  if (isa<CallBase>(Inst)) {
    observe(Inst.getOperand(0));
    Values[&Inst] = get(Inst.getOperand(0));
    if (++Calls == MaxCalls)
      stop(Status::Finished);
    if (auto *Call = dyn_cast<InvokeInst>(&Inst)) {
      Thrown.erase(Call->getLandingPadInst());
      if (number(Call) % 2)
        Thrown[Call->getLandingPadInst()] =
            std::exchange(Values[Call], PoisonValue::get(Call->getType()));
    }
  } else if (isa<LandingPadInst>(Inst)) {
    Values[&Inst] = Thrown.lookup(&Inst);
  } else if (isa<FreezeInst>(Inst)) {
    // Only the flags of invokes are frozen.
    Values[&Inst] = ConstantInt::getBool(Inst.getContext(),
                                         Thrown.contains(Inst.getPrevNode()));
  } else if (isa<ReturnInst, ResumeInst>(Inst)) {
    observe(Inst.getOperand(0));
    Observed.push_back(Inst.getOpcode());
    stop(Status::Finished);
  } else if (isa<UnreachableInst>(Inst) ||
             (Inst.isIntDivRem() && !number(Inst.getOperand(1)))) {
    stop(Status::Undefined);
  } else if (isa<LoadInst>(Inst)) {
    Values[&Inst] = ConstantInt::get(Inst.getType(), word(Inst.getOperand(0)));
  } else if (isa<StoreInst>(Inst)) {
    word(Inst.getOperand(1)) = number(Inst.getOperand(0));
  } else if (!Inst.isTerminator()) {
    SmallVector<Constant *> Operands;
    for (Value *Operand : Inst.operand_values())
      Operands.push_back(get(Operand));
    Values[&Inst] = ConstantFoldInstOperands(&Inst, Operands, Layout);
  }
}

BasicBlock *Machine::successor(Instruction &Branch) {
  if (auto *Call = dyn_cast<InvokeInst>(&Branch))
    return Branch.getSuccessor(Thrown.contains(Call->getLandingPadInst()));
  if (isa<IndirectBrInst>(Branch)) {
    const auto *Label = dyn_cast<BlockAddress>(get(Branch.getOperand(0)));
    return Label ? Label->getBasicBlock() : nullptr;
  }
  if (auto *Switch = dyn_cast<SwitchInst>(&Branch)) {
    uint64_t Selector = number(Switch->getCondition());
    for (const auto &Case : Switch->cases())
      if (Case.getCaseValue()->equalsInt(Selector))
        return Case.getCaseSuccessor();
    return Switch->getDefaultDest();
  }
  return Branch.getSuccessor(Branch.getNumSuccessors() == 2 &&
                             !number(Branch.getOperand(0)));
}

Trace Machine::runGraph(BasicBlock *Block) {
  for (BasicBlock *From = nullptr; Block && running();) {
    SmallVector<Constant *> Incoming;
    for (const PHINode &Phi : Block->phis())
      Incoming.push_back(get(Phi.getIncomingValueForBlock(From)));
    for (auto [Phi, V] : zip(Block->phis(), Incoming))
      Values[&Phi] = V;
    for (Instruction &Inst :
         make_range(Block->getFirstNonPHIIt(), Block->end()))
      if (running())
        execute(Inst);
    if (running())
      From = std::exchange(Block, successor(*Block->getTerminator()));
  }
  return result();
}

bool Machine::holds(const Predicate *P) {
  if (auto Found = Known.find(P); Found != Known.end())
    return Found->second;
  bool Holds = P->isTrue();
  // Every term is read, since lowering may read them in any order.
  for (const Predicate *Term : P->terms())
    Holds |= holds(Term);
  if (P->kind() == Predicate::Kind::And && holds(P->parent())) {
    const Literal &Test = P->literal();
    bool IsSet = number(Test.Condition) != 0;
    bool Matches = Test.Cases.empty()
                       ? IsSet
                       : is_contained(Test.Cases, get(Test.Condition));
    Holds = Matches != Test.Negated;
  }
  Known[P] = Holds;
  return Holds;
}

void Machine::skip(const Item &I) {
  if (const auto *Op = dyn_cast<Operation>(&I))
    Values.erase(Op->Inst);
  else if (const auto *Phi = dyn_cast<GatedPhi>(&I))
    Values.erase(Phi->Node);
  else
    for (const Output &Out : cast<Loop>(I).Outputs)
      Values.erase(Out.Node);
}

void Machine::runList(const ItemList &Items) {
  for (const Item &I : Items) {
    skip(I);
    if (!running() || !holds(I.Pred))
      continue;
    if (const auto *Op = dyn_cast<Operation>(&I)) {
      execute(*Op->Inst);
    } else if (const auto *Phi = dyn_cast<GatedPhi>(&I)) {
      if (count_if(Phi->Gates, [&](const auto *G) { return holds(G); }) > 1)
        stop(Status::Undefined);
      for (auto [Gate, V] : zip(Phi->Gates, Phi->Node->incoming_values()))
        if (holds(Gate))
          Values[Phi->Node] = get(V);
    } else {
      runLoop(cast<Loop>(I));
    }
  }
}

void Machine::runLoop(const Loop &L) {
  auto Outer = Known;
  for (bool First = true; running() && (First || holds(L.Continue));
       First = false) {
    SmallVector<Constant *> Carried;
    for (const Mu &M : L.Mus)
      Carried.push_back(get(First ? M.initial() : M.next()));
    for (auto [M, V] : zip(L.Mus, Carried))
      Values[M.Node] = V;
    Known.clear();
    runList(L.Items);
  }
  for (const Output &Out : L.Outputs)
    Values[Out.Node] = get(Out.inner());
  Known = std::move(Outer);
}

Trace interpret(llvm::Function &F, ArrayRef<unsigned> Arguments) {
  return Machine(F, Arguments).runGraph(&F.front());
}

Trace interpret(const Function &Body, ArrayRef<unsigned> Arguments) {
  return Machine(Body.source(), Arguments).runBody(Body.Items);
}

} // namespace lanewise::pssa

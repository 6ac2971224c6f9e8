#include "block/cost/Variation.h"

#include "analysis/Sum.h"
#include "block/cost/Usage.h"
#include "pssa/Items.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

constexpr int64_t LineBytes = 64;

/// Whether \p V is a constant, or one times `vscale`.
static bool isSmallStep(Value *V) {
  Value *Rest = nullptr;
  return isa<Constant>(V) || match(V, m_VScale()) ||
         (match(V, m_BinOp(m_Value(Rest), m_Constant())) && isSmallStep(Rest));
}

LoopValues::LoopValues(const pssa::Loop &L, const Target &Machine)
    : L(L), Machine(Machine) {
  for (const pssa::Item &Next : L.Items)
    if (const auto *Op = dyn_cast<pssa::Operation>(&Next))
      Operations.push_back(Op->Inst);
  // The first round finds what does not change, and so which mus are counters.
  for (bool First : {true, false}) {
    for (pssa::Mu Carried : L.Mus)
      Known[Carried.Node] = First ? Variation::Irregular : classify(Carried);
    for (const pssa::Item &Next : L.Items)
      for (const Instruction *Result : resultsOf(Next))
        Known[Result] = isa<pssa::Operation>(Next) ? classify(*Result)
                                                   : Variation::Irregular;
  }

  auto Need = [&](const Value *V) { Repeated.insert(V); };
  pssa::UseWalker Uses;
  Uses.walk(L.Continue, Need);
  for (pssa::Mu Carried : L.Mus)
    Need(Carried.next());
  for (const pssa::Item &Next : reverse(L.Items))
    if (isa<pssa::Loop>(Next) ||
        resultsOf(Next).front()->mayHaveSideEffects() ||
        Repeated.contains(resultsOf(Next).front())) {
      Repeated.insert_range(resultsOf(Next));
      Uses.walk(Next, Need);
    }
}

Variation LoopValues::classify(pssa::Mu Carried) const {
  Variation Result = Variation::Even;
  const Value *Next = Carried.next();
  while (Next != Carried.Node) {
    const auto *Step = dyn_cast<Instruction>(Next);
    if (!Step ||
        !(isa<GetElementPtrInst>(Step) ||
          Step->getOpcode() == Instruction::Add ||
          Step->getOpcode() == Instruction::Sub) ||
        of(Step) == Variation::None)
      return Variation::Irregular;
    bool Swapped = of(Step->getOperand(0)) == Variation::None;
    for (const Use &By : Step->operands()) {
      if (By.getOperandNo() == Swapped)
        continue;
      if (of(By) != Variation::None)
        return Variation::Irregular;
      if (!isSmallStep(By))
        Result = Variation::Leaping;
    }
    Next = Step->getOperand(Swapped);
  }
  return Result;
}

Variation LoopValues::classify(const Instruction &I) const {
  if (I.mayReadOrWriteMemory() || I.mayHaveSideEffects())
    return Variation::Irregular;
  Variation Most = Variation::None;
  unsigned Varying = 0;
  for (const Value *Operand : I.operand_values()) {
    Most = std::max(Most, of(Operand));
    Varying += of(Operand) != Variation::None;
  }
  if (Most == Variation::None || Most == Variation::Irregular)
    return Most;

  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I)) {
    for (auto Index = gep_type_begin(Address); Index != gep_type_end(Address);
         ++Index)
      if (of(Index.getOperand()) != Variation::None &&
          Index.getSequentialElementStride(I.getDataLayout())
                  .getKnownMinValue() >= LineBytes)
        return Variation::Leaping;
    return Most;
  }
  const APInt *By = nullptr;
  if (I.getOpcode() == Instruction::Mul && Varying == 1)
    return match(I.getOperand(1), m_APInt(By)) && By->abs().ult(LineBytes)
               ? Most
               : Variation::Leaping;
  if (match(&I, m_Shl(m_Value(), m_APInt(By))))
    return By->ult(Log2_64(LineBytes)) ? Most : Variation::Leaping;
  bool IsLinear = match(&I, m_AddLike(m_Value(), m_Value())) ||
                  I.getOpcode() == Instruction::Sub ||
                  isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(I);
  return IsLinear ? Most : Variation::Irregular;
}

bool LoopValues::needs(const Instruction &I) const {
  return !runsOnce(I) &&
         (of(&I) == Variation::Irregular || I.getType()->isVectorTy());
}

double LoopValues::distantLines() const {
  struct Stream {
    Sum Address;
    SmallSet<int64_t, 4> Lines;
  };
  SmallVector<Stream> Streams;
  double Total = 0;
  for (const Instruction *I : Operations) {
    auto Pointers = make_filter_range(I->operand_values(), [](const Value *V) {
      return V->getType()->isPtrOrPtrVectorTy() && !isa<llvm::Function>(V);
    });
    const Value *Pointer = getLoadStorePointerOperand(I);
    if (!Pointer && !Pointers.empty())
      Pointer = *Pointers.begin();
    if (!I->mayReadOrWriteMemory() || !Pointer ||
        !is_contained({Variation::Even, Variation::Leaping}, of(Pointer)))
      continue;
    if (const auto *Lanes = dyn_cast<VectorType>(Pointer->getType())) {
      if (of(Pointer) == Variation::Leaping)
        Total += Lanes->getElementCount().getKnownMinValue();
      continue;
    }
    Sum Address = unwound(const_cast<Value *>(Pointer), L, I->getDataLayout());
    auto *Same = find_if(Streams, [&](const Stream &Other) {
      return Other.Address.sharesVariables(Address);
    });
    if (Same == Streams.end())
      Same = &Streams.emplace_back(Address);
    Same->Lines.insert(static_cast<int64_t>(Address.Offset) / LineBytes);
  }

  for (const auto &[Address, Lines] : Streams) {
    auto Leaps = [&](const Sum::Term &T) {
      return of(T.Factor) == Variation::Leaping;
    };
    // The last access may be a wide one, which reaches into further lines.
    constexpr int64_t Slack = 4;
    if (of(Address.Base) == Variation::Leaping ||
        any_of(Address.Terms, Leaps) ||
        std::abs(static_cast<int64_t>(Address.Step)) >
            Slack * LineBytes * static_cast<int64_t>(Lines.size()))
      Total += Lines.size();
  }
  return Total;
}

bool LoopValues::carriesInMemory() const {
  SmallPtrSet<const Value *, 4> Loaded;
  return any_of(Operations, [&](const Instruction *I) {
    const Value *Pointer = getLoadStorePointerOperand(I);
    if (isa<LoadInst>(I) && of(Pointer) == Variation::None)
      Loaded.insert(Pointer);
    return isa<StoreInst>(I) && Loaded.contains(Pointer);
  });
}

std::pair<unsigned, unsigned> LoopValues::spills() const {
  auto SizeOf = [&](const Value *V) {
    return V->getType()->isIntOrIntVectorTy(1) && Machine.keepsMasksApart()
               ? 0
               : registersFor(V->getType(), Machine);
  };
  // Going backwards, a value is live from its last use to its definition.
  SmallPtrSet<const Value *, 32> Live, Steady;
  unsigned Now = 0;
  unsigned Peak = 0;
  unsigned Fixed = 0;
  auto Use = [&](const Value *V) {
    // The back end folds a load into the one instruction that uses it, or at
    // least puts it there.
    if (isa<UndefValue>(V) || (isa<LoadInst>(V) && V->hasOneUse()))
      return;
    if (of(V) == Variation::None)
      Fixed += Steady.insert(V).second ? std::min(1U, SizeOf(V)) : 0;
    else if (Live.insert(V).second)
      Now += SizeOf(V);
  };
  for (pssa::Mu Carried : L.Mus)
    Use(Carried.next());
  for (const pssa::Item &Next : reverse(L.Items)) {
    if (isa<pssa::Loop>(Next) || of(resultsOf(Next).front()) == Variation::None)
      continue;
    const Instruction *I = resultsOf(Next).front();
    Now -= Live.erase(I) ? SizeOf(I) : 0;
    for_each(I->operand_values(), Use);
    Peak = std::max(Peak, Now);
  }
  unsigned Registers = Machine.registers();
  unsigned Spare = Registers - std::min(Registers, Peak);
  return {Peak - std::min(Peak, Registers), Fixed - std::min(Fixed, Spare)};
}

} // namespace lanewise::block

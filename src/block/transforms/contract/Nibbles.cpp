#include "block/transforms/contract/Nibbles.h"

#include "block/ir/Access.h"
#include "block/transforms/contract/Views.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

namespace {

constexpr unsigned Entries = 16, MaxSteps = 32;

/// How one lane is computed from one loaded byte, operands first. A step is a
/// constant, an instruction, or null for the byte.
struct Recipe {
  bool add(LaneRef Lane);
  Constant *apply(Constant *Given) const;

  std::vector<Value *> Steps;
  LaneRef Byte;
};

bool Recipe::add(LaneRef Lane) {
  Lane = originOf(Lane);
  auto *I = dyn_cast<Instruction>(Lane.Source);
  if (Steps.size() > MaxSteps)
    return false;
  if (isa<Constant>(Lane.Source)) {
    Steps.push_back(Lane.Source);
    return true;
  }
  if (!I || Lane.Lane == LaneRef::Whole)
    return false;
  auto AddOperand = [&](Value *V) {
    return add({.Source = V, .Lane = Lane.Lane});
  };
  if (readsConstantTable(*I) ||
      isa<BinaryOperator, SExtInst, ZExtInst, TruncInst>(I)) {
    if (!(isa<CallInst>(I) ? AddOperand(I->getOperand(1))
                           : all_of(I->operand_values(), AddOperand)))
      return false;
    Steps.push_back(I);
    return true;
  }
  Steps.push_back(nullptr);
  LaneRef Before = std::exchange(Byte, Lane);
  return elementBits(I) == 8 && (!Before.Source || Before == Lane);
}

/// Null if the result is not known.
Constant *Recipe::apply(Constant *Given) const {
  SmallVector<Constant *> Stack;
  for (Value *Step : Steps) {
    auto *I = dyn_cast_if_present<Instruction>(Step);
    if (!I) {
      Stack.push_back(Step ? cast<Constant>(Step) : Given);
      continue;
    }
    const DataLayout &DL = I->getDataLayout();
    Type *Element = I->getType()->getScalarType();
    auto *Last = dyn_cast_if_present<ConstantInt>(Stack.pop_back_val());
    Constant *First = isa<BinaryOperator>(I) ? Stack.pop_back_val() : Last;
    if (!First || !Last)
      return nullptr;
    if (std::optional<Access> Load = Access::of(*I)) {
      auto *Base = dyn_cast<Constant>(Load->Scattered.value().Base);
      Stack.push_back(
          Base ? ConstantFoldLoadFromConstPtr(Base, Element,
                                              Last->getValue().sextOrTrunc(64) *
                                                  Load->Scattered.value().Scale,
                                              DL)
               : nullptr);
    } else if (isa<CastInst>(I)) {
      Stack.push_back(
          ConstantFoldCastOperand(I->getOpcode(), Last, Element, DL));
    } else {
      Stack.push_back(
          ConstantFoldBinaryOpOperands(I->getOpcode(), First, Last, DL));
    }
  }
  return dyn_cast_if_present<ConstantInt>(Stack.back());
}

/// Null unless it depends on that half of its byte alone.
Constant *tableOf(const Recipe &Own, bool IsHigh, Type *Byte) {
  SmallVector<Constant *, Entries> Table(Entries);
  for (unsigned Packed : seq(Entries * Entries)) {
    Constant *Result = Own.apply(ConstantInt::get(Byte, Packed));
    Constant *&Entry = Table[IsHigh ? Packed / Entries : Packed % Entries];
    if (!Result || (Entry && Entry != Result))
      return nullptr;
    Entry = Result;
  }
  return ConstantVector::get(Table);
}

/// \p Table is set by the first that is found.
void restate(Instruction &Bytes, Constant *&Table, Views &Lanes) {
  Type *Byte = Bytes.getType()->getScalarType();
  std::map<std::pair<std::vector<Value *>, bool>, Constant *> Tables;
  SmallVector<LaneRef> Packed;
  Constant *Wanted = Table;
  for (int Lane : seq<int>(widthOf(&Bytes))) {
    Recipe Own;
    bool IsHigh = Lane % 2 != 0;
    if (!Own.add({.Source = &Bytes, .Lane = Lane}) || !Own.Byte.Source ||
        (IsHigh && Own.Byte != Packed.back()))
      return;
    if (!IsHigh)
      Packed.push_back(Own.Byte);
    auto [Entry, IsNew] = Tables.try_emplace({Own.Steps, IsHigh});
    if (IsNew)
      Entry->second = tableOf(Own, IsHigh, Byte);
    Wanted = Wanted ? Wanted : Entry->second;
    if (!Entry->second || Entry->second != Wanted)
      return;
  }
  Table = Wanted;
  IRBuilder<> B(Bytes.getNextNode());
  Shape Half(Packed.size());
  Bytes.replaceAllUsesWith(
      Op{.Is = Opcode::Nibbles, .Whole = Shape(widthOf(&Bytes))}.create(
          B, Bytes.getType(),
          {Lanes.pick(B, Packed, Half).in(B, Half), Table}));
}

} // namespace

bool findNibbles(Function &F, FunctionAnalysisManager &AM,
                 const Target &Machine) {
  if (!Machine.looksUpNibbles())
    return false;
  Views Lanes(AM.getResult<ScalarEvolutionAnalysis>(F));
  Constant *Table = nullptr;
  for (Instruction &I : instructions(F))
    if (std::optional<Op> Own = Op::of(&I);
        Own && Own->Is == Opcode::Contract && Own->Function == "bytes")
      for (Value *Factor : {I.getOperand(1), I.getOperand(2)})
        if (Instruction *Bytes = nullptr;
            match(Factor, m_BitCast(m_Instruction(Bytes))) &&
            !isa<PHINode>(Bytes) && elementBits(Bytes) == 8 &&
            8 * widthOf(Bytes) % (2 * Machine.registerBits()) == 0)
          restate(*Bytes, Table, Lanes);
  return Table != nullptr;
}

} // namespace lanewise::block

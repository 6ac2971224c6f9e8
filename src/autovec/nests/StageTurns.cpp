#include "autovec/nests/StageTurns.h"

#include "block/widen/Operations.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

using Kind = Marker::Kind;

const Recurrence *recurrenceOf(const Value *Current, const LoopFacts &Facts) {
  const auto *Found = find_if(Facts.Carried.Carried, [&](const Recurrence &R) {
    return R.Current == Current;
  });
  return Found == Facts.Carried.Carried.end() ? nullptr : Found;
}

/// Whether \p I has to be skipped in the lanes that do not come to it.
bool needsGuard(const Instruction &I, const LoopFacts &Facts) {
  return I.getParent() != Facts.L.getHeader() &&
         I.getParent() != Facts.L.getLoopLatch() && !isa<PHINode>(I) &&
         (isa<LoadInst>(I) || !isSafeToSpeculativelyExecute(&I) ||
          block::isSlowArithmetic(I));
}

SetVector<Value *> inputsOfTurns(const LoopFacts &Facts) {
  SetVector<Value *> Inputs;
  auto Need = [&](Value *V) {
    if (!isa<Constant>(V) && !is_contained(Facts.Serial, V))
      Inputs.insert(V);
  };
  for (Instruction *I : Facts.Serial) {
    const Recurrence *R = recurrenceOf(I, Facts);
    if (R || isa<PHINode>(I))
      Inputs.insert(I);
    else if (needsGuard(*I, Facts))
      Inputs.insert(I->getParent());
    if (R)
      Need(R->Next);
    else
      for_each(I->operand_values(), Need);
  }
  return Inputs;
}

/// The same for all the edges that bring one value.
unsigned edgeOf(const PHINode &Merge, const Value *Incoming) {
  return find(Merge.incoming_values(), Incoming) - Merge.op_begin();
}

class TurnMarker {
public:
  TurnMarker(Stage &Copy, const StageBlocks &Blocks,
             function_ref<Value *(Value *)> CopyOf)
      : Copy(Copy), Facts(Copy.Facts), Blocks(Blocks), CopyOf(CopyOf),
        Top(Blocks.Top->getTerminator()),
        Bottom(Blocks.Bottom->getTerminator()) {}

  void run(ArrayRef<Value *> Initial, MutableArrayRef<Value *> Final);

private:
  Value *atBottom(Value *V, BasicBlock::iterator Known, Value *Otherwise);
  Value *operandFor(Value *Input);
  bool isReadByVectors(const Instruction &Member) const;

  Stage &Copy;
  const LoopFacts &Facts;
  const StageBlocks &Blocks;
  function_ref<Value *(Value *)> CopyOf;
  IRBuilder<> Top, Bottom;
  DenseMap<const Value *, AllocaInst *> States;
};

/// \p V in the lanes that get to \p Known.
Value *TurnMarker::atBottom(Value *V, BasicBlock::iterator Known,
                            Value *Otherwise) {
  AllocaInst *Variable = Copy.createVariable(V->getType());
  IRBuilder<>(Blocks.Top, Blocks.Top->begin()).CreateStore(Otherwise, Variable);
  IRBuilder<>(Known->getParent(), Known).CreateStore(V, Variable);
  return Bottom.CreateLoad(V->getType(), Variable);
}

Value *TurnMarker::operandFor(Value *Input) {
  if (AllocaInst *State = States.lookup(Input))
    return Bottom.CreateLoad(Input->getType(), State);
  Value *Own = CopyOf(Input);
  if (auto *Block = dyn_cast<BasicBlock>(Own))
    return atBottom(Top.getTrue(), Block->getFirstInsertionPt(),
                    Top.getFalse());
  auto *Defined = dyn_cast<Instruction>(Own);
  if (is_contained(Facts.Serial, Input)) {
    const auto &Merge = *cast<PHINode>(Input);
    PHINode *Edge = IRBuilder<>(Defined).CreatePHI(
        Top.getInt32Ty(), Merge.getNumIncomingValues());
    for (auto [Incoming, From] :
         zip(Merge.incoming_values(), cast<PHINode>(Own)->blocks()))
      Edge->addIncoming(Top.getInt32(edgeOf(Merge, Incoming)), From);
    Defined = Edge;
  }
  if (!Defined || Defined->getParent() == Blocks.Entry)
    return Own;
  return atBottom(Defined, Defined->getInsertionPointAfterDef().value(),
                  PoisonValue::get(Defined->getType()));
}

bool TurnMarker::isReadByVectors(const Instruction &Member) const {
  return any_of(Member.users(),
                [&](const User *U) {
                  return Facts.L.contains(cast<Instruction>(U)) &&
                         !is_contained(Facts.Serial, U) &&
                         !Facts.Hoisted.contains(cast<Instruction>(U));
                }) ||
         any_of(Facts.Carried.Carried, [&](const Recurrence &R) {
           return R.Next == &Member && R.Is != Recurrence::Kind::Serial;
         });
}

void TurnMarker::run(ArrayRef<Value *> Initial,
                     MutableArrayRef<Value *> Final) {
  ArrayRef<Recurrence> All = Facts.Carried.Carried;
  for (auto [R, Start] : zip_equal(All, Initial))
    if (R.Is == Recurrence::Kind::Serial)
      IRBuilder<>(Blocks.Entry->getTerminator())
          .CreateStore(Start, States[R.Current] =
                                  Copy.createVariable(Start->getType()));
  Copy.TurnInputs = inputsOfTurns(Facts);
  SmallVector<Value *> Operands, Unknown;
  for (Value *Input : Copy.TurnInputs) {
    Operands.push_back(operandFor(Input));
    Unknown.push_back(PoisonValue::get(Operands.back()->getType()));
  }
  CallInst *Taken =
      Copy.mark(Top, {.Is = Kind::Turns}, Top.getInt1Ty(), Unknown);
  Copy.LateOperands.emplace_back(
      Taken,
      Copy.mark(Bottom, {.Is = Kind::TurnOperands}, Top.getVoidTy(), Operands));
  for (auto [Index, R] : enumerate(All))
    if (AllocaInst *State = States.lookup(R.Current)) {
      Type *Ty = R.Current->getType();
      Bottom.CreateStore(Copy.mark(Bottom, {.Is = Kind::AfterTurns}, Ty,
                                   {Taken, Top.getInt32(Index)}),
                         State);
      Final[Index] =
          IRBuilder<>(Blocks.Exit->getTerminator()).CreateLoad(Ty, State);
    }
  for (auto [Index, Member] : enumerate(Facts.Serial)) {
    auto *Old = cast<Instruction>(CopyOf(Member));
    if (isReadByVectors(*Member))
      Old->replaceAllUsesWith(Copy.mark(Top, {.Is = Kind::InTurn},
                                        Old->getType(),
                                        {Taken, Top.getInt32(Index)}));
    else if (!Old->getType()->isVoidTy())
      Old->replaceAllUsesWith(PoisonValue::get(Old->getType()));
    // The builder of the stage erases those of all recurrences.
    if (!States.contains(Member))
      Old->eraseFromParent();
  }
}

} // namespace

void markTurns(Stage &Copy, const StageBlocks &Blocks,
               function_ref<Value *(Value *)> CopyOf, ArrayRef<Value *> Initial,
               MutableArrayRef<Value *> Final) {
  if (!Copy.Facts.Serial.empty())
    TurnMarker(Copy, Blocks, CopyOf).run(Initial, Final);
}

Turns Turns::take(const Stage &Copy, CallInst &Call, block::Builder &B,
                  block::ValueTable &Values) {
  const LoopFacts &Facts = Copy.Facts;
  DenseMap<const Value *, Value *> Operands;
  for (auto [Input, Operand] : zip_equal(Copy.TurnInputs, Call.args()))
    Operands[Input] = Operand;
  Turns Result;
  Result.Lanes.resize(Facts.Serial.size());
  for (const Recurrence &R : Facts.Carried.Carried)
    Result.After.push_back(R.Is == Recurrence::Kind::Serial
                               ? Values[Operands.at(R.Current)].Value.scalar()
                               : nullptr);
  for (unsigned Lane : seq(Copy.Width)) {
    auto InputOf = [&](const Value *Input) {
      Value *Operand = Operands.at(Input);
      const block::Widened &In = Values[Operand];
      return In.Form && !In.Form->Guard && !In.Value.isScalar()
                 ? B.CreateTrunc(In.Form->at(B, {Lane}), Operand->getType())
                 : B.extract(In.Value.at({Lane}));
    };
    DenseMap<const Value *, Value *> Known;
    auto ValueOf = [&](Value *V) {
      if (!isa<Constant>(V) && !Known.contains(V))
        Known[V] = InputOf(V);
      return Known.lookup_or(V, V);
    };
    for (auto [Member, All] : zip_equal(Facts.Serial, Result.Lanes)) {
      B.SetCurrentDebugLocation(Member->getDebugLoc());
      Value *Own = nullptr;
      if (const Recurrence *R = recurrenceOf(Member, Facts)) {
        Own = Result.After[R - Facts.Carried.Carried.begin()];
      } else if (auto *Merge = dyn_cast<PHINode>(Member)) {
        for (Value *Incoming : Merge->incoming_values()) {
          Value *Taken = B.CreateICmpEQ(InputOf(Merge),
                                        B.getInt32(edgeOf(*Merge, Incoming)));
          Own = Own ? B.CreateSelect(Taken, ValueOf(Incoming), Own)
                    : ValueOf(Incoming);
        }
      } else {
        Instruction *Again = Member->clone();
        Again->dropUBImplyingAttrsAndUnknownMetadata({LLVMContext::MD_tbaa});
        for (Use &Operand : Again->operands())
          Operand.set(ValueOf(Operand));
        auto Scope = B.under(B.where(needsGuard(*Member, Facts)
                                         ? ValueOf(Member->getParent())
                                         : nullptr));
        Own = B.Insert(Again);
      }
      All.push_back(Known[Member] = Own);
    }
    for (auto [R, State] : zip_equal(Facts.Carried.Carried, Result.After))
      if (State)
        State = ValueOf(R.Next);
  }
  return Result;
}

} // namespace lanewise::autovec

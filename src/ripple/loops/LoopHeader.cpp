#include "ripple/loops/LoopHeader.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::ripple {

using namespace PatternMatch;

namespace {

/// An addition or subtraction, which a sanitizer may be checking.
struct Sum {
  Value *Left;
  Value *Right;
  bool Subtracts;
  bool NoSignedWrap;
};

std::optional<Sum> asSum(Value *V) {
  unsigned Opcode = 0;
  bool NoSignedWrap = false;
  auto *Op = dyn_cast<User>(V);
  if (WithOverflowInst *Checked = nullptr;
      match(V, m_ExtractValue<0>(m_WithOverflowInst(Checked)))) {
    Op = Checked;
    Opcode = Checked->getBinaryOp();
    NoSignedWrap = Checked->isSigned();
  } else if (auto *Plain = dyn_cast<OverflowingBinaryOperator>(V)) {
    Opcode = Plain->getOpcode();
    NoSignedWrap = Plain->hasNoSignedWrap();
  }
  if (Opcode != Instruction::Add && Opcode != Instruction::Sub)
    return std::nullopt;
  return Sum{.Left = Op->getOperand(0),
             .Right = Op->getOperand(1),
             .Subtracts = Opcode == Instruction::Sub,
             .NoSignedWrap = NoSignedWrap};
}

/// The blocks that run from \p First until \p Stop, exceptions aside.
SmallVector<BasicBlock *> blocksUntil(BasicBlock *First,
                                      ArrayRef<BasicBlock *> Stop) {
  SetVector<BasicBlock *> Blocks;
  Blocks.insert(First);
  for (unsigned Index = 0; Index < Blocks.size(); ++Index)
    for (BasicBlock *Next : successors(Blocks[Index]))
      if (!is_contained(Stop, Next) && !Next->isEHPad())
        Blocks.insert(Next);
  return SmallVector<BasicBlock *>(Blocks.getArrayRef());
}

/// The first jump backwards from \p Increment on. The markers do not show where
/// an iteration starts, as their arguments may take branches to work out.
BranchInst *backEdgeAfter(BasicBlock &Increment) {
  SmallPtrSet<const BasicBlock *, 32> Earlier;
  for (BasicBlock &Block : *Increment.getParent()) {
    if (&Block == &Increment)
      break;
    Earlier.insert(&Block);
  }
  for (BasicBlock *Block = &Increment; Block; Block = Block->getNextNode())
    if (Earlier.contains(Block->getSingleSuccessor()))
      return dyn_cast<BranchInst>(Block->getTerminator());
  return nullptr;
}

Value *toInt64(IRBuilderBase &B, Value *V, bool Signed) {
  return V->getType()->isPointerTy()
             ? B.CreatePtrToInt(V, B.getInt64Ty())
             : B.CreateIntCast(V, B.getInt64Ty(), Signed);
}

} // namespace

bool LoopHeader::readsCounter(const Value *V) const {
  if (isa<SExtInst, ZExtInst>(V))
    V = cast<CastInst>(V)->getOperand(0);
  return isa<LoadInst>(V) && getLoadStorePointerOperand(V) == Counter;
}

static SetVector<const Value *> inputsOf(const Value *V) {
  SetVector<const Value *> Inputs;
  Inputs.insert(V);
  for (unsigned Index = 0; Index < Inputs.size(); ++Index) {
    if (const auto *I = dyn_cast<Instruction>(Inputs[Index]))
      Inputs.insert_range(I->operand_values());
    // The condition of a `?:` is no operand of its result.
    if (const auto *Phi = dyn_cast<PHINode>(Inputs[Index]))
      for (const BasicBlock *Arm : Phi->blocks())
        if (const BasicBlock *Fork = Arm->getSinglePredecessor())
          Inputs.insert(Fork->getTerminator());
  }
  return Inputs;
}

bool LoopHeader::dependsOnCounter(const Value *V) const {
  return inputsOf(V).contains(Counter);
}

StringRef LoopHeader::faultInBody(const Instruction &I) const {
  const Value *Address = getLoadStorePointerOperand(&I);
  if (!isa<StoreInst>(I) || !isa<AllocaInst>(Address))
    return {};
  if (Address == Counter)
    return "the body of an annotated loop changes its counter";
  if (any_of(std::array{Tested, Bound, Amount},
             [&](const Value *V) { return inputsOf(V).contains(Address); }))
    return "the body of an annotated loop changes its bound or its step";
  return {};
}

block::DimSet LoopHeader::dims() const {
  block::DimSet Dims = 0;
  for (const CallInst *Dimension : Dimensions)
    Dims |= 1U << std::min<uint64_t>(constantAt(*Dimension, 3).value_or(0),
                                     block::MaxRank);
  return Dims;
}

/// Something that would differ if \p Blocks ran once and not in each iteration.
const Instruction *
LoopHeader::findSideEffect(ArrayRef<BasicBlock *> Blocks) const {
  SmallPtrSet<const Value *, 8> Read;
  for (const BasicBlock *Block : Blocks)
    for (const Instruction &I : *Block) {
      if (&I == Advance || I.hasMetadata(LLVMContext::MD_nosanitize))
        continue;
      if (isa<LoadInst>(I))
        Read.insert(getLoadStorePointerOperand(&I));
      // Other stores fill temporaries.
      if (const auto *Store = dyn_cast<StoreInst>(&I);
          Store && (Read.contains(Store->getPointerOperand()) ||
                    dependsOnCounter(Store->getValueOperand())))
        return &I;
      if (isa<CallInst>(I) && !isa<IntrinsicInst>(I) && !constructOf(&I) &&
          I.use_empty() && Block == Advance->getParent())
        return &I;
    }
  return nullptr;
}

bool LoopHeader::readIncrement(ArrayRef<BasicBlock *> Blocks) {
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && !I.hasMetadata(LLVMContext::MD_nosanitize))
        Advance = Store;
  Counter =
      Advance ? dyn_cast<AllocaInst>(Advance->getPointerOperand()) : nullptr;
  if (!Counter)
    return false;
  Metadata = BackEdge->getMetadata(LLVMContext::MD_loop);

  Value *Next = Advance->getValueOperand();
  if (auto *Address = dyn_cast<GetElementPtrInst>(Next)) {
    if (Address->getNumIndices() != 1 || !readsCounter(Address->getOperand(0)))
      return false;
    NoWrap = true;
    Amount = Address->getOperand(1);
    ElementSize = Address->getDataLayout().getTypeAllocSize(
        Address->getSourceElementType());
    return !dependsOnCounter(Amount);
  }
  if (!Next->getType()->isIntegerTy() ||
      Next->getType()->getIntegerBitWidth() > 64)
    return false;
  bool Narrowed = match(Next, m_Trunc(m_Value(Next)));
  std::optional<Sum> Moved = asSum(Next);
  if (!Moved)
    return false;
  if (!Moved->Subtracts && !readsCounter(Moved->Left))
    std::swap(Moved->Left, Moved->Right);
  Amount = Moved->Right;
  Subtracts = Moved->Subtracts;
  NoWrap = Moved->NoSignedWrap && !Narrowed;
  if (NoWrap)
    Signed = true;
  return readsCounter(Moved->Left) && !dependsOnCounter(Amount);
}

/// Whether \p V is the counter, perhaps extended or plus something fixed.
bool LoopHeader::isOffsetCounter(Value *V) {
  if (isa<SExtInst, ZExtInst>(V) &&
      cast<CastInst>(V)->getSrcTy() == Advance->getValueOperand()->getType())
    Widening = cast<CastInst>(V);
  if (readsCounter(V)) {
    if (!Signed && !TestsOffset && Relation != CmpInst::ICMP_NE)
      Signed =
          isa<CastInst>(V) ? isa<SExtInst>(V) : CmpInst::isSigned(Relation);
    return true;
  }
  if (isa<SExtInst, ZExtInst>(V))
    return isOffsetCounter(cast<CastInst>(V)->getOperand(0));
  TestsOffset = true;
  if (auto *Address = dyn_cast<GetElementPtrInst>(V))
    return none_of(Address->indices(),
                   [&](Value *Index) { return dependsOnCounter(Index); }) &&
           isOffsetCounter(Address->getPointerOperand());
  std::optional<Sum> Moved = asSum(V);
  if (!Moved)
    return false;
  if (!Moved->Subtracts && dependsOnCounter(Moved->Right))
    std::swap(Moved->Left, Moved->Right);
  return !dependsOnCounter(Moved->Right) && isOffsetCounter(Moved->Left);
}

bool LoopHeader::readTest(Value *Condition) {
  // C computes an int and tests that.
  if (Value *Inner = nullptr;
      match(Condition, m_SpecificICmp(CmpInst::ICMP_NE, m_ZExt(m_Value(Inner)),
                                      m_Zero())) &&
      isa<CmpInst>(Inner))
    Condition = Inner;
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  if (!Compare || Compare->getPredicate() == CmpInst::ICMP_EQ)
    return false;
  Tested = Compare->getOperand(0);
  Bound = Compare->getOperand(1);
  Relation = Compare->getPredicate();
  if (dependsOnCounter(Bound)) {
    std::swap(Tested, Bound);
    Relation = Compare->getSwappedPredicate();
  }
  return Tested->getType()->getScalarSizeInBits() <= 64 &&
         !dependsOnCounter(Bound) && isOffsetCounter(Tested);
}

std::optional<LoopHeader> LoopHeader::read(CallInst &StepMarker,
                                           Diagnostics &Diags) {
  Function &F = *StepMarker.getFunction();
  auto Tagged = [&](Construct Kind) {
    SmallVector<CallInst *> Calls = callsOf(Kind, F);
    erase_if(Calls, [&](const CallInst *Call) {
      return Call->getArgOperand(0) != StepMarker.getArgOperand(0);
    });
    return Calls;
  };
  auto Refuse = [&](const Instruction &At, const Twine &Text) {
    Diags.error(At, Text);
    return std::nullopt;
  };

  LoopHeader Result;
  Result.Dimensions = Tagged(Construct::Loop);
  Result.Shares = Tagged(Construct::Share);
  Result.BackEdge = backEdgeAfter(*StepMarker.getParent());
  SmallVector<CallInst *> Tests = Tagged(Construct::LoopTest);
  if ((Result.Dimensions.empty() && Result.Shares.empty()) ||
      !Result.BackEdge || Tests.size() != 1 || !Tests[0]->hasOneUse() ||
      !isa<BranchInst>(Tests[0]->user_back()))
    return Refuse(StepMarker, "this annotated loop is not in canonical form");
  Result.Test = cast<BranchInst>(Tests[0]->user_back());
  Result.Increment = StepMarker.getParent();

  BasicBlock *Top = Result.BackEdge->getSuccessor(0);
  SmallVector<BasicBlock *> Blocks = blocksUntil(Result.Increment, Top);
  if (!Result.readIncrement(Blocks))
    return Refuse(*StepMarker.getNextNode(),
                  "the increment of an annotated loop must add a fixed amount "
                  "to a local integer or pointer, or subtract one");
  const Instruction *Effect = Result.findSideEffect(Blocks);
  if (!Effect)
    Effect = Result.findSideEffect(blocksUntil(
        Top, {Result.Test->getSuccessor(0), Result.Test->getSuccessor(1)}));
  if (Effect)
    return Refuse(*Effect, "the header of an annotated loop may change nothing "
                           "but its one counter");
  if (!Result.readTest(Tests[0]->getArgOperand(1)))
    return Refuse(*Tests[0],
                  "the condition of an annotated loop must compare its counter "
                  "with a fixed bound, by '<', '<=', '>', '>=' or '!='");

  if (auto *Known = dyn_cast<ConstantInt>(Result.Amount)) {
    bool Rises = Known->isNegative() == Result.Subtracts;
    bool ShouldRise =
        ICmpInst::isLT(Result.Relation) || ICmpInst::isLE(Result.Relation);
    if (Known->isZero() ||
        (Result.Relation != CmpInst::ICMP_NE && Rises != ShouldRise))
      return Refuse(*Result.Advance, "the counter of this annotated loop does "
                                     "not move towards its bound");
  }
  Tests[0]->replaceAllUsesWith(Tests[0]->getArgOperand(1));
  Tests[0]->eraseFromParent();
  return Result;
}

/// Whether the counter may step over its bound, or fall short of it, and come
/// round again in a loop that still ends.
bool LoopHeader::mayWrap() const {
  bool ByOne = match(Amount, m_CombineOr(m_One(), m_AllOnes()));
  auto *Known = dyn_cast<ConstantInt>(Bound);
  bool NeverFails =
      Known && ConstantRange::makeExactICmpRegion(Relation, Known->getValue())
                   .isFullSet();
  return !NoWrap &&
         (!ByOne || NeverFails ||
          (Widening && Widening->getSrcTy()->getScalarSizeInBits() < 32));
}

/// \p V, as a distance in the direction of the steps.
Value *LoopHeader::along(IRBuilderBase &B, Value *V) const {
  if (auto *Known = dyn_cast<ConstantInt>(Falls))
    return Known->isOne() ? B.CreateNeg(V) : V;
  return B.CreateSelect(Falls, B.CreateNeg(V), V);
}

/// The steps that take the tested value from \p From to where an ordering
/// fails.
Value *LoopHeader::stepsToBound(IRBuilderBase &B, Value *From) const {
  bool SignedTest = CmpInst::isSigned(Relation);
  Value *Distance = along(B, B.CreateSub(toInt64(B, Bound, SignedTest),
                                         toInt64(B, From, SignedTest)));
  if (CmpInst::isStrictPredicate(Relation))
    Distance = B.CreateSub(Distance, B.getInt64(1));
  return B.CreateAdd(B.CreateUDiv(Distance, Stride), B.getInt64(1));
}

/// Emits a loop that adds up the iterations from each wrap to the next. Nearly
/// always, the first lap is the last.
Value *LoopHeader::countLaps(IRBuilderBase &B) const {
  Value *First = Widening ? Widening->getOperand(0) : Tested;
  Type *Ty = First->getType();
  bool IsSigned =
      Widening ? isa<SExtInst>(Widening) : CmpInst::isSigned(Relation);
  auto TestedAt = [&](Value *V) {
    auto Wide = [&](Value *Narrow) {
      return B.CreateIntCast(Narrow, Tested->getType(), IsSigned);
    };
    return B.CreateAdd(Tested, B.CreateSub(Wide(V), Wide(First)));
  };
  auto Sum = [&](Value *Left, Value *Right) {
    return B.CreateBinaryIntrinsic(Intrinsic::uadd_sat, Left, Right);
  };
  BasicBlock *Before = B.GetInsertBlock();
  BasicBlock *Lap = createBlockAfter(Before);
  B.CreateBr(Lap);
  B.SetInsertPoint(Lap);
  auto Carry = [&](Value *Initial) {
    PHINode *Carried = B.CreatePHI(Initial->getType(), 2);
    Carried->addIncoming(Initial, Before);
    return Carried;
  };
  PHINode *At = Carry(First);
  PHINode *Trips = Carry(B.getInt64(0));
  PHINode *Laps = Carry(B.getInt64(0));

  Value *ToBound = nullptr;
  if (Relation == CmpInst::ICMP_NE) {
    Value *Distance =
        toInt64(B, along(B, B.CreateSub(Bound, TestedAt(At))), false);
    ToBound = B.CreateSelect(B.CreateIsNull(B.CreateURem(Distance, Stride)),
                             B.CreateUDiv(Distance, Stride), B.getInt64(-1));
  } else {
    // The last step is counted apart, as the sum may overflow.
    ToBound = Sum(B.CreateSub(stepsToBound(B, TestedAt(At)), B.getInt64(1)),
                  B.getInt64(1));
  }
  unsigned Bits = Ty->getIntegerBitWidth();
  APInt Lowest = IsSigned ? APInt::getSignedMinValue(Bits) : APInt(Bits, 0);
  Value *Edge = B.CreateSelect(Falls, B.getInt(Lowest), B.getInt(Lowest - 1));
  Value *ToWrap = Sum(
      B.CreateUDiv(toInt64(B, along(B, B.CreateSub(Edge, At)), false), Stride),
      B.getInt64(1));
  Value *Steps = B.CreateBinaryIntrinsic(Intrinsic::umin, ToBound, ToWrap);
  Value *Next = B.CreateAdd(At, B.CreateTrunc(B.CreateMul(Steps, Step), Ty));
  Value *Total = Sum(Trips, Steps);
  At->addIncoming(Next, Lap);
  Trips->addIncoming(Total, Lap);
  Laps->addIncoming(B.CreateAdd(Laps, B.getInt64(1)), Lap);

  // A lap starts less than a stride from the edge. After that many they repeat,
  // and only an exit ends the loop.
  Value *GoesOn = B.CreateICmp(Relation, TestedAt(Next), Bound);
  BasicBlock *After = createBlockAfter(Lap);
  B.CreateCondBr(B.CreateAnd(GoesOn, B.CreateICmpULT(Laps, Stride)), Lap,
                 After);
  B.SetInsertPoint(After);
  return B.CreateSelect(GoesOn, B.getInt64(INT64_MAX), Total);
}

Value *LoopHeader::emitTripCount(IRBuilderBase &B) {
  Type *Ty = Advance->getValueOperand()->getType();
  if (mayWrap())
    Signed.reset();
  Advance->eraseFromParent();
  B.SetInsertPoint(BackEdge->getParent());
  BackEdge->eraseFromParent();
  Test->setSuccessor(0, Increment);

  Start = B.CreateLoad(Ty, Counter);
  if (Ty->isIntegerTy())
    Start = toInt64(B, Start, Signed.value_or(false));
  Type *Modular = Ty->isPointerTy() ? B.getInt64Ty() : Ty;
  Value *Moved = B.CreateSExtOrTrunc(Amount, Modular);
  if (ElementSize != 1)
    Moved = B.CreateMul(Moved, B.getInt64(ElementSize));
  if (Subtracts)
    Moved = B.CreateNeg(Moved);

  // Magnitudes are unsigned, so that the whole range of the type is in reach.
  bool Exact = Relation == CmpInst::ICMP_NE;
  Falls = Exact
              ? B.CreateIsNeg(Moved)
              : B.getInt1(ICmpInst::isGT(Relation) || ICmpInst::isGE(Relation));
  Stride = toInt64(B, along(B, Moved), false);
  Step = along(B, Stride);
  if (mayWrap())
    return countLaps(B);
  if (!Exact)
    return stepsToBound(B, Tested);
  Value *Distance = along(
      B, B.CreateSub(toInt64(B, Bound, false), toInt64(B, Tested, false)));
  return B.CreateUDiv(toInt64(B, B.CreateTrunc(Distance, Modular), false),
                      Stride);
}

void LoopHeader::setCounter(IRBuilderBase &B, Value *Base, Value *Lane,
                            bool InRange) const {
  bool ByOne = match(Step, m_One());
  bool NSW = InRange && Signed == true;
  bool NUW = InRange && Signed == false;
  auto Advanced = [&](Value *From, Value *Count, bool Flags) {
    Value *Offset = ByOne ? Count : B.CreateMul(Count, Step);
    return From->getType()->isPointerTy()
               ? B.CreatePtrAdd(From, Offset)
               : B.CreateAdd(From, Offset, "", Flags && NUW, Flags && NSW);
  };
  Value *Result = Advanced(Start, Base, false);
  if (Lane)
    Result = Advanced(Result, Lane, ByOne);
  if (Result->getType()->isIntegerTy())
    Result = B.CreateTrunc(Result, Counter->getAllocatedType(), "", NUW, NSW);
  B.CreateStore(Result, Counter);
}

BasicBlock *createBlockAfter(BasicBlock *Previous) {
  return BasicBlock::Create(Previous->getContext(), "", Previous->getParent(),
                            Previous->getNextNode());
}

} // namespace lanewise::ripple

#include "block/transforms/StripLoops.h"

#include "block/ir/Access.h"
#include "block/ir/Combiner.h"
#include "block/ir/Values.h"
#include "block/transforms/StripBuffers.h"
#include "support/Vectors.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise::block {

namespace {

/// Both are in registers of floats. Up to the first, a loop can still keep its
/// blocks in registers a few at a time.
constexpr unsigned MaxRegisters = 256;
constexpr unsigned StripRegisters = 4;

/// Emits the members of a run for one strip.
class Strip {
public:
  /// It is \p Extent positions from the i64 \p First.
  Strip(IRBuilderBase &B, const StripRun &Run, Buffers &Stack, Value *First,
        unsigned Extent)
      : B(B), Run(Run), Stack(Stack), First(First), Extent(Extent) {}

  /// The strip of a member, all of whose operands have been emitted.
  Value *emit(Instruction &I);
  /// Where the strip lies in the array that holds a block like \p V.
  Value *placeIn(Value *Array, const Value *V);

private:
  /// \p Whole, if it has the last dimension, with only the strip of that.
  Shape cut(Shape Whole) const {
    if (Whole[Last] != 1)
      Whole[Last] = Extent;
    return Whole;
  }
  Value *operand(Value *V, const Shape &Whole);
  Value *evenConstant(Constant &All, unsigned Lanes);
  Value *countFrom(Value *Count) {
    return B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Count, First);
  }
  Value *emitAccess(Access Where);
  Value *emitOp(CallInst &Call, Op Own);

  IRBuilderBase &B;
  const StripRun &Run;
  Buffers &Stack;
  Value *First;
  unsigned Extent;
  unsigned Last = Run.Whole.rank() - 1;
  DenseMap<Value *, Value *> Done;
};

Value *Strip::placeIn(Value *Array, const Value *V) {
  unsigned Inner = widthOf(V) / Run.Whole[Last];
  return B.CreateGEP(storedType(V->getType()->getScalarType()), Array,
                     B.CreateMul(First, B.getInt64(Inner)));
}

/// The strip of \p All, if each position adds the same to the one before.
Value *Strip::evenConstant(Constant &All, unsigned Lanes) {
  unsigned Inner = Lanes / Extent;
  auto StepAt = [&](unsigned Lane) -> Value * {
    Value *Before = B.CreateExtractElement(&All, Lane - Inner);
    Value *After = B.CreateExtractElement(&All, Lane);
    if (isa<ConstantInt>(Before) && isa<ConstantInt>(After))
      return B.CreateSub(After, Before);
    return Before == After ? Constant::getNullValue(Before->getType())
                           : nullptr;
  };
  Value *Step = StepAt(Inner);
  if (!Step || Lanes == 1 ||
      any_of(seq(Inner, widthOf(&All)),
             [&](unsigned Lane) { return StepAt(Lane) != Step; }))
    return nullptr;
  Value *Start = sliceOf(B, &All, 0, Lanes);
  if (cast<Constant>(Step)->isNullValue())
    return Start;
  Value *Moved = B.CreateMul(B.CreateZExtOrTrunc(First, Step->getType()), Step);
  return B.CreateAdd(B.CreateVectorSplat(Lanes, Moved), Start);
}

Value *Strip::operand(Value *V, const Shape &Whole) {
  if (!isBlock(V))
    return V;
  Type *Element = V->getType()->getScalarType();
  if (Whole[Last] == 1)
    return Stack.has(V) ? restore(B, Stack.of(V), Whole, Element) : V;
  if (Value *Found = Done.lookup(V))
    return Found;
  Shape Own = cut(Whole);
  if (Value *Scalar = getSplatValue(V))
    return Own.isScalar() ? Scalar : B.CreateVectorSplat(Own.size(), Scalar);
  if (auto *Fixed = dyn_cast<Constant>(V))
    if (Value *Even = evenConstant(*Fixed, Own.size()))
      return Even;
  Value *Loaded = restore(B, placeIn(Stack.of(V), V), Own, Element);
  return Done[V] = Loaded;
}

Value *Strip::emitAccess(Access Where) {
  const Shape Whole = Where.Whole;
  Where.Whole = cut(Whole);
  if (Where.Stored)
    Where.Stored = operand(Where.Stored, Whole);
  if (std::optional<Affine> &Form = Where.Form)
    for (Value *&Base : Form->Bases)
      Base = plus(B, Base, times(B, Form->Strides[Last], First));
  if (std::optional<Indexed> &At = Where.Scattered) {
    At->Base = operand(At->Base, Whole);
    At->Index = operand(At->Index, Whole);
  }
  if (Where.Bits)
    Where.Bits = operand(Where.Bits, Whole.only(Where.BitsAlong));
  Where.BitsAlong &= Where.Whole.dims();
  for (Prefix &Limit : Where.Prefixes) {
    if (Limit.Dim != Last)
      continue;
    Limit.Count = countFrom(Limit.Count);
    // A dimension of one has no count.
    if (Extent != 1)
      continue;
    Value *Active = B.CreateIsNotNull(Limit.Count);
    if (Where.Bits && isBlock(Where.Bits))
      Active = B.CreateVectorSplat(widthOf(Where.Bits), Active);
    Where.Bits = Where.Bits ? B.CreateLogicalAnd(Active, Where.Bits) : Active;
  }
  return Where.create(B);
}

Value *Strip::emitOp(CallInst &Call, Op Own) {
  if (Own.isAccess())
    return emitAccess(Access::of(Call).value());
  Shape Result = cut(shapeIn(Own, Call));
  auto Args = map_to_vector<2>(Call.args(), [&](Value *Arg) {
    return Own.Is == Opcode::Prefix ? countFrom(Arg)
                                    : operand(Arg, shapeIn(Own, *Arg));
  });
  bool HadDims = Own.Along != 0;
  Own.Whole = cut(Own.Whole);
  Own.Along &= Own.Whole.dims();
  if (Own.Is == Opcode::Broadcast && !isBlock(Args[0]))
    return B.CreateVectorSplat(Result.size(), Args[0]);
  if (HadDims && Own.Along == 0)
    return Args[0];
  CallInst *New =
      Own.create(B, typeOf(Result, Call.getType()->getScalarType()), Args);
  New->copyIRFlags(&Call);
  return New;
}

Value *Strip::emit(Instruction &I) {
  B.SetCurrentDebugLocation(I.getDebugLoc());
  if (std::optional<Op> Own = Op::of(&I)) {
    Value *Result = emitOp(cast<CallInst>(I), *Own);
    return Done[&I] = Result;
  }
  Type *Ty = typeOf(cut(Run.Whole), I.getType()->getScalarType());
  auto In = map_to_vector<3>(I.operand_values(),
                             [&](Value *V) { return operand(V, Run.Whole); });
  return Done[&I] = repeatOn(B, I, In, Ty);
}

/// Replaces the runs of a function, each after those that it takes values from.
class Rewriter {
public:
  Rewriter(Function &F, ArrayRef<StripRun> Runs, unsigned StripLanes)
      : Runs(Runs), StripLanes(StripLanes), Stack(F, Runs) {}

  /// Returns the bodies of the loops.
  SmallVector<BasicBlock *> run();

private:
  /// For each reduction across the strips, what those so far give.
  using Totals = MapVector<Instruction *, Value *>;

  void emitStrip(IRBuilderBase &B, const StripRun &Run, Value *First,
                 unsigned Extent, Totals &Sums);
  void rewrite(const StripRun &Run);
  void serveOtherUsers(Instruction &I);

  ArrayRef<StripRun> Runs;
  unsigned StripLanes;
  Buffers Stack;
  SmallVector<BasicBlock *> Bodies;
};

Combiner operatorOf(const Instruction &Reduction) {
  Combiner By = Combiner::named(Op::of(&Reduction).value().Function).value();
  if (isa<FPMathOperator>(Reduction))
    By.Flags = Reduction.getFastMathFlags();
  return By;
}

Constant *neutralOf(const Instruction &Reduction) {
  Constant *Lane =
      operatorOf(Reduction).neutral(Reduction.getType()->getScalarType());
  auto *Vector = dyn_cast<VectorType>(Reduction.getType());
  return Vector ? ConstantVector::getSplat(Vector->getElementCount(), Lane)
                : Lane;
}

void Rewriter::emitStrip(IRBuilderBase &B, const StripRun &Run, Value *First,
                         unsigned Extent, Totals &Sums) {
  Strip Own(B, Run, Stack, First, Extent);
  for (Instruction *I : Run.Members) {
    Value *Part = Own.emit(*I);
    if (Sums.contains(I))
      Sums[I] = operatorOf(*I).combine(B, Sums[I], Part);
    else if (Stack.has(I))
      save(B, Part, Own.placeIn(Stack.of(I), I));
  }
}

/// What is not done strip by strip loads the whole of \p I.
void Rewriter::serveOtherUsers(Instruction &I) {
  // A phi must take one value along all the edges from a block.
  SmallDenseMap<Instruction *, Value *> LoadedAt;
  for (Use &U : make_early_inc_range(I.uses())) {
    auto *Reader = cast<Instruction>(U.getUser());
    if (Stack.runOf(Reader))
      continue;
    if (auto *Phi = dyn_cast<PHINode>(Reader))
      Reader = Phi->getIncomingBlock(U)->getTerminator();
    Value *&Loaded = LoadedAt[Reader];
    if (IRBuilder<> B(Reader); !Loaded)
      Loaded = restore(B, Stack.of(&I), Shape(widthOf(&I)),
                       I.getType()->getScalarType());
    U.set(Loaded);
  }
}

void Rewriter::rewrite(const StripRun &Run) {
  unsigned Last = Run.Whole.rank() - 1;
  unsigned Positions = Run.Whole[Last];
  unsigned Extent =
      std::max(1U, bit_floor(StripLanes * Positions / Run.Whole.size()));
  // A rest of one lane would be no block, so it takes in the last strip.
  unsigned Rest = Positions % Extent;
  if (Rest == 1 && Positions == Run.Whole.size())
    Rest += Extent;
  Totals Sums;
  for (Instruction *I : Run.Members)
    if (Run.isSummedAcross(*I))
      Sums[I] = neutralOf(*I);

  IRBuilder<> B(Run.End);
  BasicBlock *Before = Run.End->getParent();
  auto [Step, Index] = SplitBlockAndInsertSimpleForLoop(
      B.getInt64((Positions - Rest) / Extent), Run.End->getIterator());
  Bodies.push_back(Step->getParent());
  B.SetInsertPoint(Step);
  for (Value *&Sum : make_second_range(Sums)) {
    PHINode *Carried = B.CreatePHI(Sum->getType(), 2);
    Carried->addIncoming(std::exchange(Sum, Carried), Before);
  }
  Totals Carried = Sums;
  emitStrip(B, Run, B.CreateNUWMul(Index, B.getInt64(Extent)), Extent, Sums);
  for (auto [I, Phi] : Carried)
    cast<PHINode>(Phi)->addIncoming(Sums[I], Step->getParent());

  B.SetInsertPoint(Run.End);
  if (Rest != 0)
    emitStrip(B, Run, B.getInt64(Positions - Rest), Rest, Sums);
  for (auto [I, Sum] : Sums)
    I->replaceAllUsesWith(Sum);
  for (Instruction *I : Run.Members)
    if (Stack.has(I))
      serveOtherUsers(*I);
}

SmallVector<BasicBlock *> Rewriter::run() {
  for (const StripRun &Run : Runs)
    rewrite(Run);
  SmallVector<WeakTrackingVH> Operands;
  for (const StripRun &Run : reverse(Runs))
    for (Instruction *I : reverse(Run.Members)) {
      for (Value *Operand : I->operand_values())
        if (isa<Instruction>(Operand))
          Operands.emplace_back(Operand);
      I->eraseFromParent();
    }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Operands);
  return Bodies;
}

} // namespace

bool loopOverStrips(Function &F, FunctionAnalysisManager &AM,
                    const Target &Machine) {
  unsigned Lanes = Machine.lanesOf(Type::getFloatTy(F.getContext()));
  unsigned MaxLanes = MaxRegisters * Lanes;
  bool Changed = EliminateUnreachableBlocks(F);
  Changed |= demotePhis(F, MaxLanes);
  if (Changed)
    AM.invalidate(F, PreservedAnalyses::none());
  SmallVector<BasicBlock *> Blocks = to_vector(ReversePostOrderTraversal(&F));
  // One position along the last dimension may still be large.
  while (!Blocks.empty()) {
    SmallVector<StripRun, 0> Runs;
    for (BasicBlock *Code : Blocks)
      append_range(Runs, findRuns(*Code, MaxLanes, AM.getResult<AAManager>(F)));
    if (Runs.empty())
      break;
    Blocks = Rewriter(F, Runs, StripRegisters * Lanes).run();
    demotePhis(F, MaxLanes);
    AM.invalidate(F, PreservedAnalyses::none());
    Changed = true;
  }
  return Changed;
}

} // namespace lanewise::block

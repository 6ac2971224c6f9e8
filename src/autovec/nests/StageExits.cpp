#include "autovec/nests/StageExits.h"

#include "pssa/Copy.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::autovec {

AllocaInst *StageExits::createFlag() {
  AllocaInst *Flag = Flags.emplace_back(Copy.createVariable(B.getInt1Ty()));
  IRBuilder<>(Blocks.Top->getTerminator()).CreateStore(B.getFalse(), Flag);
  return Flag;
}

void StageExits::remove() {
  for (BasicBlock *Block : Facts.Order) {
    if (!Facts.L.isLoopExiting(Block))
      continue;
    auto *From = cast<BasicBlock>(Copies[Block]);
    Instruction *Branch = From->getTerminator();
    auto IsOwn = [&](BasicBlock *To) {
      return To->getParent() == From->getParent();
    };
    BasicBlock *Onward = *find_if(successors(From), IsOwn);
    if (!Facts.EarlyExits.contains(Block)) {
      ReplaceInstWithInst(Branch, BranchInst::Create(Onward));
      continue;
    }

    B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", From->getParent(),
                                        From->getNextNode()));
    B.SetCurrentDebugLocation(Branch->getDebugLoc());
    B.CreateStore(B.getTrue(), createFlag());
    B.CreateBr(Onward);
    for (unsigned Index : seq(Branch->getNumSuccessors()))
      if (!IsOwn(Branch->getSuccessor(Index)))
        Branch->setSuccessor(Index, B.GetInsertBlock());
    for (PHINode &Phi : Onward->phis())
      Phi.addIncoming(Phi.getIncomingValueForBlock(From), B.GetInsertBlock());
  }
  for (Instruction *Candidate : Facts.NaNSensitive) {
    Instruction *I = copyOf(Candidate);
    B.SetInsertPoint(I->getInsertionPointAfterDef().value());
    B.CreateStore(B.CreateFCmpUNO(I, I), createFlag());
  }
}

/// Whether the lane has taken an exit so far.
Value *StageExits::hasLeft() {
  SmallVector<Value *, 2> Taken;
  for (AllocaInst *Flag : Flags)
    Taken.push_back(B.CreateFreeze(B.CreateLoad(B.getInt1Ty(), Flag)));
  return B.CreateOr(Taken);
}

void StageExits::stopIf(Value *Condition) {
  Copy.mark(B, {.Is = Marker::Kind::Stop}, B.getVoidTy(), Condition);
}

/// Compares at the width of the scanned elements, whose conditions it joins.
Value *StageExits::isLaneBelow(IRBuilderBase &At, Value *Count) {
  Type *Narrow =
      At.getIntNTy(8 * Facts.accessesOf(*Facts.Scanned.front()).front().High);
  return At.CreateICmpSLT(
      Copy.mark(At, {.Is = Marker::Kind::NarrowLane}, Narrow),
      At.CreateTrunc(Count, Narrow));
}

/// What \p Load reads in the iterations from \p First on.
Value *StageExits::loadAligned(const Instruction &Load, Value *First) {
  const Linear &Form = Facts.accessesOf(Load).front().Form;
  CallInst *Block = Copy.mark(B, {.Is = Marker::Kind::Aligned}, Load.getType(),
                              advance(B, Copy.invariant(Form.Base),
                                      Copy.invariant(Form.Stride), First));
  Copy.Originals[Block] = &Load;
  return Block;
}

void StageExits::rewriteFirst(const Instruction &Load) {
  Instruction *Old = copyOf(&Load);
  B.SetInsertPoint(Old);
  if (any_of(Facts.EarlyExits, [&](const BasicBlock *Exiting) {
        return find(Facts.Order, Exiting) < find(Facts.Order, Load.getParent());
      }))
    stopIf(B.CreateAnd(hasLeft(), isLaneBelow(B, B.getInt64(1))));
  Old->replaceAllUsesWith(loadAligned(Load, Base));
  Old->eraseFromParent();
}

/// Puts a copy of the body, without its effects, ahead of it. Leaves the
/// builder between the two.
void StageExits::copyBodyAsProbe(ValueToValueMapTy &InProbe) {
  BasicBlock *Header = Blocks.Top->getSingleSuccessor();
  auto Body = to_vector(make_pointer_range(
      make_range(Header->getIterator(), Blocks.Bottom->getIterator())));
  BasicBlock *Between =
      BasicBlock::Create(B.getContext(), "", Copy.Scratch.get(), Header);
  InProbe[Blocks.Bottom] = Between;
  Blocks.Top->getTerminator()->setSuccessor(
      0, pssa::copyBlocks(Body, *Copy.Scratch, Between, InProbe).front());
  B.SetInsertPoint(BranchInst::Create(Header, Between));

  for (BasicBlock *Block : Body)
    for (Instruction &I : *Block) {
      auto *Twin = cast<Instruction>(InProbe[&I]);
      std::optional<Marker::Kind> Is = Copy.kindOf(&I);
      const Instruction *Original = Copy.Originals.lookup(&I);
      if (Original && I.mayHaveSideEffects() && Is != Marker::Kind::Aligned) {
        Twin->replaceAllUsesWith(PoisonValue::get(Twin->getType()));
        Twin->eraseFromParent();
        continue;
      }
      if (Is)
        Copy.Markers.try_emplace(Twin, Copy.Markers.lookup(&I));
      if (Original)
        Copy.Originals[Twin] = Original;
    }
}

void StageExits::rewriteSecond(const Instruction &Load) {
  B.SetInsertPoint(Blocks.Entry->getTerminator());
  // So many lanes lie in the earlier block, and so many of its elements do not.
  Value *Known = Copy.checks(B).stepsToAlign(Load, Copy.First, Copy.Width);
  Value *Behind = B.CreateSub(B.getInt64(Copy.Width), Known);
  B.SetInsertPoint(Blocks.Top->getTerminator());
  Value *Earlier = loadAligned(Load, B.CreateSub(Base, Behind));

  Instruction *Old = copyOf(&Load);
  B.SetInsertPoint(Old);
  Value *LeftBeforeLoad = hasLeft();
  CallInst *Rotated = Copy.mark(B, {.Is = Marker::Kind::Rotate}, Load.getType(),
                                {Earlier, Behind});
  Old->replaceAllUsesWith(Rotated);
  Old->eraseFromParent();

  ValueToValueMapTy InProbe;
  copyBodyAsProbe(InProbe);
  // The first lane in the later block has to get as far as its load.
  stopIf(B.CreateOr(
      B.CreateAnd(hasLeft(), isLaneBelow(B, Known)),
      B.CreateAnd(InProbe[LeftBeforeLoad],
                  isLaneBelow(B, B.CreateAdd(Known, B.getInt64(1))))));
  for (AllocaInst *Flag : Flags)
    B.CreateStore(B.getFalse(), Flag);

  B.SetInsertPoint(Rotated);
  Value *Later = loadAligned(Load, B.CreateAdd(Base, Known));
  Rotated->setArgOperand(
      0, B.CreateSelect(isLaneBelow(B, Behind), Later, Earlier));
}

/// False in the lanes of the first block that come before the first iteration.
Value *StageExits::isWithinStage() {
  AllocaInst *Within = Copy.createVariable(B.getInt1Ty());
  IRBuilder<> Before(Blocks.Entry->getTerminator());
  Value *Skipped = Copy.checks(Before).stepsFromAligned(*Facts.Scanned.front(),
                                                        Copy.First, Copy.Width);
  Before.CreateStore(Before.CreateNot(isLaneBelow(Before, Skipped)), Within);
  Value *Now = B.CreateLoad(B.getInt1Ty(), Within);
  B.CreateStore(B.getTrue(), Within);
  return Now;
}

void StageExits::addStops() {
  if (Flags.empty())
    return;
  if (!Facts.Scanned.empty())
    rewriteFirst(*Facts.Scanned.front());
  if (Facts.Scanned.size() > 1)
    rewriteSecond(*Facts.Scanned.back());
  // One test serves all the exits. Alone, an exit would branch on what lies
  // past the lane that takes another, and Valgrind would report that.
  B.SetInsertPoint(Blocks.Bottom->getFirstInsertionPt());
  Value *Leaves = hasLeft();
  stopIf(Facts.StartsMidBlock ? B.CreateAnd(Leaves, isWithinStage()) : Leaves);
}

} // namespace lanewise::autovec

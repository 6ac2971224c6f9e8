#include "lower/Lower.h"

#include "lower/Operations.h"
#include "lower/lanes/Permute.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::lower {

using block::Role;

namespace {

class Lowering {
public:
  Lowering(MapVector<Instruction *, Placement> Places, const Target &Machine,
           Reporter &Remarks)
      : Places(std::move(Places)), Machine(Machine),
        Operations(Grids, Remarks) {}

  void run();

private:
  Grid lower(Emitter &E, Instruction &I, const Layout &Lanes);
  Grid repeat(Emitter &E, Instruction &I, const Layout &Lanes);
  Grid accessDensely(Emitter &E, Instruction &I, const Layout &Lanes);
  Grid move(Emitter &E, Instruction &I, const Layout &Lanes);
  void findMergedMoves();
  SmallVector<LaneRef> lanesOf(Value *V, bool IsRoot) const;
  void completePhi(PHINode &Old);
  void serveForeignUsers(Instruction &Old);

  MapVector<Instruction *, Placement> Places;
  /// The moves that only another move uses, and that are not made apart from
  /// it.
  SmallPtrSet<const Value *, 16> Merged;
  const Target &Machine;
  GridTable Grids;
  OperationLowering Operations;
};

/// A lane of padding computes on this where anything might trap.
Constant *harmlessOperand(const Instruction &I, unsigned Index) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && Call->getIntrinsicID() == Intrinsic::arithmetic_fence)
    return ConstantFP::get(I.getType()->getScalarType(), 1);
  Type *Element = I.getOperand(Index)->getType()->getScalarType();
  if (isa<ConstrainedFPIntrinsic>(I) || (I.isIntDivRem() && Index == 1))
    return Element->isIntegerTy() ? ConstantInt::get(Element, 1)
                                  : ConstantFP::get(Element, 1);
  return nullptr;
}

Grid Lowering::repeat(Emitter &E, Instruction &I, const Layout &Lanes) {
  bool IsStore = isa<StoreInst>(I);
  Grid Result(Lanes, I.getType()->getScalarType());
  Type *Ty =
      IsStore ? I.getType() : Emitter::registerType(Lanes, Result.Element);
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    while (Result.Registers.size() < Lanes.registers()) {
      PHINode *New = E.CreatePHI(Ty, Phi->getNumIncomingValues());
      New->copyIRFlags(Phi);
      Result.Registers.push_back(New);
    }
    return Result;
  }

  auto *Call = dyn_cast<IntrinsicInst>(&I);
  SmallVector<Grid, 3> Operands;
  for (const Use &Operand : Call ? Call->args() : I.operands()) {
    Grid &In = Operands.emplace_back(Grids.get(E, Operand, Lanes));
    if (Constant *One = In.isScalar() || getSplatValue(Operand)
                            ? nullptr
                            : harmlessOperand(I, Operand.getOperandNo()))
      In = E.fillPadding(In, One);
  }
  for (unsigned Register : seq(Lanes.registers())) {
    auto In = map_to_vector<3>(Operands, [&](const Grid &Operand) {
      return Operand.Registers[Operand.isScalar() ? 0 : Register];
    });
    Result.Registers.push_back(repeatOn(E, I, In, Ty));
  }
  return IsStore ? Grid() : Result;
}

Grid Lowering::accessDensely(Emitter &E, Instruction &I, const Layout &Lanes) {
  Type *Ty = getLoadStoreType(&I);
  // An access that fills one register keeps its alignment.
  if (Ty == Emitter::registerType(Lanes, Ty->getScalarType()) &&
      !Lanes.isPadded(0) && Lanes.shape()[0] != 1 &&
      Lanes.width() <= Machine.lanesOf(Ty->getScalarType()))
    return repeat(E, I, Lanes);
  auto Meant = block::Access::dense(E, getLoadStorePointerOperand(&I),
                                    Lanes.shape(), Ty->getScalarType());
  Meant.Alignment = std::min(Meant.Alignment, getLoadStoreAlignment(&I));
  Meant.Stored = isa<StoreInst>(I) ? I.getOperand(0) : nullptr;
  Meant.Original = &I;
  return Operations.lower(E, Meant);
}

/// This is settled first, since lowering splits basic blocks.
void Lowering::findMergedMoves() {
  auto IsMove = [&](Instruction *I) {
    return isa<ShuffleVectorInst, InsertElementInst>(I) && Places.contains(I);
  };
  for (Instruction *I : make_first_range(Places))
    if (IsMove(I) && I->hasOneUse() && IsMove(I->user_back()) &&
        I->getParent() == I->user_back()->getParent())
      Merged.insert(I);
}

SmallVector<LaneRef> Lowering::lanesOf(Value *V, bool IsRoot) const {
  // A chain of insertions may be as long as the block.
  SmallVector<InsertElementInst *> Insertions;
  for (; isa<InsertElementInst>(V) && (IsRoot || Merged.contains(V));
       IsRoot = false)
    V = Insertions.emplace_back(cast<InsertElementInst>(V))->getOperand(0);

  SmallVector<LaneRef> Lanes(widthOf(V));
  if (IsRoot || Merged.contains(V)) {
    auto &Shuffle = *cast<ShuffleVectorInst>(V);
    SmallVector<LaneRef> Sources = lanesOf(Shuffle.getOperand(0), false);
    Sources.append(lanesOf(Shuffle.getOperand(1), false));
    for (auto [Lane, Index] : zip_equal(Lanes, Shuffle.getShuffleMask()))
      if (Index != PoisonMaskElem)
        Lane = Sources[Index];
  } else if (auto *Known = dyn_cast<Constant>(V);
             Known && !isa<ConstantExpr>(V)) {
    for (auto [Flat, Lane] : enumerate(Lanes))
      if (Constant *Own = Known->getAggregateElement(Flat);
          !isa<PoisonValue>(Own))
        Lane.Source = Own;
  } else {
    for (auto [Flat, Lane] : enumerate(Lanes))
      Lane = Grids.laneOf(V, Flat);
  }
  for (InsertElementInst *Insertion : reverse(Insertions))
    Lanes[cast<ConstantInt>(Insertion->getOperand(2))->getZExtValue()] = {
        .Source = Insertion->getOperand(1)};
  return Lanes;
}

Grid Lowering::move(Emitter &E, Instruction &I, const Layout &Lanes) {
  Type *Element = I.getType()->getScalarType();
  if (isa<ExtractElementInst>(I)) {
    unsigned Flat = cast<ConstantInt>(I.getOperand(1))->getZExtValue();
    const Grid *From = Grids.find(I.getOperand(0));
    return From && !From->Scalars.empty()
               ? From->Scalars[Flat]
               : E.assemble(Grids.laneOf(I.getOperand(0), Flat), Element);
  }
  if (Merged.contains(&I))
    return {};
  if (Value *Scalar = getSplatValue(&I))
    return E.spread(Scalar, Lanes);
  SmallVector<LaneRef> Picked = lanesOf(&I, /*IsRoot=*/true);
  return E.rearrange(Lanes, Element, [&](const Coord &At) {
    return Picked[Lanes.shape().flatIndex(At)];
  });
}

Grid Lowering::lower(Emitter &E, Instruction &I, const Layout &Lanes) {
  switch (block::roleOf(I)) {
  case Role::Lanewise:
    return repeat(E, I, Lanes);
  case Role::Move:
    return move(E, I, Lanes);
  case Role::Reinterpret:
    return reinterpret(
        E, Grids.get(E, I.getOperand(0), Shape(widthOf(I.getOperand(0)))),
        Lanes.shape(), I.getType()->getScalarType());
  case Role::Dense:
    return accessDensely(E, I, Lanes);
  case Role::Operation:
    return Operations.lower(E, cast<CallInst>(I), block::Op::of(&I).value());
  case Role::Foreign:
    break;
  }
  llvm_unreachable("such an instruction has no place");
}

void Lowering::completePhi(PHINode &Old) {
  const Grid &New = *Grids.find(&Old);
  // A phi must have one value for all the edges from a block.
  DenseMap<BasicBlock *, Grid> Incoming;
  for (auto [V, From] : zip(Old.incoming_values(), Old.blocks())) {
    auto [Entry, IsNew] = Incoming.try_emplace(From);
    if (IsNew) {
      Emitter E(*From->getTerminator(), Machine, Places[&Old].Width);
      Entry->second = Grids.get(E, V, New.Lanes);
    }
    for (auto [Phi, Register] :
         zip_equal(New.Registers, Entry->second.Registers))
      cast<PHINode>(Phi)->addIncoming(Register, From);
  }
}

/// Gives the instructions that stay the block as one vector.
void Lowering::serveForeignUsers(Instruction &Old) {
  const Grid *Own = Grids.find(&Old);
  if (!Own || (Own->Registers.front()->getType() != Old.getType() &&
               all_of(Old.users(), [&](User *U) {
                 return Places.contains(cast<Instruction>(U));
               })))
    return;
  Emitter E(isa<PHINode>(Old) ? *Old.getParent()->getFirstInsertionPt() : Old,
            Machine, Places[&Old].Width);
  Grid Flat = E.reshape(*Own, Shape(widthOf(&Old)));
  Old.replaceAllUsesWith(sliceOf(E, join(E, Flat.Registers), 0, widthOf(&Old)));
}

void Lowering::run() {
  findMergedMoves();
  for (auto &[I, Place] : Places) {
    Emitter E(*I, Machine, Place.Width);
    Layout Lanes(Place.Whole, Place.Width);
    Grid Result = lower(E, *I, Lanes);
    if (Result.Registers.empty())
      continue;
    if (I->getType()->isVectorTy())
      Grids.define(*I, E.reshape(Result, Lanes));
    else
      I->replaceAllUsesWith(Result.scalar());
  }
  for (Instruction *I : make_first_range(Places))
    if (auto *Phi = dyn_cast<PHINode>(I))
      completePhi(*Phi);
  for (Instruction *I : make_first_range(Places))
    serveForeignUsers(*I);
  for (Instruction *I : make_first_range(Places))
    I->dropAllReferences();
  for (Instruction *I : make_first_range(Places))
    I->eraseFromParent();
}

/// A local would be made anew each time if a split left it outside the entry.
void moveLocalsToFront(Function &F) {
  BasicBlock::iterator Rest = F.front().getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &I : make_early_inc_range(make_range(Rest, F.front().end())))
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && Local->isStaticAlloca())
      Local->moveBefore(Rest);
}

} // namespace

bool lowerBlocks(Function &F, const Target &Machine, Scope Which,
                 Reporter &Remarks) {
  bool Changed = EliminateUnreachableBlocks(F);
  MapVector<Instruction *, Placement> Places = chooseLayouts(F, Machine, Which);
  if (Places.empty())
    return Changed;
  moveLocalsToFront(F);
  Lowering(std::move(Places), Machine, Remarks).run();
  return true;
}

} // namespace lanewise::lower

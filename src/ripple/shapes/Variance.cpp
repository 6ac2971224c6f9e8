#include "ripple/shapes/Variance.h"

#include "ripple/Constructs.h"
#include "ripple/Tags.h"
#include "ripple/prepare/Blocks.h"
#include "ripple/prepare/Origins.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::ripple {

using block::AllDims;
using block::DimSet;

/// Marks a `ripple_block_t`, beside the dimensions of its block.
static constexpr DimSet HandleBit = AllDims + 1;

template <typename Map, typename Key>
void Variance::raise(Map &In, Key At, DimSet By) {
  if ((In.lookup(At) & By) != By) {
    In[At] |= By;
    Changed = true;
  }
}

bool Variance::hasVaryingOperand(const Instruction &I) const {
  return any_of(I.operand_values(), [&](const Value *V) { return varies(V); });
}

/// Aborting and throwing take all lanes along, so they part none.
SmallVector<const BasicBlock *, 2>
Variance::ordinarySuccessors(const BasicBlock *Block) const {
  return to_vector<2>(
      make_filter_range(successors(Block), [&](const BasicBlock *Next) {
        return !Next->isEHPad() && (isDeadEnd(Block) || !isDeadEnd(Next));
      }));
}

void Variance::findReturning(Function &F) {
  SmallVector<const BasicBlock *> Pending;
  for (const BasicBlock &Block : F)
    if (isa<ReturnInst>(Block.getTerminator()))
      Pending.push_back(&Block);
  // A function may end with a call of `exit` instead.
  for (const BasicBlock &Block : reverse(F))
    if (Pending.empty() && isa<UnreachableInst>(Block.getTerminator()) &&
        Block.size() > 1 && !Block.isEHPad())
      Pending.push_back(&Block);
  while (!Pending.empty()) {
    const BasicBlock *Block = Pending.pop_back_val();
    if (Returning.insert(Block).second && !Block->isEHPad())
      append_range(Pending, predecessors(Block));
  }
}

/// Post-dominators, in a skeleton of \p F that has the ordinary edges only.
void Variance::findJoins(Function &F) {
  IRBuilder<> B(F.getContext());
  std::unique_ptr<Function> Skeleton(Function::Create(
      FunctionType::get(B.getVoidTy(), false), Function::PrivateLinkage));
  DenseMap<const BasicBlock *, BasicBlock *> Twin;
  DenseMap<const BasicBlock *, const BasicBlock *> Original;
  for (const BasicBlock &Block : F) {
    Twin[&Block] = BasicBlock::Create(F.getContext(), "", Skeleton.get());
    Original[Twin[&Block]] = &Block;
  }
  for (const BasicBlock &Block : F) {
    B.SetInsertPoint(Twin[&Block]);
    IndirectBrInst *Edges = B.CreateIndirectBr(PoisonValue::get(B.getPtrTy()));
    for (const BasicBlock *Next : ordinarySuccessors(&Block))
      Edges->addDestination(Twin[Next]);
  }
  PostDominatorTree Tree(*Skeleton);
  for (const BasicBlock &Block : F)
    Joins[&Block] = Original.lookup(Tree[Twin[&Block]]->getIDom()->getBlock());
}

void Variance::spreadMask(const BasicBlock &Fork) {
  const Instruction *Branch = Fork.getTerminator();
  const Value *Condition = Branch->getOperand(0);
  DimSet All = Dims.lookup(Condition) & AllDims;
  if (All == Dims.lookup(Branch))
    return;
  Dims[Branch] = All;
  DimSet Own = constructOf(Condition) == Construct::Implicit ? 0 : All;

  const BasicBlock *Join = Joins.lookup(&Fork);
  raise(Merged, Join, Own);
  SmallPtrSet<const BasicBlock *, 16> Seen{Join};
  SmallVector<const BasicBlock *> Pending(successors(&Fork));
  while (!Pending.empty()) {
    const BasicBlock *Block = Pending.pop_back_val();
    if (Block->isEHPad() || !Seen.insert(Block).second)
      continue;
    raise(Masks, Block, All);
    raise(Written, Block, Own);
    raise(Merged, Block, Own);
    append_range(Pending, successors(Block));
  }
}

/// A local that the lanes share varies only if they store to one place in it.
void Variance::raiseLocals(const Value *Address, DimSet IfShared,
                           DimSet IfOwn) {
  if ((IfShared | IfOwn) == 0)
    return;
  auto Locals = localsAt(Address);
  for (const AllocaInst *Local : Locals)
    raise(Dims, Local, belongsToLane(*Local) ? IfOwn | IfShared : IfShared);
  if (Locals.empty() && Address->getType()->isPointerTy())
    for (const Value *Object : originsOf(Address))
      if (isa<AllocaInst>(Object) && belongsToLane(*cast<AllocaInst>(Object)))
        raise(Dims, Object, IfOwn);
}

DimSet Variance::ofConstruct(const CallBase &Call, DimSet Operands) {
  auto Of = [&](unsigned Index) {
    return Dims.lookup(Call.getArgOperand(Index));
  };
  switch (*constructOf(&Call)) {
  case Construct::Block:
    return HandleBit |
           (declaredBlock(&Call) ? lanesOfBlock(&Call).dims() : AllDims);
  case Construct::Id:
  case Construct::LoopId: {
    std::optional<uint64_t> Dim = constantAt(Call, 1);
    return Of(0) & (Dim && *Dim < block::MaxRank ? 1U << *Dim : AllDims);
  }
  case Construct::Size:
  case Construct::Copies:
  case Construct::Collides:
    return 0;
  case Construct::Reduce:
  case Construct::Pick:
    return Operands & ~dimsAt(Call, 0);
  case Construct::Slice:
    return Operands & ~slicedDims(Call);
  case Construct::Reshape:
  case Construct::Reinterpret:
    return Of(0) & AllDims;
  case Construct::Leave:
    if (const auto *Record = dyn_cast<CallBase>(Call.getArgOperand(0)))
      raise(Dims, Record,
            Written.lookup(Call.getParent()) & ~dimsAt(*Record, 0));
    return 0;
  default:
    return Operands & AllDims;
  }
}

void Variance::visit(const Instruction &I) {
  const BasicBlock *Block = I.getParent();
  if (isa<BranchInst, SwitchInst>(I)) {
    spreadMask(*Block);
    return;
  }
  DimSet Own = Written.lookup(Block);
  DimSet Result = isa<PHINode>(I) ? Merged.lookup(Block) : 0;
  for (const Value *Operand : I.operand_values()) {
    Result |= Dims.lookup(Operand);
    // What a loop computes varies after it if lanes leave it apart.
    if (const auto *Def = dyn_cast<Instruction>(Operand);
        Def && !isa<PHINode>(I))
      Result |= Written.lookup(Def->getParent()) & ~Own;
  }

  if (constructOf(&I)) {
    Result = ofConstruct(cast<CallBase>(I), Result);
  } else if (const Value *Address = storedAddress(I)) {
    raiseLocals(Address, (Result | Own) & ~Dims.lookup(Address), Result);
  } else if (const auto *Call = dyn_cast<CallBase>(&I)) {
    // Any argument may be written, and a number probably is a result.
    for (const Use &Arg : Call->args()) {
      auto *Local = dyn_cast<AllocaInst>(Arg);
      bool IsResult =
          Call->paramHasAttr(Arg.getOperandNo(), Attribute::StructRet) ||
          (Local && !Local->getAllocatedType()->isAggregateType());
      raiseLocals(Arg, IsResult ? Result & AllDims : 0,
                  (Result | Own) & AllDims);
    }
  }
  raise(Dims, &I, Result);
}

Variance::Variance(Function &F) {
  findReturning(F);
  findJoins(F);
  ReversePostOrderTraversal Order(&F);
  do {
    Changed = false;
    for (const BasicBlock *Block : Order)
      for (const Instruction &I : *Block)
        visit(I);
  } while (Changed);
}

} // namespace lanewise::ripple

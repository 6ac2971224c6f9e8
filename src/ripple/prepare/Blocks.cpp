#include "ripple/prepare/Blocks.h"

#include "ripple/Constructs.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::ripple {

std::optional<DeclaredBlock> declaredBlock(const Value *Handle) {
  std::optional<DeclaredBlock> Result;
  SmallSetVector<const Value *, 4> Sources;
  Sources.insert(Handle);
  for (unsigned Next = 0; Next < Sources.size(); ++Next) {
    const Value *Source = Sources[Next];
    if (const auto *Phi = dyn_cast<PHINode>(Source)) {
      Sources.insert_range(Phi->operand_values());
      continue;
    }
    if (constructOf(Source) == Construct::Pick) {
      Sources.insert(cast<CallBase>(Source)->getArgOperand(2));
      continue;
    }
    if (isa<UndefValue>(Source))
      continue;
    if (constructOf(Source) != Construct::Block)
      return std::nullopt;

    DeclaredBlock Found;
    for (unsigned Dim = 0; Dim < block::MaxRank; ++Dim) {
      std::optional<uint64_t> Extent =
          constantAt(*cast<CallBase>(Source), 1 + Dim);
      if (!Extent)
        return std::nullopt;
      if (*Extent == 0)
        continue;
      Found.Lanes[Dim] = std::min<uint64_t>(*Extent, block::MaxLanes + 1);
      Found.Rank = Dim + 1;
    }
    if (Result && Result != Found)
      return std::nullopt;
    Result = Found;
  }
  return Result;
}

block::Shape lanesOfBlock(const Value *Handle) {
  return declaredBlock(Handle).value_or(DeclaredBlock()).Lanes;
}

unsigned stackedDim(const CallBase &Stack) {
  return std::max(1U, declaredBlock(Stack.getArgOperand(0))
                          .value_or(DeclaredBlock())
                          .Rank) -
         1;
}

Value *declareBlock(IRBuilderBase &B, const DeclaredBlock &Block) {
  SmallVector<Value *> Args{B.getInt64(0)};
  for (unsigned Dim = 0; Dim < block::MaxRank; ++Dim)
    Args.push_back(B.getInt64(Dim < Block.Rank ? Block.Lanes[Dim] : 0));
  return createConstruct(B, Construct::Block, B.getPtrTy(), Args);
}

static bool isCallersBlock(const Value *Handle) {
  while (const auto *Load = dyn_cast<LoadInst>(Handle))
    Handle = getUnderlyingObject(Load->getPointerOperand());
  return isa<Argument>(Handle);
}

bool giveCallersBlocksOneLane(Function &F) {
  bool HasOwn = !callsOf(Construct::Block, F).empty();
  Value *OneLane = nullptr;
  for (Instruction &I : instructions(F)) {
    const Use *Block =
        constructOf(&I) ? blockArgument(cast<CallBase>(I)) : nullptr;
    if (!Block || !isCallersBlock(*Block))
      continue;
    if (!OneLane) {
      IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      OneLane = declareBlock(B, {.Lanes = {}, .Rank = block::MaxRank});
    }
    I.setOperand(Block->getOperandNo(), OneLane);
  }
  return OneLane && !HasOwn;
}

unsigned highestRank(Function &F) {
  unsigned Rank = 0;
  for (const CallInst *Call : callsOf(Construct::Block, F))
    Rank = std::max(Rank, declaredBlock(Call).value_or(DeclaredBlock()).Rank);
  return Rank;
}

} // namespace lanewise::ripple

#include "block/transforms/CacheTables.h"

#include "block/ir/Access.h"
#include "block/transforms/narrow/Ranges.h"
#include "support/Sanitizers.h"
#include "support/Vectors.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace lanewise::block {

namespace {

/// The most registers that a table may fill.
constexpr unsigned MaxRegisters = 4;
/// Indices are compared as signed bytes.
constexpr unsigned MaxEntries = 128;

struct LookUp {
  Instruction *Gather;
  unsigned Entries;
  /// Where the loop is entered.
  Instruction *Entry;
};

bool isPlainGather(const Instruction &I) {
  std::optional<Access> Own = Access::of(I);
  return Own && Own->Scattered && !Own->Form && !Own->Stored &&
         !Own->isMasked() && !Own->Scattered->Table &&
         Own->Scattered->Base->getType() ==
             PointerType::get(I.getContext(), 0) &&
         Own->Element->isIntegerTy() &&
         Own->Element->getIntegerBitWidth() <= 16 &&
         Own->Scattered->Scale * 8 == Own->Element->getIntegerBitWidth();
}

bool staysTheSame(const Instruction &Gather, Value *Table, const Loop &L,
                  AAResults &Aliases) {
  auto Entries =
      MemoryLocation::getBeforeOrAfter(Table, Gather.getAAMetadata());
  return L.isLoopInvariant(Table) &&
         all_of(L.blocks(), [&](const BasicBlock *Block) {
           return all_of(*Block, [&](const Instruction &I) {
             return !isa<NoAliasScopeDeclInst>(I) &&
                    (!I.mayWriteToMemory() ||
                     !isModSet(Aliases.getModRefInfo(&I, Entries)));
           });
         });
}

/// Adds the variables for the lowest and the highest entry to \p Ends.
void cache(const LookUp &Own, SmallVectorImpl<AllocaInst *> &Ends) {
  Access Where = Access::of(*Own.Gather).value();
  Indexed &Place = Where.Scattered.value();
  BasicBlock &Start = Own.Gather->getFunction()->getEntryBlock();
  IRBuilder<> B(&Start, Start.begin());
  Type *Byte = B.getInt8Ty();
  AllocaInst *Copy = B.CreateAlloca(ArrayType::get(Where.Element, Own.Entries));
  AllocaInst *Low = Ends.emplace_back(B.CreateAlloca(Byte));
  AllocaInst *High = Ends.emplace_back(B.CreateAlloca(Byte));
  B.SetInsertPoint(Own.Entry);
  B.CreateMemSet(Copy, B.getInt8(0), uint64_t{Own.Entries} * Place.Scale,
                 Align(1));
  B.CreateStore(B.getInt8(MaxEntries - 1), Low);
  B.CreateStore(B.getInt8(UINT8_MAX), High);

  B.SetInsertPoint(Own.Gather);
  unsigned Lanes = widthOf(Own.Gather);
  Value *Indices =
      B.CreateTrunc(Place.Index, FixedVectorType::get(Byte, Lanes));
  Value *Least = B.CreateLoad(Byte, Low);
  Value *Most = B.CreateLoad(Byte, High);
  Value *Below = B.CreateICmpSLT(Indices, B.CreateVectorSplat(Lanes, Least));
  Value *Outside = B.CreateOr(
      Below, B.CreateICmpSGT(Indices, B.CreateVectorSplat(Lanes, Most)));
  Value *Grows = Op{.Is = Opcode::HasLane, .Whole = Shape(Lanes)}.create(
      B, B.getInt1Ty(), Outside);
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      Grows, Own.Gather, /*Unreachable=*/false,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
  auto Widen = [&](AllocaInst *End, Value *Old, Intrinsic::ID Extreme,
                   StringRef Name) {
    Op Reduction{.Is = Opcode::Reduce,
                 .Whole = Shape(Lanes),
                 .Along = 1,
                 .Function = Name};
    Value *New = B.CreateBinaryIntrinsic(Extreme, Old,
                                         Reduction.create(B, Byte, Indices));
    B.CreateStore(New, End);
    return B.CreateMul(B.CreateZExt(New, B.getInt64Ty()),
                       B.getInt64(Place.Scale));
  };
  Value *First = Widen(Low, Least, Intrinsic::smin, "smin");
  Value *Last = Widen(High, Most, Intrinsic::smax, "smax");
  Value *Bytes = B.CreateAdd(B.CreateSub(Last, First), B.getInt64(Place.Scale));
  Value *From = B.CreatePtrAdd(Place.Base, First);
  B.CreateMemCpy(B.CreatePtrAdd(Copy, First), Align(1), From, Align(1), Bytes);

  B.SetInsertPoint(Own.Gather);
  Place.Base = Place.Table = Copy;
  Place.Entries = Own.Entries;
  Place.FirstEntry = B.getInt32(0);
  Where.Original = nullptr;
  Own.Gather->replaceAllUsesWith(Where.create(B));
  Own.Gather->eraseFromParent();
}

} // namespace

bool cacheTables(Function &F, FunctionAnalysisManager &AM,
                 const Target &Machine) {
  if (!Machine.shufflesBytes() || checksAccesses(F) ||
      none_of(instructions(F), isPlainGather))
    return false;
  Ranges Known(F);
  SmallVector<LookUp> Found;
  for (Instruction &I : make_filter_range(instructions(F), isPlainGather)) {
    Indexed Place = Access::of(I).value().Scattered.value();
    const Loop *L = AM.getResult<LoopAnalysis>(F).getLoopFor(I.getParent());
    uint64_t Last = Known[Place.Index].getUnsignedMax().getLimitedValue();
    if (L && L->getLoopPredecessor() && Last < MaxEntries && Last != 0 &&
        8 * Place.Scale * Last < MaxRegisters * Machine.byteRegisterBits() &&
        staysTheSame(I, Place.Base, *L, AM.getResult<AAManager>(F)))
      Found.push_back({.Gather = &I,
                       .Entries = static_cast<unsigned>(bit_ceil(Last + 1)),
                       .Entry = L->getLoopPredecessor()->getTerminator()});
  }
  if (Found.empty())
    return false;
  SmallVector<AllocaInst *> Ends;
  for (const LookUp &Next : Found)
    cache(Next, Ends);
  DominatorTree Dominators(F);
  PromoteMemToReg(Ends, Dominators);
  return true;
}

} // namespace lanewise::block

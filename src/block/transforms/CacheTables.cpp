#include "block/transforms/CacheTables.h"

#include "block/ir/Access.h"
#include "block/transforms/narrow/Ranges.h"
#include "support/Sanitizers.h"
#include "support/Vectors.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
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

/// Whether \p I gathers whole elements from a table of unknown length.
bool isOpenGather(const Instruction &I) {
  std::optional<Access> Own = Access::of(I);
  return Own && Own->Scattered && !Own->Form && !Own->Stored &&
         !Own->Scattered->Table &&
         Own->Scattered->Base->getType() ==
             PointerType::get(I.getContext(), 0) &&
         is_contained({8U, 16U, 32U, 64U},
                      Own->Element->getScalarSizeInBits()) &&
         Own->Scattered->Scale * 8 == Own->Element->getScalarSizeInBits();
}

/// Has \p Gather look up the first \p Entries of \p Table.
void pointAt(Instruction &Gather, Value *Table, unsigned Entries) {
  IRBuilder<> B(&Gather);
  Access Where = Access::of(Gather).value();
  Indexed &Place = Where.Scattered.value();
  if (Place.Base != Table)
    Where.Original = nullptr;
  Place.Base = Place.Table = Table;
  Place.Entries = Entries;
  Place.FirstEntry = B.getInt32(0);
  Gather.replaceAllUsesWith(Where.create(B));
  Gather.eraseFromParent();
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

  pointAt(*Own.Gather, Copy, Own.Entries);
}

/// What \p Index can be where \p Mask, which may be null, holds.
ConstantRange rangeUnder(Value *Mask, Value *Index, unsigned Depth = 0) {
  using namespace PatternMatch;
  constexpr unsigned MaxDepth = 4;
  unsigned Bits = elementBits(Index);
  Value *Left = nullptr;
  Value *Right = nullptr;
  CmpPredicate Test;
  const APInt *Limit = nullptr;
  if (Mask && Depth < MaxDepth &&
      match(Mask, m_LogicalAnd(m_Value(Left), m_Value(Right))))
    return rangeUnder(Left, Index, Depth + 1)
        .intersectWith(rangeUnder(Right, Index, Depth + 1));
  if (!Mask || !match(Mask, m_ICmp(Test, m_Value(Left), m_APInt(Limit))) ||
      !match(Index, m_ZExtOrSExtOrSelf(m_Specific(Left))))
    return ConstantRange::getFull(Bits);
  ConstantRange Passes = ConstantRange::makeExactICmpRegion(Test, *Limit);
  return isa<SExtInst>(Index) ? Passes.sextOrTrunc(Bits)
                              : Passes.zextOrTrunc(Bits);
}

} // namespace

bool cacheTables(Function &F, FunctionAnalysisManager &AM,
                 const Target &Machine) {
  if (checksAccesses(F) || none_of(instructions(F), isOpenGather))
    return false;
  Ranges Known(F);
  SmallVector<LookUp> Readable, Found;
  for (Instruction &I : make_filter_range(instructions(F), isOpenGather)) {
    Access Where = Access::of(I).value();
    Indexed Place = Where.Scattered.value();
    ConstantRange Indices = Known[Place.Index].intersectWith(
        rangeUnder(Where.Bits, Place.Index), ConstantRange::Unsigned);
    uint64_t Last = Indices.getUnsignedMax().getLimitedValue();
    if (Last >= MaxEntries || Last == 0 || !Indices.isAllNonNegative())
      continue;
    auto Entries = static_cast<unsigned>(Last + 1);
    const Loop *L = AM.getResult<LoopAnalysis>(F).getLoopFor(I.getParent());
    if (isDereferenceableAndAlignedPointer(
            Place.Base, Align(Place.Scale),
            APInt(64, uint64_t{Entries} * Place.Scale), F.getDataLayout()))
      Readable.push_back({.Gather = &I, .Entries = Entries, .Entry = nullptr});
    else if (L && L->getLoopPredecessor() && !Where.isMasked() &&
             Where.Element->isIntegerTy() && Place.Scale <= 2 &&
             Machine.shufflesBytes() &&
             8 * Place.Scale * Last <
                 MaxRegisters * Machine.byteRegisterBits() &&
             staysTheSame(I, Place.Base, *L, AM.getResult<AAManager>(F)))
      Found.push_back({.Gather = &I,
                       .Entries = bit_ceil(Entries),
                       .Entry = L->getLoopPredecessor()->getTerminator()});
  }
  for (const LookUp &Next : Readable)
    pointAt(*Next.Gather,
            Access::of(*Next.Gather).value().Scattered.value().Base,
            Next.Entries);
  if (Found.empty())
    return !Readable.empty();
  SmallVector<AllocaInst *> Ends;
  for (const LookUp &Next : Found)
    cache(Next, Ends);
  DominatorTree Dominators(F);
  PromoteMemToReg(Ends, Dominators);
  return true;
}

} // namespace lanewise::block

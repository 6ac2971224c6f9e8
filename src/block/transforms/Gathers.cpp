#include "block/transforms/Gathers.h"

#include "support/Sanitizers.h"
#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

/// The widest element that is gathered, and the most that an index is scaled.
constexpr unsigned MaxBytes = 8;

unsigned entryBitsOf(const Access &Load, const DataLayout &DL) {
  const Indexed &From = Load.Scattered.value();
  unsigned Bits = Load.Element->getScalarSizeInBits();
  auto *Known = dyn_cast<Constant>(From.Table);
  bool Small = Known && all_of(seq(From.Entries), [&](uint64_t Index) {
                 auto *Entry =
                     dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConstPtr(
                         Known, Load.Element, APInt(64, Index * Bits / 8), DL));
                 return Entry && Entry->getValue().isIntN(8);
               });
  return Small ? 8 : Bits;
}

/// Roughly, the instructions for all the lanes of \p Load.
uint64_t costOf(const TablePlan &Plan, const Access &Load,
                unsigned RegisterBits) {
  constexpr unsigned ShiftingOut = 4;
  unsigned Lanes = Load.Whole.size();
  unsigned CellBits = Plan.Using.CellBits;
  uint64_t Permutes =
      divideCeil(Load.Scattered.value().Entries * Plan.EntryBits,
                 Plan.Using.Reach * CellBits);
  uint64_t Cost =
      divideCeil(Lanes * CellBits, RegisterBits) *
      (2 * Permutes - 1 + (CellBits > Plan.EntryBits) * ShiftingOut);
  // Indices and results change width.
  if (unsigned Bits = Load.Element->getScalarSizeInBits(); Bits != CellBits)
    Cost += 2 * divideCeil(Lanes * std::max(Bits, CellBits), RegisterBits);
  return Cost;
}

/// An access with a scalar base and an index, which may be its fallback.
std::optional<Access> asIndexed(const Instruction &I) {
  std::optional<Access> Where = Access::of(I);
  if (!Where || !Where->Scattered ||
      Where->Scattered->Base->getType()->isVectorTy())
    return std::nullopt;
  return Where;
}

void replace(Instruction &Old, const Access &New) {
  IRBuilder<> B(&Old);
  Old.replaceAllUsesWith(New.create(B));
  Old.eraseFromParent();
}

bool forgetTable(Instruction &I, const Target &Machine) {
  std::optional<Access> Load = asIndexed(I);
  if (!Load || !Load->Scattered->Table || TablePlan::of(*Load, Machine))
    return false;
  Load->Scattered->Table = nullptr;
  replace(I, *Load);
  return true;
}

/// Gathers the elements of \p Low and the next ones at once, in the place of
/// \p First. The old gathers stay, as one may be the index of another.
void gatherPair(Instruction &Low, Instruction &High, Instruction &First) {
  IRBuilder<> B(&First);
  Access Pairs = Access::of(First).value();
  unsigned Bits = elementBits(&Low);
  if (&First == &High)
    Pairs.Scattered->Base =
        B.CreatePtrAdd(Pairs.Scattered->Base, B.getInt64(-int64_t{Bits / 8}));
  Pairs.Element = B.getIntNTy(2 * Bits);
  Pairs.Alignment = commonAlignment(Pairs.Alignment, Bits / 8);
  CallInst *Gather = Pairs.create(B);
  Gather->setAAMetadata(AAMDNodes());
  Value *Both = asIntegers(B, Gather, Bits);
  for (auto [Half, Old] : enumerate(std::array{&Low, &High}))
    Old->replaceAllUsesWith(B.CreateBitCast(
        B.CreateShuffleVector(Both, createStrideMask(Half, 2, widthOf(Old))),
        Old->getType()));
}

/// Pairs the gathers of elements of \p Bytes that no write comes between.
bool pairGathers(BasicBlock &Code, unsigned Bytes) {
  struct Single {
    Instruction *Gather;
    Value *Root;
    int64_t Offset;
  };
  DenseMap<Value *, SmallVector<Single, 2>> ByIndex;
  bool Changed = false;
  for (Instruction &I : Code) {
    if (I.mayHaveSideEffects())
      ByIndex.clear();
    std::optional<Access> Load = asIndexed(I);
    if (!Load || Load->Form || Load->Stored || Load->Scattered->Table ||
        I.use_empty() || elementBits(&I) != 8 * Bytes)
      continue;
    const DataLayout &DL = Code.getDataLayout();
    Value *Base = Load->Scattered->Base;
    APInt Offset(DL.getIndexTypeSizeInBits(Base->getType()), 0);
    Single Own{.Gather = &I,
               .Root = Base->stripAndAccumulateConstantOffsets(
                   DL, Offset, /*AllowNonInbounds=*/true),
               .Offset = Offset.getSExtValue()};
    SmallVector<Single, 2> &Others = ByIndex[Load->Scattered->Index];
    auto *Other = find_if(Others, [&](const Single &Some) {
      // All that follows the base is the same: the index, the mask, the callee.
      return Some.Root == Own.Root &&
             std::abs(Some.Offset - Own.Offset) == Bytes &&
             equal(drop_begin(Some.Gather->operand_values()),
                   drop_begin(I.operand_values()));
    });
    if (Other == Others.end()) {
      Others.push_back(Own);
      continue;
    }
    if (Other->Offset < Own.Offset)
      gatherPair(*Other->Gather, I, *Other->Gather);
    else
      gatherPair(I, *Other->Gather, *Other->Gather);
    Others.erase(Other);
    Changed = true;
  }
  return Changed;
}

bool narrowIndex(Instruction &I) {
  std::optional<Access> Where = asIndexed(I);
  if (!Where || elementBits(Where->Scattered->Index) <= 32 ||
      Where->Scattered->Table)
    return false;
  Indexed &At = *Where->Scattered;
  IRBuilder<> B(&I);
  Type *Narrow = At.Index->getType()->getWithNewBitWidth(32);
  if (Value *Unsigned = nullptr;
      ComputeMaxSignificantBits(At.Index, I.getDataLayout()) <= 32) {
    At.Index = B.CreateTrunc(At.Index, Narrow);
  } else if (match(At.Index, m_ZExt(m_Value(Unsigned))) &&
             Unsigned->getType() == Narrow) {
    // An unsigned index is a signed one from the middle of its range.
    At.Index = B.CreateXor(Unsigned, APInt::getSignMask(32));
    At.Base = B.CreatePtrAdd(At.Base, B.getInt64(uint64_t{At.Scale} << 31));
  } else {
    return false;
  }
  replace(I, *Where);
  return true;
}

} // namespace

std::optional<TablePlan> TablePlan::of(const Access &Load,
                                       const Target &Machine) {
  if (Load.Form || !Load.Scattered.value().Table)
    return std::nullopt;
  unsigned Entries = Load.Scattered.value().Entries;
  const DataLayout &DL = Load.Original->getDataLayout();
  if (Entries < 2 || DL.isBigEndian())
    return std::nullopt;
  unsigned EntryBits = entryBitsOf(Load, DL);
  // To begin with, what a gather is worth.
  uint64_t Least =
      uint64_t{Load.Whole.size()} * (Machine.prefersGathers() ? 1 : 2);
  std::optional<TablePlan> Best;
  for (unsigned CellBits : {EntryBits, std::max(EntryBits, 32U)}) {
    std::optional<Permuter> Using = Machine.permuterFor(CellBits);
    if (!Using || !isUIntN(CellBits, Entries - 1))
      continue;
    TablePlan Next{.Using = *Using, .EntryBits = EntryBits};
    if (uint64_t Cost = costOf(Next, Load, Machine.registerBits());
        Cost < Least)
      std::tie(Least, Best) = std::pair(Cost, Next);
  }
  return Best;
}

bool fitGathers(Function &F, const Target &Machine) {
  if (checksAccesses(F) || F.getDataLayout().isBigEndian())
    return false;
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    Changed |= forgetTable(I, Machine);
  for (BasicBlock &Code : F)
    for (unsigned Bytes = 1; Bytes < MaxBytes; Bytes *= 2)
      Changed |= pairGathers(Code, Bytes);
  if (Machine.prefersNarrowIndices())
    for (Instruction &I : make_early_inc_range(instructions(F)))
      Changed |= narrowIndex(I);
  return Changed;
}

} // namespace lanewise::block

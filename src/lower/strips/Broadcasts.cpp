#include "lower/strips/Broadcasts.h"

#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

/// Where some bytes of a register came from.
struct Origin {
  LoadInst *Load;
  unsigned Offset;
};

/// Follows the \p Size bytes at \p Offset of \p V through shuffles and casts.
std::optional<Origin> originOf(Value *V, unsigned Offset, unsigned Size) {
  if (!isa<FixedVectorType>(V->getType()) ||
      !is_contained({8U, 16U, 32U, 64U}, elementBits(V)))
    return std::nullopt;
  if (auto *Load = dyn_cast<LoadInst>(V); Load && Load->isSimple())
    return Origin{.Load = Load, .Offset = Offset};
  if (auto *Cast = dyn_cast<BitCastInst>(V))
    return originOf(Cast->getOperand(0), Offset, Size);
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(V);
  unsigned Element = elementBits(V) / 8;
  if (!Shuffle || Offset % Element != 0 || Size % Element != 0)
    return std::nullopt;

  ArrayRef<int> Lanes =
      Shuffle->getShuffleMask().slice(Offset / Element, Size / Element);
  int Width = static_cast<int>(widthOf(Shuffle->getOperand(0)));
  auto Wanted =
      seq<int>(Lanes.front(), Lanes.front() + static_cast<int>(Lanes.size()));
  if (Lanes.front() < 0 || !equal(Lanes, Wanted) ||
      Lanes.front() / Width != Lanes.back() / Width)
    return std::nullopt;
  return originOf(Shuffle->getOperand(Lanes.front() / Width),
                  Lanes.front() % Width * Element, Size);
}

} // namespace

bool broadcastFromMemory(BasicBlock &Block) {
  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction &I : Block) {
    auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
    unsigned Bits = I.getType()->getScalarSizeInBits();
    if (!Shuffle || (Bits != 32 && Bits != 64) ||
        !all_equal(Shuffle->getShuffleMask()))
      continue;
    std::optional<Origin> From = originOf(Shuffle, 0, Bits / 8);
    if (!From || From->Load->getParent() != &Block)
      continue;
    IRBuilder<> B(From->Load);
    Value *Lane = B.CreateAlignedLoad(
        I.getType()->getScalarType(),
        B.CreateInBoundsPtrAdd(From->Load->getPointerOperand(),
                               B.getInt64(From->Offset)),
        commonAlignment(From->Load->getAlign(), From->Offset));
    B.SetInsertPoint(&I);
    I.replaceAllUsesWith(
        B.CreateVectorSplat(Shuffle->getType()->getElementCount(), Lane));
    Replaced.emplace_back(&I);
  }
  return RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
}

} // namespace lanewise::lower

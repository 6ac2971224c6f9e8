#include "target/x86/MaskShifts.h"

#include "support/Opaque.h"
#include "support/Remarks.h"
#include "support/Vectors.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::x86 {

namespace {

/// Where the shuffle or the insertions that make \p V take a lane from.
LaneRef originOf(Value *V, int Lane) {
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(V)) {
    int Chosen = Shuffle->getMaskValue(Lane);
    auto Width = static_cast<int>(widthOf(Shuffle->getOperand(0)));
    return Chosen < 0 ? LaneRef()
                      : LaneRef{.Source = Shuffle->getOperand(Chosen / Width),
                                .Lane = Chosen % Width};
  }
  Value *From = nullptr;
  uint64_t At = 0;
  if (Value *Element = findScalarElement(V, Lane);
      Element && match(Element, m_ExtractElt(m_Value(From), m_ConstantInt(At))))
    return {.Source = From, .Lane = static_cast<int>(At)};
  return {};
}

/// The lanes of the mask \p I that are not known to be clear, if it may become
/// a shift down.
std::optional<uint64_t> lanesKeptByShift(Instruction &I) {
  uint64_t Kept = 0;
  SmallVector<int> Distances;
  for (int Lane : seq(static_cast<int>(widthOf(&I)))) {
    if (Value *Known = findScalarElement(&I, Lane);
        Known && !isa<UndefValue>(Known) && match(Known, m_Zero()))
      continue;
    Kept |= uint64_t{1} << Lane;
    if (LaneRef From = originOf(&I, Lane);
        isa_and_present<Instruction, Argument>(From.Source))
      Distances.push_back(From.Lane - Lane);
  }
  // The back end may pad insertions with zeros of its own.
  bool HasZeros =
      isa<InsertElementInst>(I) || std::cmp_less(popcount(Kept), widthOf(&I));
  if (!HasZeros || Distances.empty() || !all_equal(Distances) ||
      Distances.front() <= 0)
    return std::nullopt;
  return Kept;
}

} // namespace

bool clearShiftedInLanes(Function &F) {
  // No longer mask fits in a register.
  constexpr unsigned MostLanes = 32;
  SmallDenseMap<uint64_t, Value *> Hidden;
  for (Instruction &I : instructions(F)) {
    if (!isa<ShuffleVectorInst, InsertElementInst>(I) ||
        !isa<FixedVectorType>(I.getType()) || elementBits(&I) != 1 ||
        widthOf(&I) > MostLanes ||
        (isa<InsertElementInst>(I) &&
         all_of(I.users(), IsaPred<InsertElementInst>)))
      continue;
    std::optional<uint64_t> Kept = lanesKeptByShift(I);
    if (!Kept)
      continue;
    IRBuilder<> B(F.getContext());
    B.SetInsertPointPastAllocas(&F);
    Value *&Bits = Hidden[*Kept];
    if (!Bits)
      Bits = opaqueCopy(B, B.getInt32(*Kept));
    SmallVector<Use *> Uses(make_pointer_range(I.uses()));
    B.SetInsertPoint(I.getNextNode());
    Value *Cleared = B.CreateAnd(
        &I, B.CreateBitCast(B.CreateTrunc(Bits, B.getIntNTy(widthOf(&I))),
                            I.getType()));
    for (Use *U : Uses)
      U->set(Cleared);
  }
  if (!Hidden.empty())
    reportSafeguard(
        F, "kept LLVM from shifting stray lanes into a mask in this function");
  return !Hidden.empty();
}

} // namespace lanewise::x86

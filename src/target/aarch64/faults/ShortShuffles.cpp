#include "target/aarch64/faults/ShortShuffles.h"

#include "support/Opaque.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/Registers.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::aarch64 {

using namespace PatternMatch;

namespace {

/// A lane of a vector, or with a null vector, no lane.
using Lane = std::pair<Value *, unsigned>;

/// The back end moves a truncation through an operation on one vector.
Value *onlyInputOf(Value *V) {
  Value *Input = nullptr;
  if (isa<FreezeInst, TruncInst>(V))
    return cast<User>(V)->getOperand(0);
  if (match(V, m_ElementWiseBitCast(m_Value(Input))) ||
      match(V, m_c_BinOp(m_Value(Input), m_Constant())) ||
      match(V, m_BinOp(m_Value(Input), m_Deferred(Input))))
    return Input;
  return nullptr;
}

/// Where the back end can see that a lane comes from.
Lane originOf(Value *V, uint64_t Index) {
  constexpr unsigned MaxSteps = 64;
  for (unsigned Step = 0; Step < MaxSteps; ++Step) {
    Value *From = nullptr;
    Value *Element = nullptr;
    uint64_t At = 0;
    if (isa<Constant>(V) || !isa<FixedVectorType>(V->getType()) ||
        Index >= widthOf(V))
      return {};
    if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(V)) {
      int Chosen = Shuffle->getMaskValue(Index);
      if (Chosen < 0)
        return {};
      unsigned Width = widthOf(Shuffle->getOperand(0));
      V = Shuffle->getOperand(Chosen / Width);
      Index = Chosen % Width;
    } else if (match(V, m_InsertElt(m_Value(From), m_Value(Element),
                                    m_ConstantInt(At)))) {
      if (At == Index &&
          !match(Element, m_TruncOrSelf(m_ExtractElt(m_Value(From),
                                                     m_ConstantInt(Index)))))
        return {};
      V = From;
    } else if (Value *Operand = onlyInputOf(V)) {
      V = Operand;
    } else {
      break;
    }
  }
  return {V, Index};
}

/// A mask takes a byte for each lane.
unsigned laneBitsOf(const Value *V) { return std::max(8U, elementBits(V)); }
unsigned bitsOf(const Value *V) { return widthOf(V) * laneBitsOf(V); }

/// The back end may cut a wide source into pieces first, so those are counted.
bool isAffected(Instruction &I) {
  if (!isa<ShuffleVectorInst, InsertElementInst, TruncInst>(I) ||
      !isa<FixedVectorType>(I.getType()) || I.getType()->isPtrOrPtrVectorTy() ||
      widthOf(&I) <= 4 || bitsOf(&I) > NEONBits)
    return false;
  SmallSet<Lane, 4> Pieces;
  bool AnyIsWide = false;
  // Whole vectors that are only joined do no harm.
  bool AnyMoves = false;
  Lane Next;
  for (unsigned Index : seq(widthOf(&I)))
    if (auto [Source, At] = originOf(&I, Index); Source) {
      Pieces.insert({Source, At * laneBitsOf(Source) / NEONBits});
      AnyIsWide |= bitsOf(Source) > NEONBits;
      AnyMoves |=
          Next != Lane(Source, At) && (At != 0 || Index % widthOf(Source) != 0);
      Next = {Source, At + 1};
    }
  return Pieces.size() > 2 && AnyIsWide && AnyMoves;
}

/// Like `fenced`, for a mask too.
Value *hideLanes(IRBuilderBase &B, Value *V) {
  Type *Ty = V->getType();
  if (elementBits(V) == 1)
    V = B.CreateSExt(V, Ty->getWithNewBitWidth(8));
  return B.CreateTrunc(fenced(B, V), Ty);
}

void steer(Instruction &I, const Target &Machine) {
  IRBuilder<> B(&I);
  if (isa<InsertElementInst>(I)) {
    // A vector with a lane from elsewhere is built one lane at a time.
    Value *Element = I.getOperand(1);
    Value *Bits = B.CreateBitCast(Element, B.getIntNTy(elementBits(&I)));
    Value *Hidden = opaqueCopy(B, B.CreateZExt(Bits, B.getInt32Ty()));
    I.setOperand(1, B.CreateBitCast(B.CreateTrunc(Hidden, Bits->getType()),
                                    Element->getType()));
  } else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
    SmallVector<int> Mask(Shuffle->getShuffleMask());
    Mask.resize(Machine.lanesOf(I.getType()->getScalarType()), PoisonMaskElem);
    Value *Wide = B.CreateShuffleVector(I.getOperand(0), I.getOperand(1), Mask);
    I.replaceAllUsesWith(sliceOf(B, hideLanes(B, Wide), 0, widthOf(&I)));
    I.eraseFromParent();
  } else if (bitsOf(I.getOperand(0)) % 32 == 0) {
    I.setOperand(0, fenced(B, I.getOperand(0)));
  }
}

} // namespace

bool widenShortShuffles(Function &F, const Target &Machine) {
  bool Changed = false;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : make_early_inc_range(*Block))
      if (isAffected(I)) {
        steer(I, Machine);
        Changed = true;
      }
  return Changed;
}

} // namespace lanewise::aarch64

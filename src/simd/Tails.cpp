#include "simd/Tails.h"

#include "simd/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::simd {

using namespace PatternMatch;

namespace {

/// Shorter pieces are put together in a scalar.
constexpr unsigned WordBytes = 8;

/// A masked load or store.
class MaskedAccess {
public:
  explicit MaskedAccess(IntrinsicInst &Call)
      : Call(Call), B(&Call),
        Stored(Call.getType()->isVoidTy() ? Call.getArgOperand(0) : nullptr),
        Address(Call.getArgOperand(Stored ? 1 : 0)),
        Mask(Call.getArgOperand(Stored ? 2 : 1)),
        Ty(cast<FixedVectorType>(Stored ? Stored->getType() : Call.getType())),
        Size(Call.getDataLayout().getTypeStoreSize(Ty->getElementType())),
        Bytes(Size * Ty->getNumElements()) {}

  bool lower(const Target &Machine);

private:
  Value *access(Type *Piece, Value *At, Value *Data);
  /// \p Then, run on the address of the piece of \p Piece bytes if there is
  /// one, and otherwise \p Else.
  Value *ifPiece(unsigned Piece, Value *Else,
                 function_ref<Value *(Value *)> Then);
  Value *loadPrefix();
  void storePrefix();

  IntrinsicInst &Call;
  IRBuilder<> B;
  Value *Stored;
  Value *Address;
  Value *Mask;
  FixedVectorType *Ty;
  unsigned Size;
  unsigned Bytes;
  /// The bytes of the active lanes, if those are a prefix.
  Value *Length = nullptr;
};

Value *MaskedAccess::access(Type *Piece, Value *At, Value *Data) {
  Align Alignment =
      commonAlignment(Call.getParamAlign(Stored ? 1 : 0).valueOrOne(), Size);
  Instruction *New =
      Data ? cast<Instruction>(B.CreateAlignedStore(Data, At, Alignment))
           : B.CreateAlignedLoad(Piece, At, Alignment);
  New->setAAMetadata(Call.getAAMetadata());
  New->copyMetadata(Call, LLVMContext::MD_nosanitize);
  return New;
}

Value *MaskedAccess::ifPiece(unsigned Piece, Value *Else,
                             function_ref<Value *(Value *)> Then) {
  BasicBlock *Before = B.GetInsertBlock();
  Value *Present = B.CreateIsNotNull(B.CreateAnd(Length, Piece));
  Instruction *Next = &*B.GetInsertPoint();
  Instruction *End =
      SplitBlockAndInsertIfThen(Present, Next->getIterator(), false);
  B.SetInsertPoint(End);
  // The longer pieces come before it.
  Value *Result =
      Then(B.CreatePtrAdd(Address, B.CreateAnd(Length, Bytes - 2 * Piece)));
  B.SetInsertPoint(Next);
  PHINode *Merged = B.CreatePHI(Else->getType(), 2);
  Merged->addIncoming(Else, Before);
  Merged->addIncoming(Result, End->getParent());
  return Merged;
}

/// From the last piece to the first, each pushing the others up.
Value *MaskedAccess::loadPrefix() {
  Type *Word = B.getIntNTy(8 * std::min(Bytes, WordBytes));
  Value *Result = Constant::getNullValue(Word);
  for (unsigned Piece = Size; Piece < std::min(Bytes, WordBytes); Piece *= 2)
    Result = ifPiece(Piece, Result, [&](Value *At) {
      Value *Low =
          B.CreateZExt(access(B.getIntNTy(8 * Piece), At, nullptr), Word);
      return B.CreateOr(B.CreateShl(Result, 8 * Piece), Low);
    });
  if (Bytes > WordBytes)
    Result = B.CreateInsertElement(
        Constant::getNullValue(FixedVectorType::get(Word, Bytes / WordBytes)),
        Result, uint64_t{0});
  for (unsigned Piece = WordBytes; Piece < Bytes; Piece *= 2)
    Result = ifPiece(Piece, Result, [&](Value *At) {
      unsigned Count = Piece / WordBytes;
      unsigned Total = widthOf(Result);
      SmallVector<int, 8> Order;
      for (unsigned Lane : seq(Total))
        Order.push_back(Lane < Count ? Lane : Total + Lane - Count);
      Value *Low = access(FixedVectorType::get(Word, Count), At, nullptr);
      return B.CreateShuffleVector(sliceOf(B, Low, 0, Total), Result, Order);
    });
  Result = B.CreateBitCast(Result, Ty);
  Value *Idle = Call.getArgOperand(2);
  return match(Idle, m_Zero()) ? Result : B.CreateSelect(Mask, Result, Idle);
}

/// From the first piece to the last, each leaving the rest at the front.
void MaskedAccess::storePrefix() {
  // An idle lane may be poison, and shares a word with active ones.
  Value *Rest =
      asIntegers(B, B.CreateFreeze(Stored), 8 * std::min(Bytes, WordBytes));
  for (unsigned Piece = Bytes / 2; Piece >= WordBytes; Piece /= 2) {
    unsigned Count = Piece / WordBytes;
    Value *Low = sliceOf(B, Rest, 0, Count);
    Rest = ifPiece(Piece, Low, [&](Value *At) {
      access(Low->getType(), At, Low);
      return sliceOf(B, Rest, Count, Count);
    });
  }
  Rest = B.CreateExtractElement(Rest, uint64_t{0});
  for (unsigned Piece = elementBits(Rest) / 16; Piece >= Size; Piece /= 2)
    Rest = ifPiece(Piece, Rest, [&](Value *At) {
      Type *Part = B.getIntNTy(8 * Piece);
      access(Part, At, B.CreateTrunc(Rest, Part));
      return B.CreateLShr(Rest, 8 * Piece);
    });
}

bool MaskedAccess::lower(const Target &Machine) {
  if (Machine.masksMemory(Ty) || isa<Constant>(Mask))
    return false;
  bool InWords = Ty->getScalarSizeInBits() == 8 * Size && Size <= WordBytes &&
                 has_single_bit(Bytes) && 8 * Bytes <= Machine.registerBits() &&
                 Call.getDataLayout().isLittleEndian();
  Value *Count = InWords ? prefixLength(B, Mask) : nullptr;
  Value *Full = Count ? B.CreateICmpEQ(Count, B.getInt64(Ty->getNumElements()))
                      : B.CreateAndReduce(Mask);
  Instruction *Whole = nullptr;
  Instruction *Part = nullptr;
  SplitBlockAndInsertIfThenElse(Full, Call.getIterator(), &Whole, &Part);

  B.SetInsertPoint(Whole);
  Value *Plain = access(Ty, Address, Stored);
  B.SetInsertPoint(Part);
  Value *Partial = nullptr;
  if (Count)
    Length = B.CreateMul(Count, B.getInt64(Size));
  if (!Count)
    Partial = B.Insert(Call.clone());
  else if (Stored)
    storePrefix();
  else
    Partial = loadPrefix();

  if (!Stored) {
    B.SetInsertPoint(&Call);
    PHINode *Merged = B.CreatePHI(Ty, 2);
    Merged->addIncoming(Plain, Whole->getParent());
    Merged->addIncoming(Partial, Part->getParent());
    Call.replaceAllUsesWith(Merged);
  }
  Call.eraseFromParent();
  return true;
}

} // namespace

Value *prefixLength(IRBuilderBase &B, Value *Mask) {
  CmpPredicate Test;
  Constant *Positions = nullptr;
  Value *Limit = nullptr;
  if (!match(Mask, m_c_ICmp(Test, m_ImmConstant(Positions), m_Value(Limit))) ||
      !ICmpInst::isLT(Test) || !(Limit = getSplatValue(Limit)) ||
      !Limit->getType()->isIntegerTy() || elementBits(Limit) > 32)
    return nullptr;
  bool Signed = ICmpInst::isSigned(Test);
  int64_t Start = 0;
  for (unsigned Lane : seq(widthOf(Mask))) {
    auto *At = dyn_cast<ConstantInt>(Positions->getAggregateElement(Lane));
    if (!At)
      return nullptr;
    int64_t Position = Signed ? At->getSExtValue() : At->getZExtValue();
    if (Lane == 0)
      Start = Position;
    if (Position != Start + Lane)
      return nullptr;
  }
  Value *Count = B.CreateSub(B.CreateIntCast(Limit, B.getInt64Ty(), Signed),
                             B.getInt64(Start));
  Count = B.CreateBinaryIntrinsic(Intrinsic::smax, Count, B.getInt64(0));
  return B.CreateBinaryIntrinsic(Intrinsic::umin, Count,
                                 B.getInt64(widthOf(Mask)));
}

Value *prefixMask(IRBuilderBase &B, const Target &Machine, unsigned Start,
                  unsigned Width, Value *End) {
  Value *Count = B.CreateBinaryIntrinsic(
      Intrinsic::smax, B.CreateSub(End, B.getInt64(Start)), B.getInt64(0));
  Count = B.CreateBinaryIntrinsic(Intrinsic::umin, Count, B.getInt64(Width));
  // Compare in lanes that are as wide as the data's, if the count fits.
  Type *Lane = B.getIntNTy(
      std::clamp(Machine.registerBits() / Width, Width < 128 ? 8U : 16U, 32U));
  SmallVector<Constant *, 16> Positions;
  for (unsigned Position : seq(Width))
    Positions.push_back(ConstantInt::get(Lane, Position));
  return B.CreateICmpSLT(
      ConstantVector::get(Positions),
      B.CreateVectorSplat(Width, B.CreateTrunc(Count, Lane)));
}

bool lowerMaskedAccesses(Function &F, const Target &Machine) {
  SmallVector<IntrinsicInst *> Found;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call &&
        is_contained({Intrinsic::masked_load, Intrinsic::masked_store},
                     Call->getIntrinsicID()) &&
        isa<FixedVectorType>(Call->getArgOperand(2)->getType()))
      Found.push_back(Call);
  bool Changed = false;
  for (IntrinsicInst *Call : Found)
    Changed |= MaskedAccess(*Call).lower(Machine);
  return Changed;
}

} // namespace lanewise::simd

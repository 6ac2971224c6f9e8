#include "lower/memory/Masked.h"

#include "support/Hoist.h"
#include "support/Opaque.h"
#include "support/Sanitizers.h"
#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::lower {

using namespace PatternMatch;

namespace {

/// Shorter pieces are put together in a scalar.
constexpr unsigned WordBytes = 8;
/// More loads than this would run out of registers between the branches.
constexpr unsigned MaxBatch = 8;

bool isStore(const IntrinsicInst &Call) { return Call.getType()->isVoidTy(); }
Value *addressOf(const IntrinsicInst &Call) {
  return Call.getArgOperand(isStore(Call));
}
/// The count of a `vp.load` or `vp.store`, or the mask of a masked one.
Value *activeLanesOf(const IntrinsicInst &Call) {
  const auto *Counted = dyn_cast<VPIntrinsic>(&Call);
  return Counted ? Counted->getVectorLengthParam()
                 : Call.getArgOperand(1 + isStore(Call));
}

FixedVectorType *dataTypeOf(const IntrinsicInst &Call) {
  return dyn_cast<FixedVectorType>(
      (isStore(Call) ? Call.getArgOperand(0) : &Call)->getType());
}

/// Whether \p Call would take a branch for each lane.
bool needsExpanding(const IntrinsicInst &Call, const Target &Machine) {
  using namespace Intrinsic;
  if (is_contained({vp_load, vp_store}, Call.getIntrinsicID()))
    return dataTypeOf(Call) && !Machine.masksMemory(dataTypeOf(Call)) &&
           match(Call.getArgOperand(1 + isStore(Call)), m_AllOnes());
  return is_contained({masked_load, masked_store}, Call.getIntrinsicID()) &&
         dataTypeOf(Call) && !Machine.masksMemory(dataTypeOf(Call)) &&
         !isa<Constant>(activeLanesOf(Call));
}

/// A masked store, or masked loads of one type and mask, which share their
/// branches.
class Batch {
public:
  Batch(ArrayRef<IntrinsicInst *> Calls, const Target &Machine)
      : Calls(Calls), Machine(Machine), First(*Calls.front()), B(&First),
        Ty(dataTypeOf(First)),
        Size(First.getDataLayout().getTypeStoreSize(Ty->getElementType())),
        Bytes(Size * Ty->getNumElements()) {}

  void expand();

private:
  /// One for each call.
  using Values = SmallVector<Value *, 4>;

  Value *access(unsigned Index, Type *Piece, Value *Offset, Value *Data);
  /// If there is a piece of \p Piece bytes, what \p Then gives for each call's
  /// index and that piece's offset. Otherwise \p Else.
  Values ifPiece(unsigned Piece, ArrayRef<Value *> Else,
                 function_ref<Value *(unsigned, Value *)> Then);
  Values loadPrefix();
  Values loadUpToEnd();
  void storePrefix();

  ArrayRef<IntrinsicInst *> Calls;
  const Target &Machine;
  IntrinsicInst &First;
  IRBuilder<> B;
  FixedVectorType *Ty;
  unsigned Size;
  unsigned Bytes;
  /// The bytes of the active lanes, if those are a prefix.
  Value *Length = nullptr;
};

Value *Batch::access(unsigned Index, Type *Piece, Value *Offset, Value *Data) {
  IntrinsicInst &Call = *Calls[Index];
  Value *At =
      Offset ? B.CreatePtrAdd(addressOf(Call), Offset) : addressOf(Call);
  Align Alignment =
      commonAlignment(Call.getParamAlign(isStore(Call)).valueOrOne(), Size);
  Instruction *New =
      Data ? cast<Instruction>(B.CreateAlignedStore(Data, At, Alignment))
           : B.CreateAlignedLoad(Piece, At, Alignment);
  New->setAAMetadata(Call.getAAMetadata());
  New->copyMetadata(Call, {LLVMContext::MD_nosanitize, LLVMContext::MD_dbg});
  return New;
}

Batch::Values Batch::ifPiece(unsigned Piece, ArrayRef<Value *> Else,
                             function_ref<Value *(unsigned, Value *)> Then) {
  BasicBlock *Before = B.GetInsertBlock();
  Value *Present = B.CreateIsNotNull(B.CreateAnd(Length, Piece));
  Instruction *Next = &*B.GetInsertPoint();
  Instruction *End =
      SplitBlockAndInsertIfThen(Present, Next->getIterator(), false);
  Values Merged;
  for (auto [Index, Otherwise] : enumerate(Else)) {
    B.SetInsertPoint(End);
    // The longer pieces come before it.
    Value *Result = Then(Index, B.CreateAnd(Length, Bytes - 2 * Piece));
    B.SetInsertPoint(Next);
    PHINode *Phi = B.CreatePHI(Otherwise->getType(), 2);
    Phi->addIncoming(Otherwise, Before);
    Phi->addIncoming(Result, End->getParent());
    Merged.push_back(Phi);
  }
  return Merged;
}

/// From the last piece to the first, each pushing the others up.
Batch::Values Batch::loadPrefix() {
  Type *Word = B.getIntNTy(8 * std::min(Bytes, WordBytes));
  Values Loaded(Calls.size(), Constant::getNullValue(Word));
  for (unsigned Piece = Size; Piece < std::min(Bytes, WordBytes); Piece *= 2)
    Loaded = ifPiece(Piece, Loaded, [&](unsigned Index, Value *Offset) {
      Value *Low = B.CreateZExt(
          access(Index, B.getIntNTy(8 * Piece), Offset, nullptr), Word);
      return B.CreateOr(B.CreateShl(Loaded[Index], 8 * Piece), Low);
    });
  unsigned Total = divideCeil(Bytes, WordBytes);
  for (Value *&Result : Loaded)
    Result = B.CreateInsertElement(
        Constant::getNullValue(FixedVectorType::get(Word, Total)), Result,
        uint64_t{0});
  for (unsigned Count = 1; Count < Total; Count *= 2) {
    SmallVector<int, 8> Order;
    for (unsigned Lane : seq(Total))
      Order.push_back(Lane < Count ? Lane : Total + Lane - Count);
    Loaded =
        ifPiece(Count * WordBytes, Loaded, [&](unsigned Index, Value *Offset) {
          Value *Low =
              access(Index, FixedVectorType::get(Word, Count), Offset, nullptr);
          return B.CreateShuffleVector(sliceOf(B, Low, 0, Total), Loaded[Index],
                                       Order);
        });
  }
  for (Value *&Result : Loaded)
    Result = B.CreateBitCast(Result, Ty);
  return Loaded;
}

Batch::Values Batch::loadUpToEnd() {
  Type *Index = B.getIntPtrTy(First.getDataLayout());
  Value *Ahead = B.CreateTrunc(B.CreateSub(B.getInt64(Bytes), Length), Index);
  Value *Bits = B.CreateShl(B.CreateZExtOrTrunc(Ahead, B.getInt32Ty()), 3);
  Value *IsEmpty = B.CreateIsNull(Length);
  return map_to_vector<4>(Calls, [&](IntrinsicInst *Call) {
    // With no lane active, the address may be anything.
    Value *Start = B.CreateSelect(
        IsEmpty, ConstantInt::get(Index, 0),
        B.CreateSub(B.CreatePtrToInt(addressOf(*Call), Index), Ahead));
    // The optimizer must not see that the load leaves its object.
    Value *Whole = B.CreateAlignedLoad(
        FixedVectorType::get(B.getInt8Ty(), Bytes),
        B.CreateIntToPtr(opaqueCopy(B, Start), B.getPtrTy()), Align(1));
    return B.CreateBitCast(Machine.rotate(B, Whole, Bits), Ty);
  });
}

/// From the first piece to the last, each leaving the rest at the front.
void Batch::storePrefix() {
  // An idle lane may be poison, and shares a word with active ones.
  Value *Rest = asIntegers(B, B.CreateFreeze(First.getArgOperand(0)),
                           8 * std::min(Bytes, WordBytes));
  for (unsigned Count = widthOf(Rest) / 2; Count != 0; Count /= 2) {
    Value *Low = sliceOf(B, Rest, 0, Count);
    Rest = ifPiece(Count * WordBytes, Low, [&](unsigned, Value *Offset) {
      access(0, Low->getType(), Offset, Low);
      return sliceOf(B, Rest, Count, Count);
    })[0];
  }
  Rest = B.CreateExtractElement(Rest, uint64_t{0});
  for (unsigned Piece = elementBits(Rest) / 16; Piece >= Size; Piece /= 2)
    Rest = ifPiece(Piece, Rest, [&](unsigned, Value *Offset) {
      Type *Part = B.getIntNTy(8 * Piece);
      access(0, Part, Offset, B.CreateTrunc(Rest, Part));
      return B.CreateLShr(Rest, 8 * Piece);
    })[0];
}

void Batch::expand() {
  Value *Active = activeLanesOf(First);
  Value *Stored = isStore(First) ? First.getArgOperand(0) : nullptr;
  Value *Count =
      isa<VPIntrinsic>(First) ? B.CreateZExt(Active, B.getInt64Ty()) : nullptr;
  Value *Full = Count ? B.CreateICmpEQ(Count, B.getInt64(Ty->getNumElements()))
                      : B.CreateAndReduce(Active);
  Instruction *Whole = nullptr;
  Instruction *Part = nullptr;
  SplitBlockAndInsertIfThenElse(Full, First.getIterator(), &Whole, &Part);

  B.SetInsertPoint(Whole);
  Values Plain = map_to_vector<4>(seq(Calls.size()), [&](unsigned Index) {
    return access(Index, Ty, nullptr, Stored);
  });
  B.SetInsertPoint(Part);
  Values Partial;
  if (Count)
    Length = B.CreateMul(Count, B.getInt64(Size));
  if (!Count)
    for (IntrinsicInst *Call : Calls)
      Partial.push_back(B.Insert(Call->clone()));
  else if (Stored)
    storePrefix();
  else if (Machine.readsAheadOfObjects() &&
           8 * Bytes == Machine.registerBits() &&
           !checksAccesses(*First.getFunction()))
    Partial = loadUpToEnd();
  else
    Partial = loadPrefix();

  B.SetInsertPoint(&First);
  for (unsigned Index : seq(Stored ? 0 : Calls.size())) {
    PHINode *Merged = B.CreatePHI(Ty, 2);
    Merged->addIncoming(Plain[Index], Whole->getParent());
    Merged->addIncoming(Partial[Index], Part->getParent());
    Calls[Index]->replaceAllUsesWith(Merged);
  }
  for (IntrinsicInst *Call : Calls)
    Call->eraseFromParent();
}

/// Whether the load \p Later may run with \p First, if no effect is between
/// them.
bool canJoin(IntrinsicInst &First, IntrinsicInst &Later) {
  return First.getCalledFunction() == Later.getCalledFunction() &&
         equal(drop_begin(First.args()), drop_begin(Later.args())) &&
         canHoist(addressOf(Later), First);
}

} // namespace

Value *accessMasked(Emitter &E, FixedVectorType *Ty, Value *Address,
                    Align Alignment, const RegisterMask &M, Value *Stored,
                    function_ref<void(Instruction *)> Tag) {
  const DataLayout &DL = E.dataLayout();
  unsigned Size = DL.getTypeStoreSize(Ty->getElementType());
  bool ByCount =
      M.Length &&
      (E.target().accessesByCount() || !E.target().masksMemory(Ty)) &&
      Ty->getScalarSizeInBits() == 8 * Size && Size <= WordBytes &&
      DL.isLittleEndian();
  CallInst *Call = nullptr;
  if (ByCount) {
    SmallVector<Value *, 4> Args{Address,
                                 E.getAllOnesMask(Ty->getElementCount()),
                                 E.CreateTrunc(M.Length, E.getInt32Ty())};
    if (Stored)
      Args.insert(Args.begin(), Stored);
    Call = E.CreateIntrinsic(Stored ? Intrinsic::vp_store : Intrinsic::vp_load,
                             {Ty, Address->getType()}, Args);
    Call->addParamAttr(Stored ? 1 : 0,
                       Attribute::getWithAlignment(E.getContext(), Alignment));
  } else if (Stored) {
    Call = E.CreateMaskedStore(Stored, Address, Alignment, M.Active);
  } else {
    Call = E.CreateMaskedLoad(Ty, Address, Alignment, M.Active,
                              E.target().idleLanes(Ty));
  }
  Tag(Call);
  if (Stored)
    return nullptr;
  // InstCombine merges a masked load into a select on the same mask, and so
  // moves it past any store between them. The freeze keeps them apart.
  return ByCount ? Call : E.CreateFreeze(Call);
}

bool storesRoundGaps(const Emitter &E, FixedVectorType *Ty,
                     const Mask &Active) {
  // Under a mask, the other way is a branch for each lane.
  return E.target().masksMemory(Ty) &&
         (!Active.isAll() || !E.target().storesSlowlyUnderMask(Ty));
}

bool expandMaskedAccesses(Function &F, const Target &Machine) {
  SmallVector<SmallVector<IntrinsicInst *, 4>> Batches;
  // The batches from here on have had no effect after them.
  size_t Open = 0;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && needsExpanding(*Call, Machine)) {
      auto *Host = find_if(drop_begin(Batches, Open), [&](const auto &Calls) {
        return !isStore(*Call) && Calls.size() < MaxBatch &&
               canJoin(*Calls.front(), *Call);
      });
      if (Host == Batches.end())
        Host = &Batches.emplace_back();
      Host->push_back(Call);
      hoist(addressOf(*Call), *Host->front(), *Host->front());
    }
    if (I.mayHaveSideEffects() || I.isTerminator())
      Open = Batches.size();
  }
  for (ArrayRef<IntrinsicInst *> Calls : Batches)
    Batch(Calls, Machine).expand();
  return !Batches.empty();
}

} // namespace lanewise::lower

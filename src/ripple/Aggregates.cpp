#include "ripple/Aggregates.h"

#include "ripple/Variance.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

constexpr unsigned MaxMembers = 16;
constexpr unsigned MaxVectorBits = 128;
constexpr unsigned MaxCopiedBytes = 128;

/// 0 for a type that is left whole.
unsigned membersOf(Type *Ty) {
  uint64_t Count = 0;
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty))
    Count = Vector->getScalarSizeInBits() >= 8 &&
                    Vector->getPrimitiveSizeInBits() <= MaxVectorBits
                ? Vector->getNumElements()
                : 0;
  else if (Ty->isAggregateType() && !Ty->isScalableTy())
    Count = Ty->isStructTy() ? Ty->getStructNumElements()
                             : Ty->getArrayNumElements();
  return Count <= MaxMembers ? Count : 0;
}

Type *memberType(Type *Ty, unsigned Index) {
  return GetElementPtrInst::getTypeAtIndex(Ty, Index);
}

class Splitter {
public:
  explicit Splitter(Function &F) : DL(F.getDataLayout()) {}
  bool split(Instruction &I);

private:
  Value *member(Value *Whole, unsigned Index);
  Value *derive(Instruction &Whole, unsigned Index);
  Value *memberOfBits(IRBuilderBase &B, BitCastInst &Cast, unsigned Index);
  std::pair<Value *, Align> addressOf(IRBuilderBase &B, Instruction &Access,
                                      unsigned Index);
  bool splitCopy(MemCpyInst &Copy);

  const DataLayout &DL;
  DenseMap<std::pair<Value *, unsigned>, Value *> Members;
};

std::pair<Value *, Align>
Splitter::addressOf(IRBuilderBase &B, Instruction &Access, unsigned Index) {
  uint64_t Offset = DL.getIndexedOffsetInType(
      getLoadStoreType(&Access), {B.getInt32(0), B.getInt32(Index)});
  return {
      B.CreatePtrAdd(getLoadStorePointerOperand(&Access), B.getInt64(Offset)),
      commonAlignment(getLoadStoreAlignment(&Access), Offset)};
}

Value *Splitter::memberOfBits(IRBuilderBase &B, BitCastInst &Cast,
                              unsigned Index) {
  Type *Ty = Cast.getType()->getScalarType();
  Value *From = Cast.getOperand(0);
  if (membersOf(From->getType()) == membersOf(Cast.getType()))
    return B.CreateBitCast(member(From, Index), Ty);
  if (From->getType()->isVectorTy())
    return nullptr;
  unsigned Bits = Ty->getScalarSizeInBits();
  From = B.CreateBitCast(From,
                         B.getIntNTy(From->getType()->getScalarSizeInBits()));
  return B.CreateBitCast(
      B.CreateTrunc(B.CreateLShr(From, uint64_t{Index} * Bits),
                    B.getIntNTy(Bits)),
      Ty);
}

/// A member of \p Whole, from the members of its operands; null if unknown.
Value *Splitter::derive(Instruction &Whole, unsigned Index) {
  IRBuilder<> B(&Whole);
  Type *Ty = memberType(Whole.getType(), Index);
  auto Of = [&](unsigned Operand) {
    return member(Whole.getOperand(Operand), Index);
  };

  if (auto *Insert = dyn_cast<InsertValueInst>(&Whole)) {
    ArrayRef<unsigned> Path = Insert->getIndices();
    if (Path.front() != Index)
      return Of(0);
    return Path.size() == 1 ? Whole.getOperand(1)
                            : B.CreateInsertValue(Of(0), Whole.getOperand(1),
                                                  Path.drop_front());
  }
  if (isa<InsertElementInst>(Whole))
    if (auto *At = dyn_cast<ConstantInt>(Whole.getOperand(2)))
      return At->equalsInt(Index) ? Whole.getOperand(1) : Of(0);
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&Whole)) {
    int Count = static_cast<int>(membersOf(Whole.getOperand(0)->getType()));
    int From = Shuffle->getMaskValue(Index);
    if (From < 0)
      return PoisonValue::get(Ty);
    return Count == 0 ? nullptr
                      : member(Whole.getOperand(From / Count), From % Count);
  }
  if (auto *Phi = dyn_cast<PHINode>(&Whole)) {
    // An invoke's result has no place for its members on the edge to a phi.
    if (any_of(Phi->incoming_values(), IsaPred<InvokeInst>))
      return nullptr;
    PHINode *Merged = B.CreatePHI(Ty, Phi->getNumIncomingValues());
    Members[{Phi, Index}] = Merged;
    for (auto [Operand, From] : enumerate(Phi->blocks()))
      Merged->addIncoming(Of(Operand), From);
    return Merged;
  }
  if (isa<SelectInst>(Whole) && !Whole.getOperand(0)->getType()->isVectorTy()) {
    Value *Then = Of(1);
    return B.CreateSelect(Whole.getOperand(0), Then, Of(2));
  }
  if (auto *Load = dyn_cast<LoadInst>(&Whole); Load && Load->isSimple()) {
    auto [Address, Alignment] = addressOf(B, Whole, Index);
    return B.CreateAlignedLoad(Ty, Address, Alignment);
  }
  if (auto *Cast = dyn_cast<BitCastInst>(&Whole))
    return memberOfBits(B, *Cast, Index);
  return nullptr;
}

Value *Splitter::member(Value *Whole, unsigned Index) {
  if (auto *Known = dyn_cast<Constant>(Whole))
    if (Constant *Part = Known->getAggregateElement(Index))
      return Part;
  if (Value *Known = Members.lookup({Whole, Index}))
    return Known;
  auto *Def = dyn_cast<Instruction>(Whole);
  Value *Result = Def ? derive(*Def, Index) : nullptr;
  if (!Result) {
    IRBuilder<> B(Whole->getContext());
    if (Def)
      B.SetInsertPoint(Def->getInsertionPointAfterDef().value());
    else
      B.SetInsertPointPastAllocas(cast<Argument>(Whole)->getParent());
    Result = Whole->getType()->isVectorTy()
                 ? B.CreateExtractElement(Whole, Index)
                 : B.CreateExtractValue(Whole, Index);
  }
  Members[{Whole, Index}] = Result;
  return Result;
}

bool Splitter::splitCopy(MemCpyInst &Copy) {
  auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
  if (!Length || Length->getZExtValue() > MaxCopiedBytes || Copy.isVolatile())
    return false;
  IRBuilder<> B(&Copy);
  Align Alignment = std::min(Copy.getDestAlign().valueOrOne(),
                             Copy.getSourceAlign().valueOrOne());
  for (uint64_t Done = 0; Done < Length->getZExtValue();) {
    uint64_t Size =
        bit_floor(std::min<uint64_t>(8, Length->getZExtValue() - Done));
    Align Known = commonAlignment(Alignment, Done);
    Value *Piece = B.CreateAlignedLoad(
        B.getIntNTy(8 * Size),
        B.CreatePtrAdd(Copy.getRawSource(), B.getInt64(Done)), Known);
    B.CreateAlignedStore(
        Piece, B.CreatePtrAdd(Copy.getRawDest(), B.getInt64(Done)), Known);
    Done += Size;
  }
  Copy.eraseFromParent();
  return true;
}

bool Splitter::split(Instruction &I) {
  if (auto *Copy = dyn_cast<MemCpyInst>(&I))
    return splitCopy(*Copy);
  auto *Whole = dyn_cast<Instruction>(I.getOperand(0));
  unsigned Count = membersOf(I.getOperand(0)->getType());
  if (Count == 0 || isa_and_nonnull<InvokeInst>(Whole) ||
      isa<ConstantExpr>(I.getOperand(0)))
    return false;
  IRBuilder<> B(&I);
  if (auto *Store = dyn_cast<StoreInst>(&I); Store && Store->isSimple()) {
    for (unsigned Index : seq(Count)) {
      auto [Address, Alignment] = addressOf(B, I, Index);
      B.CreateAlignedStore(member(I.getOperand(0), Index), Address, Alignment);
    }
    I.eraseFromParent();
    return true;
  }
  if (!Whole)
    return false;

  Value *Result = nullptr;
  if (auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    Result = derive(*Whole, Extract->getIndices().front());
    if (Result && Extract->getNumIndices() > 1)
      Result = B.CreateExtractValue(Result, Extract->getIndices().drop_front());
  } else if (isa<ExtractElementInst>(I)) {
    if (auto *At = dyn_cast<ConstantInt>(I.getOperand(1));
        At && At->getValue().ult(Count))
      Result = derive(*Whole, At->getZExtValue());
  } else if (isa<BitCastInst>(I) && !I.getType()->isVectorTy()) {
    unsigned Bits = Whole->getType()->getScalarSizeInBits();
    Type *Wide = B.getIntNTy(Bits * Count);
    Result = ConstantInt::get(Wide, 0);
    for (unsigned Index : seq(Count)) {
      Value *Part = B.CreateBitCast(member(Whole, Index), B.getIntNTy(Bits));
      Result = B.CreateOr(
          B.CreateShl(B.CreateZExt(Part, Wide), uint64_t{Index} * Bits),
          Result);
    }
    Result = B.CreateBitCast(Result, I.getType());
  }
  if (Result)
    I.replaceAllUsesWith(Result);
  return Result;
}

} // namespace

bool splitAggregates(Function &F) {
  Variance Varying(F);
  SmallVector<Instruction *> Readers;
  for (Instruction &I : instructions(F))
    if (isa<MemCpyInst, StoreInst, ExtractValueInst, ExtractElementInst,
            BitCastInst>(I) &&
        Varying.hasVaryingOperand(I))
      Readers.push_back(&I);
  Splitter Parts(F);
  bool Changed = false;
  for (Instruction *Reader : Readers)
    Changed |= Parts.split(*Reader);
  return Changed;
}

} // namespace lanewise::ripple

#include "ripple/prepare/Aggregates.h"

#include "block/ir/Access.h"
#include "ripple/shapes/Variance.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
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

/// The size of the array element that \p Address points into, or 0.
uint64_t recordSizeAt(const Value *Address, const DataLayout &DL) {
  uint64_t Size = 0;
  while (const auto *Step = dyn_cast<GEPOperator>(Address)) {
    for (auto At = gep_type_begin(Step); At != gep_type_end(Step); ++At)
      if (!isa<Constant>(At.getOperand()))
        Size = At.getSequentialElementStride(DL).getKnownMinValue();
    if (Size != 0)
      break;
    Address = Step->getPointerOperand();
  }
  return Size;
}

/// The bytes in each piece of an integer access. A register holds only lanes
/// whose size is a power of two, and an access is strided only if its size
/// divides that of its record, as the first 8 bytes of three `int`s do not.
uint64_t pieceSizeOf(const Instruction &Access, uint64_t Size) {
  const Value *Address = getLoadStorePointerOperand(&Access);
  // A member of a packed struct costs more to put together than to gather.
  const auto *Step = dyn_cast<GEPOperator>(Address);
  bool IsMember =
      Step && Step->getResultElementType() == getLoadStoreType(&Access);
  uint64_t Record =
      IsMember ? 0 : recordSizeAt(Address, Access.getDataLayout());
  uint64_t Field = MinAlign(Size, Record);
  return Record >= Size && Record <= block::MaxFields * Field
             ? Field
             : MinAlign(Size, 0);
}

/// Makes a load or store of an integer one for each piece, if it has several.
bool splitInteger(Instruction &Access) {
  auto *Ty = dyn_cast<IntegerType>(getLoadStoreType(&Access));
  if (!Ty || Ty->getBitWidth() % 8 != 0 || Ty->getBitWidth() > 64 ||
      Access.isVolatile() || Access.isAtomic())
    return false;
  uint64_t Size = Ty->getBitWidth() / 8;
  uint64_t Piece = pieceSizeOf(Access, Size);
  if (Piece == Size)
    return false;

  IRBuilder<> B(&Access);
  Type *PieceTy = B.getIntNTy(8 * Piece);
  Value *Loaded = ConstantInt::get(Ty, 0);
  for (uint64_t At = 0; At < Size; At += Piece) {
    Value *Address =
        B.CreatePtrAdd(getLoadStorePointerOperand(&Access), B.getInt64(At));
    Align Known = commonAlignment(getLoadStoreAlignment(&Access), At);
    if (isa<StoreInst>(Access)) {
      Value *Bits = B.CreateLShr(Access.getOperand(0), 8 * At);
      B.CreateAlignedStore(B.CreateTrunc(Bits, PieceTy), Address, Known);
    } else {
      Value *Bits = B.CreateAlignedLoad(PieceTy, Address, Known);
      Loaded = B.CreateOr(B.CreateShl(B.CreateZExt(Bits, Ty), 8 * At), Loaded);
    }
  }
  if (isa<LoadInst>(Access))
    Access.replaceAllUsesWith(Loaded);
  Access.eraseFromParent();
  return true;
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
  // With no store between them, the loads are grouped as fields of one record.
  SmallVector<std::pair<uint64_t, LoadInst *>> Pieces;
  for (uint64_t Done = 0; Done < Length->getZExtValue();) {
    uint64_t Size =
        bit_floor(std::min<uint64_t>(8, Length->getZExtValue() - Done));
    Value *From = B.CreatePtrAdd(Copy.getRawSource(), B.getInt64(Done));
    Pieces.emplace_back(Done,
                        B.CreateAlignedLoad(B.getIntNTy(8 * Size), From,
                                            commonAlignment(Alignment, Done)));
    Done += Size;
  }
  for (auto [At, Piece] : Pieces)
    B.CreateAlignedStore(Piece,
                         B.CreatePtrAdd(Copy.getRawDest(), B.getInt64(At)),
                         Piece->getAlign());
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
  if (Changed)
    return true;
  // Last, when nothing above holds on to the values that this replaces.
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (const Value *Address = getLoadStorePointerOperand(&I);
        Address && Varying.varies(Address))
      Changed |= splitInteger(I);
  return Changed;
}

} // namespace lanewise::ripple

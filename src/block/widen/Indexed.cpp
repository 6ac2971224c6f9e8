#include "block/widen/Indexed.h"

#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/Support/KnownBits.h"

#include <numeric>

using namespace llvm;

namespace lanewise::block {

/// The most that an instruction multiplies an index by.
constexpr int64_t MaxScale = 8;

void IndexedAddress::add(Builder &B, ValueTable &Values, Value *Index,
                         Extension How, int64_t Scale) {
  const Block &Lanes = Values[Index].Value;
  bool Signed = How != Extension::Zero;
  if (Lanes.isScalar()) {
    Value *Bytes =
        B.CreateMul(B.CreateIntCast(Lanes.scalar(), B.getInt64Ty(), Signed),
                    B.getInt64(Scale));
    if (auto *Known = dyn_cast<ConstantInt>(Bytes))
      Displacement += Known->getZExtValue();
    else
      Offset = Offset ? B.CreateAdd(Offset, Bytes) : Bytes;
    return;
  }

  Value *Source = Values[Index].IsInput ? nullptr : Index;
  if (isa_and_present<ZExtInst>(Source) ||
      (isa_and_present<SExtInst>(Source) && Signed)) {
    add(B, Values, cast<CastInst>(Index)->getOperand(0),
        isa<ZExtInst>(Index) ? Extension::Zero : Extension::Sign, Scale);
    return;
  }
  auto *Sum = dyn_cast_if_present<BinaryOperator>(Source);
  if (Sum &&
      is_contained({Instruction::Add, Instruction::Sub}, Sum->getOpcode()) &&
      (How == Extension::None ||
       (Signed ? Sum->hasNoSignedWrap() : Sum->hasNoUnsignedWrap()))) {
    bool Adds = Sum->getOpcode() == Instruction::Add;
    if (Values[Sum->getOperand(1)].Value.isScalar() ||
        (Adds && Values[Sum->getOperand(0)].Value.isScalar())) {
      add(B, Values, Sum->getOperand(0), How, Scale);
      add(B, Values, Sum->getOperand(1), How, Adds ? Scale : -Scale);
      return;
    }
  }
  Terms.push_back(
      {.Original = Index, .Index = Lanes, .Signed = Signed, .Scale = Scale});
}

std::optional<IndexedAddress> IndexedAddress::of(Builder &B, ValueTable &Values,
                                                 Value *Pointer) {
  const DataLayout &DL = B.dataLayout();
  unsigned AddressBits = DL.getIndexTypeSizeInBits(Pointer->getType());
  if (AddressBits != DL.getPointerSizeInBits())
    return std::nullopt;
  IndexedAddress Result;
  while (isa<GEPOperator>(Pointer) && !Values[Pointer].IsInput) {
    auto *Address = cast<GEPOperator>(Pointer);
    for (auto Step = gep_type_begin(Address); Step != gep_type_end(Address);
         ++Step) {
      Value *Index = Step.getOperand();
      if (StructType *Record = Step.getStructTypeOrNull()) {
        Result.Displacement += DL.getStructLayout(Record)->getElementOffset(
            cast<ConstantInt>(Index)->getZExtValue());
        continue;
      }
      TypeSize Size = Step.getSequentialElementStride(DL);
      unsigned Bits = Index->getType()->getIntegerBitWidth();
      if (Size.isScalable() || Bits > 64)
        return std::nullopt;
      if (!Size.isZero())
        Result.add(B, Values, Index,
                   Bits >= AddressBits ? Extension::None : Extension::Sign,
                   Size);
    }
    Pointer = Address->getPointerOperand();
  }
  const Block &Root = Values[Pointer].Value;
  if (!Root.isScalar() || Result.Terms.empty())
    return std::nullopt;
  Result.Root = Root.scalar();
  return Result;
}

/// Of the whole object, within which every active lane must be.
std::optional<uint64_t> IndexedAddress::objectSize(const DataLayout &DL) const {
  uint64_t Size = 0;
  if (!isa<GlobalVariable, AllocaInst>(Root) ||
      !getObjectSize(Root, Size, DL, nullptr))
    return std::nullopt;
  return Size;
}

/// How much may be read from the root, if that takes in every active lane.
std::optional<uint64_t>
IndexedAddress::readableSize(const LoadInst &Load) const {
  const DataLayout &DL = Load.getDataLayout();
  if (std::optional<uint64_t> Size = objectSize(DL))
    return Size;
  // A reference to an array may be to part of an object.
  bool MayBeNull = false;
  bool MayBeFreed = false;
  uint64_t Size =
      Root->getPointerDereferenceableBytes(DL, MayBeNull, MayBeFreed);
  if (!isa<Argument>(Root) || MayBeNull || MayBeFreed || Offset ||
      Terms.size() != 1 || Displacement >= Size)
    return std::nullopt;
  KnownBits Index = computeKnownBits(Terms[0].Original, DL);
  if (Terms[0].Signed && !Index.isNonNegative())
    return std::nullopt;
  uint64_t End = SaturatingMultiplyAdd<uint64_t>(
      Index.getMaxValue().getZExtValue(), Terms[0].Scale,
      Displacement + DL.getTypeStoreSize(Load.getType()));
  return End <= Size ? std::optional(End) : std::nullopt;
}

/// In units of \p Unit bytes, which divides every scale.
Block IndexedAddress::sumOfTerms(Builder &B, Type *Ty, int64_t Unit) const {
  std::optional<Block> Sum;
  for (const Term &Next : Terms) {
    Block Index = B.map(Next.Index, Ty, [&](ArrayRef<Value *> In) {
      Type *Register = In[0]->getType()->getWithNewType(Ty);
      Value *Cast = B.CreateIntCast(In[0], Register, Next.Signed);
      APInt Factor =
          APInt(64, Next.Scale / Unit).trunc(Ty->getIntegerBitWidth());
      return Factor.isOne()
                 ? Cast
                 : B.CreateMul(Cast, ConstantInt::get(Register, Factor));
    });
    Sum = Sum ? B.binary(Instruction::Add, *Sum, Index) : Index;
  }
  return *Sum;
}

/// How many elements from the root \p Load chooses among, if they are few and
/// may all be read. Otherwise 0.
unsigned IndexedAddress::entriesOfTable(const LoadInst &Load) const {
  Type *Element = Load.getType();
  std::optional<uint64_t> Readable = readableSize(Load);
  if (!Readable || !(Element->isIntegerTy() || Element->isFloatingPointTy()) ||
      !is_contained({8U, 16U, 32U, 64U}, Element->getScalarSizeInBits()))
    return 0;
  // Every lane must be at a whole element, and no sanitizer may mind the rest.
  const DataLayout &DL = Load.getDataLayout();
  auto Size = static_cast<int64_t>(DL.getTypeStoreSize(Element));
  auto *Global = dyn_cast<GlobalVariable>(Root);
  if (*Readable / Size > MaxTableEntries || Load.getAlign() < Size ||
      Root->getPointerAlignment(DL) < Size ||
      any_of(Terms, [&](const Term &T) { return T.Scale % Size != 0; }) ||
      (mustSuppressSpeculation(Load) && !(Global && Global->isConstant())))
    return 0;
  return *Readable / Size;
}

Indexed IndexedAddress::emit(Builder &B, const Instruction &Access,
                             const Shape &Whole) const {
  int64_t Unit = MaxScale;
  for (const Term &Next : Terms)
    Unit = std::gcd(Unit, Next.Scale);
  Value *Base = Offset ? B.CreatePtrAdd(Root, Offset) : Root;
  if (Displacement != 0)
    Base = B.CreatePtrAdd(Base, B.getInt64(Displacement));

  // From a base within an object, no active lane is further than its size.
  std::optional<uint64_t> Size = objectSize(B.dataLayout());
  bool IsSmall = Size && isInt<31>(*Size) && !Offset && Displacement <= *Size;
  Block Index = sumOfTerms(
      B,
      IsSmall ? B.getInt32Ty() : B.dataLayout().getIndexType(Root->getType()),
      Unit);
  Indexed Result{.Base = Base,
                 .Index = B.broadcast(Index, Whole).value(),
                 .Scale = static_cast<unsigned>(Unit)};

  const auto *Load = dyn_cast<LoadInst>(&Access);
  Result.Entries = Load ? entriesOfTable(*Load) : 0;
  if (Result.Entries != 0) {
    Value *Start = B.getInt64(Displacement);
    if (Offset)
      Start = B.CreateAdd(Start, Offset);
    Start = B.CreateTrunc(Start, B.dataLayout().getIndexType(Root->getType()));
    Result.Table = Root;
    Result.FirstEntry = B.CreateTrunc(
        B.CreateAShr(Start, Log2_32(elementBits(Load) / 8)), B.getInt32Ty());
  }
  return Result;
}

} // namespace lanewise::block

#include "simd/Indexed.h"

#include "simd/Table.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/Support/KnownBits.h"

#include <numeric>

using namespace llvm;

namespace lanewise::simd {

/// The most that an instruction multiplies an index by.
constexpr int64_t MaxScale = 8;

void IndexedAddress::add(Emitter &E, ValueTable &Values, Value *Index,
                         Extension How, int64_t Scale) {
  const Block &Lanes = Values[Index].Value;
  bool Signed = How != Extension::Zero;
  if (Lanes.isScalar()) {
    Value *Bytes =
        E.CreateMul(E.CreateIntCast(Lanes.scalar(), E.getInt64Ty(), Signed),
                    E.getInt64(Scale));
    if (auto *Known = dyn_cast<ConstantInt>(Bytes))
      Displacement += Known->getZExtValue();
    else
      Offset = Offset ? E.CreateAdd(Offset, Bytes) : Bytes;
    return;
  }

  Value *Source = Values[Index].IsInput ? nullptr : Index;
  if (isa_and_present<ZExtInst>(Source) ||
      (isa_and_present<SExtInst>(Source) && Signed)) {
    add(E, Values, cast<CastInst>(Index)->getOperand(0),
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
      add(E, Values, Sum->getOperand(0), How, Scale);
      add(E, Values, Sum->getOperand(1), How, Adds ? Scale : -Scale);
      return;
    }
  }
  Terms.push_back(
      {.Original = Index, .Index = Lanes, .Signed = Signed, .Scale = Scale});
}

std::optional<IndexedAddress> IndexedAddress::of(Emitter &E, ValueTable &Values,
                                                 Value *Pointer) {
  const DataLayout &DL = E.dataLayout();
  if (DL.getIndexTypeSizeInBits(Pointer->getType()) != 64)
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
        Result.add(E, Values, Index,
                   Bits == 64 ? Extension::None : Extension::Sign, Size);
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
Block IndexedAddress::sumOfTerms(Emitter &E, Type *Ty, int64_t Unit) const {
  std::optional<Block> Sum;
  for (const Term &Next : Terms) {
    Block Index = E.map(Next.Index, Ty, [&](ArrayRef<Value *> In) {
      Type *Register = In[0]->getType()->getWithNewType(Ty);
      Value *Cast = E.CreateIntCast(In[0], Register, Next.Signed);
      APInt Factor =
          APInt(64, Next.Scale / Unit).trunc(Ty->getIntegerBitWidth());
      return Factor.isOne()
                 ? Cast
                 : E.CreateMul(Cast, ConstantInt::get(Register, Factor));
    });
    Sum = Sum ? E.binary(Instruction::Add, *Sum, Index) : Index;
  }
  return *Sum;
}

Block IndexedAddress::toBlock(Emitter &E) const {
  int64_t Unit = MaxScale;
  for (const Term &Next : Terms)
    Unit = std::gcd(Unit, Next.Scale);
  Value *Base = Offset ? E.CreatePtrAdd(Root, Offset) : Root;
  if (Displacement != 0)
    Base = E.CreatePtrAdd(Base, E.getInt64(Displacement));

  // From a base within an object, no active lane is further than its size.
  std::optional<uint64_t> Size = objectSize(E.dataLayout());
  bool IsSmall = Size && isInt<31>(*Size) && !Offset && Displacement <= *Size;
  Block Index = sumOfTerms(E, E.getIntNTy(IsSmall ? 32 : 64), Unit);
  return E.map(Index, Root->getType(), [&](ArrayRef<Value *> In) {
    return E.CreateGEP(E.getIntNTy(8 * Unit), Base, In[0]);
  });
}

std::optional<Block> IndexedAddress::lookUp(Emitter &E, const LoadInst &Load,
                                            const Shape &Whole) const {
  Type *Element = Load.getType();
  std::optional<uint64_t> Readable = readableSize(Load);
  if (!Readable || !isTableElement(Element))
    return std::nullopt;
  // Every lane must be at a whole element, and no sanitizer may mind the rest.
  const DataLayout &DL = E.dataLayout();
  auto Size = static_cast<int64_t>(DL.getTypeStoreSize(Element));
  auto *Global = dyn_cast<GlobalVariable>(Root);
  if (Load.getAlign() < Size || Root->getPointerAlignment(DL) < Size ||
      any_of(Terms, [&](const Term &T) { return T.Scale % Size != 0; }) ||
      (mustSuppressSpeculation(Load) && !(Global && Global->isConstant())))
    return std::nullopt;

  Value *Start = E.getInt64(Displacement);
  if (Offset)
    Start = E.CreateAdd(Start, Offset);
  Start = E.CreateTrunc(E.CreateAShr(Start, Log2_64(Size)), E.getInt32Ty());
  Block Index =
      E.binary(Instruction::Add, sumOfTerms(E, E.getInt32Ty(), Size), Start);
  return simd::lookUp(
      E, {.Start = Root, .Element = Element, .Entries = *Readable / Size},
      E.broadcast(Index, Whole));
}

} // namespace lanewise::simd

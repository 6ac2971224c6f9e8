#include "lower/lanes/Compress.h"

#include "lower/memory/Memory.h"
#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

/// What a shuffle of bytes covers, and so the size of a row of its table.
constexpr unsigned RowBytes = 16;
constexpr unsigned MaxTableLanes = 8;
/// The index for which such a shuffle gives zero.
constexpr uint8_t NoByte = 0x80;

enum class Method {
  /// The target's instruction, on lanes of at least 32 bits if need be.
  Instruction,
  Table,
  /// A store for each lane, which the next overwrites if it was not chosen.
  ByLane,
};

/// For each mask of \p Lanes elements of \p Size bytes, the bytes to pick.
GlobalVariable *shuffleTable(Module &M, unsigned Lanes, unsigned Size) {
  SmallVector<uint8_t> Rows;
  for (unsigned Chosen : seq(1U << Lanes)) {
    for (unsigned Byte : seq(Lanes * Size))
      if (Chosen >> (Byte / Size) & 1)
        Rows.push_back(Byte);
    Rows.resize((Chosen + 1) * RowBytes, NoByte);
  }
  return byteTable(M, formatv("lanewise.compress.{0}x{1}", Lanes, Size).str(),
                   Rows);
}

/// \p Bits has a bit for each lane of \p Source.
Value *compressByTable(Emitter &E, Value *Source, Value *Bits) {
  unsigned Lanes = widthOf(Source);
  unsigned Size = elementBits(Source) / 8;
  auto *Row = FixedVectorType::get(E.getInt8Ty(), RowBytes);
  Value *Table =
      shuffleTable(*E.GetInsertBlock()->getParent()->getParent(), Lanes, Size);
  // One lane that is poison would spoil all that the shuffle gives.
  Value *Data =
      E.CreateFreeze(sliceOf(E, asIntegers(E, Source, 8), 0, RowBytes));
  Value *Picked = E.target().shuffleBytes(
      E, Data, E.CreateLoad(Row, E.CreateInBoundsGEP(Row, Table, Bits)));
  return E.CreateBitCast(sliceOf(E, Picked, 0, Lanes * Size),
                         Source->getType());
}

Value *compressByLane(Emitter &E, Value *Source, Value *Chosen) {
  Type *Ty = Source->getType();
  Value *Kept = E.CreateSelect(Chosen, Source, Constant::getNullValue(Ty));
  Value *Buffer = E.createSlot(Ty);
  E.CreateStore(Constant::getNullValue(Ty), Buffer);
  Value *Next = Buffer;
  for (unsigned Lane : seq(widthOf(Source))) {
    E.CreateStore(E.CreateExtractElement(Kept, Lane), Next);
    Next = E.CreateGEP(
        Ty->getScalarType(), Next,
        E.CreateZExt(E.CreateExtractElement(Chosen, Lane), E.getInt64Ty()));
  }
  return E.CreateLoad(Ty, Buffer);
}

/// How to compress integers of type \p Element, and how many at a time.
std::pair<Method, unsigned> chooseMethod(const Emitter &E, Type *Element) {
  const Target &Machine = E.target();
  unsigned Bits = Element->getIntegerBitWidth();
  if (unsigned Lanes = Machine.compressedLanes(Bits))
    return {Method::Instruction, Lanes};
  if (Machine.shufflesBytes())
    return {Method::Table, std::min(MaxTableLanes, 8 * RowBytes / Bits)};
  return {Method::ByLane, Machine.lanesOf(Element)};
}

/// May write up to a piece past the block, unless the pieces fill it exactly.
void storePieces(Emitter &E, Value *Start, Align Alignment,
                 const Compressed &Packed) {
  unsigned Step = widthOf(Packed.Pieces.front().Lanes);
  Shape Rest(Packed.Whole.size() - Step);
  Access Where =
      denseAccess(E, E.CreateConstGEP1_32(Packed.Element, Start, Step), Rest,
                  Packed.Element);
  Where.Alignment = Alignment = std::min(Alignment, Where.Alignment);
  store(E, Where, E.broadcast(Constant::getNullValue(Packed.Element), Rest));
  for (auto [Lanes, Count] : Packed.Pieces) {
    E.CreateAlignedStore(Lanes, Start, Alignment);
    Start = E.CreateGEP(Packed.Element, Start, Count);
  }
}

} // namespace

Compressed compress(Emitter &E, const Grid &Value, const Grid &Chosen) {
  Compressed Result{
      .Whole = Value.shape(), .Element = Value.Element, .Pieces = {}};
  Type *Element = E.getIntNTy(Value.Element->getScalarSizeInBits());
  auto [How, Most] = chooseMethod(E, Element);
  Shape Flat(Result.Whole.size());
  auto InRegisters = [&](const Grid &Lanes) {
    return E.spread(E.reshape(Lanes, Flat),
                    Layout(Flat, std::max(Most, E.target().lanesOf(Element))));
  };
  Grid Sources = InRegisters(Value);
  // A mask that is poison would be an address that is.
  Grid Masks = E.fillPadding(InRegisters(E.freeze(Chosen)), E.getFalse());
  unsigned Width = Sources.Lanes.width();
  unsigned Step = std::min(Width, Most);
  for (auto [Source, Enabled] : zip(Sources.Registers, Masks.Registers))
    for (unsigned First = 0; First < Width; First += Step) {
      llvm::Value *Part = sliceOf(
          E, asIntegers(E, Source, Element->getIntegerBitWidth()), First, Step);
      llvm::Value *Own = sliceOf(E, Enabled, First, Step);
      llvm::Value *Bits =
          E.target().extractsMaskBits()
              ? E.CreateTrunc(
                    E.CreateLShr(E.CreateBitCast(Enabled, E.getIntNTy(Width)),
                                 First),
                    E.getIntNTy(Step))
              : E.CreateBitCast(Own, E.getIntNTy(Step));
      llvm::Value *Count = nullptr;
      if (How == Method::Instruction)
        std::tie(Part, Count) = E.target().compress(E, Part, Own);
      else if (How == Method::Table)
        Part = compressByTable(E, Part, E.CreateZExt(Bits, E.getInt64Ty()));
      else
        Part = compressByLane(E, Part, Own);
      if (!Count)
        Count = E.CreateZExtOrTrunc(
            E.CreateUnaryIntrinsic(Intrinsic::ctpop, Bits), E.getInt64Ty());
      Result.Pieces.push_back({.Lanes = Part, .Count = Count});
    }
  return Result;
}

Grid toGrid(Emitter &E, const Compressed &Packed) {
  Value *First = Packed.Pieces.front().Lanes;
  unsigned Step = widthOf(First);
  if (Packed.Pieces.size() == 1) {
    Grid Only(Layout(Shape(Packed.Whole.size()), Step), Packed.Element);
    Only.Registers = {E.CreateBitCast(
        First, Emitter::registerType(Only.Lanes, Packed.Element))};
    return E.reshape(Only, Packed.Whole);
  }
  AllocaInst *Buffer =
      E.createSlot(ArrayType::get(Packed.Element, Packed.Whole.size() + Step));
  storePieces(E, Buffer, Buffer->getAlign(), Packed);
  return load(E, denseAccess(E, Buffer, Packed.Whole, Packed.Element));
}

/// By way of a buffer, from which it copies whole registers. Those that would
/// go too far are moved back, to overlap the one before.
void storeExactly(Emitter &E, Value *Start, Align Alignment,
                  const Compressed &Packed) {
  Type *Element = Packed.Element;
  unsigned Size = Packed.Whole.size();
  unsigned Width = std::min(E.target().lanesOf(Element), bit_floor(Size));
  AllocaInst *Buffer = E.createSlot(
      ArrayType::get(Element, Size + widthOf(Packed.Pieces.front().Lanes)));
  Alignment =
      commonAlignment(Alignment, E.dataLayout().getTypeStoreSize(Element));
  Value *Total = E.getInt64(0);
  for (auto [Lanes, Count] : Packed.Pieces) {
    E.CreateAlignedStore(Lanes, E.CreateGEP(Element, Buffer, Total), Align(1));
    Total = E.CreateNUWAdd(Total, Count);
  }
  auto Copy = [&](Value *From, const Mask &Active) {
    auto At = [&](Value *Base) {
      Access Where = denseAccess(E, E.CreateGEP(Element, Base, From),
                                 Shape(Width), Element);
      Where.Alignment = std::min(Where.Alignment, Alignment);
      return Where;
    };
    store(E, At(Start), load(E, At(Buffer)), Active);
    return Grid();
  };
  auto CopyMany = [&] {
    Value *Last = E.CreateSub(Total, E.getInt64(Width));
    for (unsigned First = 0; First < Size; First += Width)
      Copy(E.CreateBinaryIntrinsic(Intrinsic::umin, E.getInt64(First), Last),
           {});
    return Grid();
  };
  E.branch(E.CreateICmpUGE(Total, E.getInt64(Width)), CopyMany, [&] {
    return Copy(E.getInt64(0),
                {.Prefixes = {{.Dim = 0, .Extent = Width, .Count = Total}}});
  });
}

bool storeIfDense(Emitter &E, const Affine &Addresses, Align Alignment,
                  const Compressed &Packed) {
  size_t Count = Packed.Pieces.size();
  if (Count == 1 ||
      Count * widthOf(Packed.Pieces.front().Lanes) != Packed.Whole.size() ||
      Addresses.Guard || !Addresses.Rows.isScalar())
    return false;
  Value *Start = Addresses.Bases.front();
  if (denseAccess(E, Start, Packed.Whole, Packed.Element).Form->Strides !=
      Addresses.Strides)
    return false;
  storePieces(E, Start, Alignment, Packed);
  return true;
}

} // namespace lanewise::lower

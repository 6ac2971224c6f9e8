#include "simd/Compress.h"

#include "simd/Memory.h"
#include "simd/Vectors.h"
#include "simd/refine/WideSVE.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::simd {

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
  std::string Name = formatv("lanewise.compress.{0}x{1}", Lanes, Size);
  if (GlobalVariable *Known = M.getNamedGlobal(Name))
    return Known;
  SmallVector<uint8_t> Rows;
  for (unsigned Chosen : seq(1U << Lanes)) {
    for (unsigned Byte : seq(Lanes * Size))
      if (Chosen >> (Byte / Size) & 1)
        Rows.push_back(Byte);
    Rows.resize((Chosen + 1) * RowBytes, NoByte);
  }
  Constant *Data = ConstantDataArray::get(M.getContext(), Rows);
  auto *Table = new GlobalVariable(M, Data->getType(), /*isConstant=*/true,
                                   GlobalValue::PrivateLinkage, Data, Name);
  Table->setAlignment(Align(RowBytes));
  Table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return Table;
}

/// \p Bits has a bit for each lane of \p Source.
Value *compressByTable(Emitter &E, Value *Source, Value *Bits) {
  unsigned Lanes = widthOf(Source);
  unsigned Size = elementBits(Source) / 8;
  auto *Row = FixedVectorType::get(E.getInt8Ty(), RowBytes);
  Value *Table =
      shuffleTable(*E.GetInsertBlock()->getParent()->getParent(), Lanes, Size);
  Intrinsic::ID Shuffle = Intrinsic::aarch64_neon_tbl1;
  if (E.target().isX86())
    Shuffle = Intrinsic::x86_ssse3_pshuf_b_128;
  // One lane that is poison would spoil all that the shuffle gives.
  Value *Data =
      E.CreateFreeze(sliceOf(E, asIntegers(E, Source, 8), 0, RowBytes));
  Value *Picked = E.CreateIntrinsic(
      Row, Shuffle,
      {Data, E.CreateLoad(Row, E.CreateInBoundsGEP(Row, Table, Bits))});
  return E.CreateBitCast(sliceOf(E, Picked, 0, Lanes * Size),
                         Source->getType());
}

Value *compressByInstruction(Emitter &E, Value *Source, Value *Chosen) {
  auto *Ty = cast<FixedVectorType>(Source->getType());
  Type *Wide = E.target().compresses(Ty) || elementBits(Source) > 32
                   ? Ty
                   : Ty->getWithNewBitWidth(32);
  Source = E.CreateZExt(Source, Wide);
  if (!E.target().hasSVE())
    return E.CreateTrunc(
        compressRegister(
            E, Source, Chosen,
            Constant::getNullValue(Source->getType()->getScalarType())),
        Ty);
  Value *Scalable = toScalable(E, Source);
  Value *Packed = E.CreateIntrinsic(
      Scalable->getType(), Intrinsic::aarch64_sve_compact,
      {toPredicate(E, Chosen, Wide->getScalarType(), Ty->getNumElements()),
       Scalable});
  return E.CreateTrunc(fromScalable(E, Packed, Ty->getNumElements()), Ty);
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
  Type *Wide = Type::getIntNTy(E.getContext(), std::max(Bits, 32U));
  for (Type *Ty : {Element, Wide})
    if (Machine.compresses(FixedVectorType::get(Ty, Machine.lanesOf(Ty))))
      return {Method::Instruction, Machine.lanesOf(Ty)};
  unsigned InTable = std::min(MaxTableLanes, 8 * RowBytes / Bits);
  if (Machine.hasSVE() && Machine.hasNEON() && Machine.lanesOf(Wide) >= InTable)
    return {Method::Instruction, Machine.lanesOf(Wide)};
  if ((Machine.hasNEON() && E.dataLayout().isLittleEndian()) ||
      Machine.has("+ssse3"))
    return {Method::Table, InTable};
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

Value *compressRegister(Emitter &E, Value *Source, Value *Chosen,
                        Constant *Filler) {
  // The back end cannot compress a part of a register.
  unsigned Lanes = widthOf(Source);
  unsigned Width = std::max<unsigned>(
      Lanes, RowBytes / E.dataLayout().getTypeAllocSize(Filler->getType()));
  auto Padded = [&](Value *Part) {
    SmallVector<Value *> Parts(Width / Lanes,
                               Constant::getNullValue(Part->getType()));
    Parts.front() = Part;
    return join(E, Parts);
  };
  Source = Padded(Source);
  Value *Packed = E.CreateIntrinsic(
      Source->getType(), Intrinsic::experimental_vector_compress,
      {Source, Padded(Chosen), E.CreateVectorSplat(Width, Filler)});
  return sliceOf(E, Packed, 0, Lanes);
}

Compressed compress(Emitter &E, const Block &Value, const Block &Chosen) {
  Compressed Result{
      .Whole = Value.shape(), .Element = Value.Element, .Pieces = {}};
  Type *Element = E.getIntNTy(Value.Element->getScalarSizeInBits());
  auto [How, Most] = chooseMethod(E, Element);
  Shape Flat(Result.Whole.size());
  auto InRegisters = [&](const Block &Lanes) {
    return E.spread(E.reshape(Lanes, Flat),
                    Layout(Flat, std::max(Most, E.target().lanesOf(Element))));
  };
  Block Sources = InRegisters(Value);
  // A mask that is poison would be an address that is.
  Block Masks = E.fillPadding(InRegisters(E.freeze(Chosen)), E.getFalse());
  unsigned Width = Sources.Lanes.width();
  unsigned Step = std::min(Width, Most);
  for (auto [Source, Enabled] : zip(Sources.Registers, Masks.Registers))
    for (unsigned First = 0; First < Width; First += Step) {
      llvm::Value *Part = sliceOf(
          E, asIntegers(E, Source, Element->getIntegerBitWidth()), First, Step);
      llvm::Value *Own = sliceOf(E, Enabled, First, Step);
      // x86 gets the bits of a whole register as cheaply as some of them.
      llvm::Value *Bits =
          E.target().isX86()
              ? E.CreateTrunc(
                    E.CreateLShr(E.CreateBitCast(Enabled, E.getIntNTy(Width)),
                                 First),
                    E.getIntNTy(Step))
              : E.CreateBitCast(Own, E.getIntNTy(Step));
      llvm::Value *Count = E.CreateZExtOrTrunc(
          E.CreateUnaryIntrinsic(Intrinsic::ctpop, Bits), E.getInt64Ty());
      if (How == Method::Instruction && E.target().hasSVE())
        Count = countActive(
            E,
            toPredicate(E, Own, E.getIntNTy(std::max(32U, elementBits(Part))),
                        Step));
      Part = How == Method::Instruction ? compressByInstruction(E, Part, Own)
             : How == Method::Table
                 ? compressByTable(E, Part, E.CreateZExt(Bits, E.getInt64Ty()))
                 : compressByLane(E, Part, Own);
      Result.Pieces.push_back({.Lanes = Part, .Count = Count});
    }
  return Result;
}

Block toBlock(Emitter &E, const Compressed &Packed) {
  Value *First = Packed.Pieces.front().Lanes;
  unsigned Step = widthOf(First);
  if (Packed.Pieces.size() == 1) {
    Block Only(Layout(Shape(Packed.Whole.size()), Step), Packed.Element);
    Only.Registers = {E.CreateBitCast(
        First, Emitter::registerType(Only.Lanes, Packed.Element))};
    return E.reshape(Only, Packed.Whole);
  }
  AllocaInst *Buffer =
      E.createSlot(ArrayType::get(Packed.Element, Packed.Whole.size() + Step));
  storePieces(E, Buffer, Buffer->getAlign(), Packed);
  return load(E, denseAccess(E, Buffer, Packed.Whole, Packed.Element));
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

} // namespace lanewise::simd

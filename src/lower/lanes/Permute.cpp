#include "lower/lanes/Permute.h"

#include "lower/lanes/Compress.h"
#include "lower/lanes/Reduce.h"
#include "lower/memory/Memory.h"
#include "lower/memory/Table.h"
#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

/// The most source registers to permute each and blend; past it, gather.
constexpr unsigned MaxPermutedRegisters = 4;

/// \p Index modulo \p Count, never negative, in 32 bits.
Value *wrap(Emitter &E, Value *Index, unsigned Count) {
  Type *Ty = Index->getType();
  Constant *Modulus = ConstantInt::get(Ty, Count);
  Index = has_single_bit(Count)
              ? E.CreateAnd(Index, Count - 1)
              : E.CreateURem(E.CreateAdd(E.CreateSRem(Index, Modulus), Modulus),
                             Modulus);
  return E.CreateTrunc(Index, Ty->getWithNewBitWidth(32));
}

/// \p Value in one dimension, in the target's own registers.
Grid flatten(Emitter &E, const Grid &Value, Type *WidthOf) {
  Shape Flat(Value.shape().size());
  return E.spread(E.reshape(Value, Flat),
                  Layout(Flat, std::max(2U, E.target().lanesOf(WidthOf))));
}

/// Requires: the target can, and \p Lanes is less than the width.
Value *rotateRegister(Emitter &E, Value *Source, Value *Lanes) {
  unsigned LaneBits =
      E.dataLayout().getTypeSizeInBits(Source->getType()->getScalarType());
  Type *Integers = Source->getType()->getWithNewType(E.getIntNTy(LaneBits));
  // One lane that is poison would spoil its whole word.
  Value *Raw = E.CreateBitOrPointerCast(E.CreateFreeze(Source), Integers);
  Value *Bits = E.CreateMul(Lanes, E.getInt32(LaneBits));
  Value *Result = E.target().rotate(E, Raw, Bits);
  return E.CreateBitOrPointerCast(E.CreateBitCast(Result, Integers),
                                  Source->getType());
}

/// One register of a mask over a packed stream.
struct Choice {
  unsigned Index;
  Value *Enabled;
  /// An integer with a bit for each lane, and how many are set as an i64.
  Value *Bits, *Count;
  /// Where the chosen lanes before it have got to.
  Value *Address;
};

void walkChosen(Emitter &E, const Grid &Chosen, Value *Buffer, Type *Element,
                function_ref<void(const Choice &)> Visit) {
  constexpr unsigned WordBits = 64;
  unsigned Width = Chosen.Lanes.width();
  Grid Exact = E.fillPadding(Chosen, E.getFalse());
  // The back end makes a mess of the bits of a part of a mask.
  bool IsCut = E.target().extractsMaskBits() && !E.target().keepsMasksApart() &&
               Width < WordBits;
  unsigned Together = IsCut ? WordBits / Width : 1;
  Value *Word = nullptr;
  for (auto [Index, Register] : enumerate(Exact.Registers)) {
    if (Index % Together == 0) {
      Value *Some =
          join(E, ArrayRef(Exact.Registers).slice(Index).take_front(Together));
      Word = E.CreateBitCast(Some, E.getIntNTy(widthOf(Some)));
    }
    Value *Bits =
        Together == 1
            ? Word
            : E.CreateAnd(E.CreateLShr(E.CreateZExt(Word, E.getInt64Ty()),
                                       Index % Together * Width),
                          maskTrailingOnes<uint64_t>(Width));
    Value *Count = E.CreateZExtOrTrunc(
        E.CreateUnaryIntrinsic(Intrinsic::ctpop, Bits), E.getInt64Ty());
    Visit({.Index = static_cast<unsigned>(Index),
           .Enabled = Register,
           .Bits = Bits,
           .Count = Count,
           .Address = Buffer});
    Buffer = E.CreateGEP(Element, Buffer, Count);
  }
}

/// For each mask of \p Lanes, of \p Cells words each, the word that each word
/// takes.
GlobalVariable *dealingTable(Module &M, unsigned Lanes, unsigned Cells) {
  SmallVector<uint8_t> Rows;
  for (unsigned Chosen : seq(1U << Lanes))
    for (unsigned Word : seq(Lanes * Cells))
      Rows.push_back(
          popcount(Chosen & maskTrailingOnes<unsigned>(Word / Cells)) * Cells +
          Word % Cells);
  return byteTable(M, formatv("lanewise.expand.{0}x{1}", Lanes, Cells).str(),
                   Rows);
}

/// Gives the kth of the \p Chosen lanes lane k of \p Source, and the others any
/// of its lanes.
Value *dealOut(Emitter &E, Value *Source, const Choice &Chosen) {
  constexpr unsigned MaxTableLanes = 8, WordBits = 32;
  unsigned Lanes = widthOf(Source);
  if (!E.target().extractsMaskBits() || Lanes > MaxTableLanes ||
      elementBits(Source) < WordBits) {
    Type *Ty = VectorType::getInteger(cast<VectorType>(Source->getType()));
    Grid Ones(Layout(Shape(Lanes), Lanes), Ty->getScalarType());
    Ones.Registers = {E.CreateZExt(Chosen.Enabled, Ty)};
    Grid Reached =
        scan(E, Ones, block::AllDims, Combiner::named("add").value());
    return E.target().permute(
        E, Source,
        E.CreateSub(E.spread(Reached, Ones.Lanes).Registers.front(),
                    Ones.Registers.front()));
  }
  Value *Words = asIntegers(E, Source, WordBits);
  Type *Row = Words->getType()->getWithNewBitWidth(8);
  Value *Table = dealingTable(*E.function().getParent(), Lanes,
                              elementBits(Source) / WordBits);
  Value *Indices = E.CreateZExt(
      E.CreateAlignedLoad(
          Row,
          E.CreateInBoundsGEP(Row, Table,
                              E.CreateZExt(Chosen.Bits, E.getInt64Ty())),
          Align(1)),
      Words->getType());
  return E.CreateBitCast(E.target().permute(E, Words, Indices),
                         Source->getType());
}

} // namespace

bool permutesInRegisters(const Target &Machine, unsigned Count, Type *Element) {
  unsigned Bits = Element->getScalarSizeInBits();
  return permuterForTable(Machine, Count, Bits) ||
         (Machine.permuterFor(32) && Bits > 32 &&
          Count <= MaxPermutedRegisters * Machine.lanesOf(Element));
}

Grid permute(Emitter &E, const Grid &Value, const Grid &Indices) {
  const Shape &Whole = Value.shape();
  // The index of an inactive lane may be poison, and must stay in bounds.
  Grid Wrapped =
      E.map(Indices, E.getInt32Ty(), [&](ArrayRef<llvm::Value *> In) {
        return wrap(E, E.CreateFreeze(In[0]), Whole.size());
      });
  Grid Sources = flatten(E, Value, Value.Element);
  if (Sources.Registers.size() > 1 || Value.Element->getScalarSizeInBits() < 32)
    if (std::optional<Grid> Found = lookUp(E, Value, Wrapped))
      return *Found;
  if (Sources.Registers.size() > MaxPermutedRegisters) {
    AllocaInst *Table = spill(E, Value);
    Access Where = denseAccess(E, Table, Whole, Value.Element);
    Where.Form.reset();
    Where.Scattered = {.Base = Table,
                       .Index = Wrapped,
                       .Scale = static_cast<unsigned>(
                           E.dataLayout().getTypeAllocSize(Value.Element))};
    return load(E, Where);
  }

  Grid Result(Sources.Lanes, Value.Element);
  for (llvm::Value *Wanted : flatten(E, Wrapped, Value.Element).Registers) {
    llvm::Value *Register = nullptr;
    for (auto [Index, Source] : enumerate(Sources.Registers)) {
      llvm::Value *Moved = E.target().permute(
          E, Source, E.CreateAnd(Wanted, widthOf(Source) - 1));
      Constant *Start =
          ConstantInt::get(Wanted->getType(), Index * Sources.Lanes.width());
      Register = Register ? E.CreateSelect(E.CreateICmpUGE(Wanted, Start),
                                           Moved, Register)
                          : Moved;
    }
    Result.Registers.push_back(Register);
  }
  return E.reshape(Result, Whole);
}

Grid rotate(Emitter &E, const Grid &Value, llvm::Value *Amount) {
  const Shape &Whole = Value.shape();
  unsigned Count = Whole.size();
  llvm::Value *Start = wrap(E, Amount, Count);
  if (auto *Known = dyn_cast<ConstantInt>(Start))
    return E.rearrange(Value.Lanes, Value.Element, [&](const Coord &At) {
      return laneAt(
          Value,
          Whole.coordOf((Whole.flatIndex(At) + Known->getZExtValue()) % Count));
    });

  unsigned LaneBits = E.dataLayout().getTypeSizeInBits(Value.Element);
  if (E.target().rotationSteps(Count * LaneBits) != 0 && LaneBits >= 8 &&
      LaneBits <= 64 && E.dataLayout().isLittleEndian()) {
    Grid Flat = flatten(E, Value, Value.Element);
    Flat.Registers = {rotateRegister(E, Flat.Registers.front(), Start)};
    return E.reshape(Flat, Whole);
  }

  // Two copies in a row hold every rotation.
  AllocaInst *Twice = spill(E, Value, Count);
  auto From = [&](llvm::Value *Index) {
    return denseAccess(E, E.CreateGEP(Value.Element, Twice, Index), Whole,
                       Value.Element);
  };
  store(E, From(E.getInt32(Count)), Value);
  return load(E, From(Start));
}

Grid reinterpret(Emitter &E, const Grid &Value, const Shape &Whole,
                 Type *Element) {
  Grid Flat = E.fillPadding(flatten(E, Value, Value.Element),
                            Constant::getNullValue(Value.Element));
  unsigned Width = Flat.Lanes.width() * Value.Element->getScalarSizeInBits() /
                   Element->getScalarSizeInBits();
  Grid Result(Layout(Shape(Whole.size()), Width), Element);
  for (llvm::Value *Register : Flat.Registers)
    Result.Registers.push_back(E.CreateBitCast(
        Register, Emitter::registerType(Result.Lanes, Element)));
  return E.reshape(Result, Whole);
}

void storePacked(Emitter &E, llvm::Value *Start, Align Alignment,
                 const Grid &Value, const Grid &Chosen) {
  Type *Element = Value.Element;
  Grid Sources = flatten(E, Value, Element);
  auto *Ty = cast<FixedVectorType>(Sources.Registers.front()->getType());
  if (!E.target().compresses(Ty) && !Element->isPointerTy() &&
      block::packsDensely(E.dataLayout(), Element)) {
    storeExactly(E, Start, Alignment, compress(E, Value, Chosen));
    return;
  }
  Shape Register(Ty->getNumElements());
  auto Store = [&](const Choice &Own) {
    llvm::Value *Source = Sources.Registers[Own.Index];
    if (!E.target().compresses(Ty)) {
      E.CreateMaskedCompressStore(Source, Own.Address, Alignment, Own.Enabled);
      return;
    }
    // Compressing straight into memory is microcoded on some processors.
    Grid Packed(Layout(Register, Register.size()), Element);
    Packed.Registers = {
        compressRegister(E, Source, Own.Enabled, PoisonValue::get(Element))};
    Access Where = denseAccess(E, Own.Address, Register, Element);
    Where.Alignment = Alignment;
    store(E, Where, Packed,
          {.Prefixes = {
               {.Dim = 0, .Extent = Register.size(), .Count = Own.Count}}});
  };
  walkChosen(E, flatten(E, Chosen, Element), Start, Element, Store);
}

Grid loadPacked(Emitter &E, Value *Start, Align Alignment, Type *Element,
                const Grid &Chosen) {
  // A mask that is poison would be an address that is.
  Grid Flat = flatten(E, E.freeze(Chosen), Element);
  Grid Result(Flat.Lanes, Element);
  auto *Ty = cast<FixedVectorType>(Emitter::registerType(Flat.Lanes, Element));
  // The back end's own fallback has a branch for each lane.
  bool Permutes = !E.target().compresses(Ty) && E.target().masksMemory(Ty) &&
                  !Element->isPointerTy() &&
                  block::packsDensely(E.dataLayout(), Element);
  Constant *Zeros = Constant::getNullValue(Ty);
  walkChosen(E, Flat, Start, Element, [&](const Choice &Own) {
    if (!Permutes) {
      Result.Registers.push_back(E.CreateMaskedExpandLoad(
          Ty, Own.Address, Alignment, Own.Enabled, Zeros));
      return;
    }
    Value *First = E.CreateMaskedLoad(
        Ty, Own.Address, Alignment,
        lanesBefore(E, 0, Ty->getNumElements(), Own.Count).Active, Zeros);
    Result.Registers.push_back(
        E.CreateSelect(Own.Enabled, dealOut(E, First, Own), Zeros));
  });
  return E.reshape(Result, Chosen.shape());
}

Grid expand(Emitter &E, const Grid &Value, const Grid &Chosen) {
  AllocaInst *Buffer = spill(E, Value);
  return loadPacked(E, Buffer, Buffer->getAlign(), Value.Element, Chosen);
}

} // namespace lanewise::lower

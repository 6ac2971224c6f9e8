#include "simd/Permute.h"

#include "simd/Compress.h"
#include "simd/Memory.h"
#include "simd/Reduce.h"
#include "simd/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace lanewise::simd {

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
Block flatten(Emitter &E, const Block &Value, Type *WidthOf) {
  Shape Flat(Value.shape().size());
  return E.spread(E.reshape(Value, Flat),
                  Layout(Flat, std::max(2U, E.target().lanesOf(WidthOf))));
}

/// SVE looks up whole elements. These are integers, as wide as their indices.
Value *lookUpElements(Emitter &E, Value *Source, Value *Indices) {
  Value *Table = toScalable(E, Source);
  Value *Found = E.CreateIntrinsic(Table->getType(), Intrinsic::aarch64_sve_tbl,
                                   {Table, toScalable(E, Indices)});
  return fromScalable(E, Found, widthOf(Source));
}

/// Likewise for NEON, which looks up the sixteen bytes of a register.
Value *lookUpBytes(Emitter &E, Value *Source, Value *Indices) {
  auto *Ty = cast<FixedVectorType>(Source->getType());
  unsigned Bits = Ty->getScalarSizeInBits();
  // Byte b of an element's index i becomes i * size + b.
  APInt Scale = APInt::getSplat(Bits, APInt(8, Bits / 8));
  APInt Offsets = APInt(64, 0x0706050403020100).trunc(Bits);
  Indices = E.CreateAdd(E.CreateMul(Indices, ConstantInt::get(Ty, Scale)),
                        ConstantInt::get(Ty, Offsets));
  unsigned Width = Ty->getNumElements();
  auto *Bytes = FixedVectorType::get(E.getInt8Ty(), 16);
  auto ToBytes = [&](Value *V) {
    return E.CreateBitCast(
        E.CreateShuffleVector(
            V, createSequentialMask(0, Width, 128 / Bits - Width)),
        Bytes);
  };
  Value *Found = E.CreateIntrinsic(Bytes, Intrinsic::aarch64_neon_tbl1,
                                   {ToBytes(Source), ToBytes(Indices)});
  return E.CreateShuffleVector(
      E.CreateBitCast(Found,
                      FixedVectorType::get(Ty->getElementType(), 128 / Bits)),
      createSequentialMask(0, Width, 0));
}

/// Lane I of \p Words gets lane I + \p Count, round the register.
Value *rotateWords(Emitter &E, Value *Words, Value *Count) {
  Type *Ty = Words->getType();
  unsigned Width = widthOf(Words);
  Value *Indices = E.CreateAnd(
      E.CreateAdd(E.CreateStepVector(Ty),
                  E.CreateVectorSplat(
                      Width, E.CreateTrunc(Count, Ty->getScalarType()))),
      Width - 1);
  if (!E.target().isX86())
    return lookUpBytes(E, Words, Indices);
  using namespace Intrinsic;
  return E.CreateIntrinsic(Ty,
                           elementBits(Words) == 8 ? x86_ssse3_pshuf_b_128
                           : Width == 8            ? x86_avx2_permd
                                                   : x86_avx512_permvar_si_512,
                           {Words, Indices});
}

/// With no shuffle by a variable. x86's shifts give 0 for a count out of range,
/// so only the right two of these four contribute.
Value *rotateOnSSE2(Emitter &E, Value *Source, Value *Bits) {
  using namespace Intrinsic;
  Value *Halves = asIntegers(E, Source, 64);
  Value *Swapped = E.CreateVectorReverse(Halves);
  auto Shift = [&](ID Direction, Value *Words, Value *Count) {
    return E.CreateIntrinsic(Words->getType(), Direction, {Words, Count});
  };
  return E.CreateOr(
      {Shift(x86_sse2_psrli_q, Halves, Bits),
       Shift(x86_sse2_pslli_q, Swapped, E.CreateSub(E.getInt32(64), Bits)),
       Shift(x86_sse2_psrli_q, Swapped, E.CreateSub(Bits, E.getInt32(64))),
       Shift(x86_sse2_pslli_q, Halves, E.CreateSub(E.getInt32(128), Bits))});
}

/// Rotates a register of AVX2 or AVX-512 by whole words, and then shifts the
/// rest in from the next word.
Value *rotateOnAVX(Emitter &E, Value *Source, Value *Bits) {
  using namespace Intrinsic;
  Value *Words = asIntegers(E, Source, 32);
  Value *Whole = E.CreateLShr(Bits, 5);
  Value *Rotated = rotateWords(E, Words, Whole);
  if (elementBits(Source) >= 32)
    return Rotated;
  // LLVM's funnel shift has an addition, which Valgrind does not see through.
  bool IsWide = widthOf(Words) == 16;
  auto Shift = [&](ID Direction, Value *Some, Value *Count) {
    return E.CreateIntrinsic(Some->getType(), Direction,
                             {Some, E.CreateVectorSplat(widthOf(Some), Count)});
  };
  Value *Rest = E.CreateAnd(Bits, 31);
  return E.CreateOr(
      Shift(IsWide ? x86_avx512_psrlv_d_512 : x86_avx2_psrlv_d_256, Rotated,
            Rest),
      Shift(IsWide ? x86_avx512_psllv_d_512 : x86_avx2_psllv_d_256,
            rotateWords(E, Words, E.CreateAdd(Whole, E.getInt32(1))),
            E.CreateSub(E.getInt32(32), Rest)));
}

bool rotatesInRegister(const Target &Machine, unsigned Bits) {
  return Machine.isX86() ? Bits >= 128 && has_single_bit(Bits) &&
                               Bits <= Machine.byteRegisterBits()
                         : Bits == 128 && Machine.hasNEON();
}

/// Requires: rotatesInRegister, and \p Lanes is less than the width.
Value *rotateRegister(Emitter &E, Value *Source, Value *Lanes) {
  unsigned LaneBits =
      E.dataLayout().getTypeSizeInBits(Source->getType()->getScalarType());
  Type *Integers = Source->getType()->getWithNewType(E.getIntNTy(LaneBits));
  // One lane that is poison would spoil its whole word.
  Value *Raw = E.CreateBitOrPointerCast(E.CreateFreeze(Source), Integers);
  Value *Bits = E.CreateMul(Lanes, E.getInt32(LaneBits));
  Value *Result = nullptr;
  if (LaneBits * widthOf(Raw) > 128)
    Result = rotateOnAVX(E, Raw, Bits);
  else if (E.target().isX86() && !E.target().has("+ssse3"))
    Result = rotateOnSSE2(E, Raw, Bits);
  else
    Result = rotateWords(E, asIntegers(E, Raw, 8), E.CreateLShr(Bits, 3));
  return E.CreateBitOrPointerCast(E.CreateBitCast(Result, Integers),
                                  Source->getType());
}

/// Calls \p Visit with the index of each register of \p Chosen, the register,
/// the address in \p Buffer that the chosen lanes before it reach, and the
/// number of its own.
void walkChosen(Emitter &E, const Block &Chosen, Value *Buffer, Type *Element,
                function_ref<void(unsigned, Value *, Value *, Value *)> Visit) {
  Type *Bits = E.getIntNTy(Chosen.Lanes.width());
  Block Exact = E.fillPadding(Chosen, E.getFalse());
  for (auto [Index, Register] : enumerate(Exact.Registers)) {
    Value *Count = E.CreateZExtOrTrunc(
        E.CreateUnaryIntrinsic(Intrinsic::ctpop,
                               E.CreateBitCast(Register, Bits)),
        E.getInt64Ty());
    Visit(Index, Register, Buffer, Count);
    Buffer = E.CreateGEP(Element, Buffer, Count);
  }
}

} // namespace

Value *permuteRegister(Emitter &E, Value *Source, Value *Indices) {
  unsigned Width = widthOf(Source);
  Indices = E.CreateAnd(Indices, Width - 1);
  if (Intrinsic::ID Lookup = E.target().tableLookup()) {
    Type *Ty = VectorType::getInteger(cast<VectorType>(Source->getType()));
    auto *Emit =
        Lookup == Intrinsic::aarch64_sve_tbl ? lookUpElements : lookUpBytes;
    return E.CreateBitCast(
        Emit(E, E.CreateBitCast(Source, Ty), E.CreateZExtOrTrunc(Indices, Ty)),
        Source->getType());
  }

  // The x86 back end knows this pattern as its variable permute.
  Value *Result = PoisonValue::get(Source->getType());
  for (unsigned Lane : seq(Width))
    Result = E.CreateInsertElement(
        Result,
        E.CreateExtractElement(Source, E.CreateExtractElement(Indices, Lane)),
        Lane);
  return Result;
}

Block permute(Emitter &E, const Block &Value, const Block &Indices) {
  const Shape &Whole = Value.shape();
  if (Whole.isScalar())
    return Value;
  // The index of an inactive lane may be poison, and must stay in bounds.
  Block Wrapped =
      E.map(Indices, E.getInt32Ty(), [&](ArrayRef<llvm::Value *> In) {
        return wrap(E, E.CreateFreeze(In[0]), Whole.size());
      });
  Block Sources = flatten(E, Value, Value.Element);
  if (Sources.Registers.size() > MaxPermutedRegisters) {
    AllocaInst *Table = spill(E, Value);
    Block Addresses =
        E.map(Wrapped, Table->getType(), [&](ArrayRef<llvm::Value *> In) {
          return E.CreateGEP(Value.Element, Table, In[0]);
        });
    Access Where = denseAccess(E, Table, Whole, Value.Element);
    Where.Form.reset();
    Where.Addresses = &Addresses;
    return load(E, Where);
  }

  Block Result(Sources.Lanes, Value.Element);
  for (llvm::Value *Wanted : flatten(E, Wrapped, Value.Element).Registers) {
    llvm::Value *Register = nullptr;
    for (auto [Index, Source] : enumerate(Sources.Registers)) {
      llvm::Value *Moved = permuteRegister(E, Source, Wanted);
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

Block rotate(Emitter &E, const Block &Value, llvm::Value *Amount) {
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
  if (rotatesInRegister(E.target(), Count * LaneBits) && LaneBits >= 8 &&
      LaneBits <= 64 && E.dataLayout().isLittleEndian()) {
    Block Flat = flatten(E, Value, Value.Element);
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

Block pickFirst(Emitter &E, const Block &Value, const Mask &Chosen, DimSet Dims,
                const Shape &Result) {
  if ((Value.shape().dims() & Dims) == 0)
    return Value;
  Shape Whole = Value.shape() | Result |
                Chosen.shape().only(Dims & ~Value.shape().dims());
  Shape Along = Whole.only(Dims);
  Block Index =
      toBlock(E, Affine::dense(E.getInt64(0), Along, E.getInt64(1), E), Along,
              E.getInt32Ty());
  Combiner Lowest{.Reduction = Intrinsic::vector_reduce_umin};
  Block First = reduce(
      E,
      Chosen.blend(E, E.broadcast(Index, Whole), Lowest.neutral(Index.Element)),
      Dims, Lowest);

  IntegerType *Bits =
      E.getIntNTy(E.dataLayout().getTypeSizeInBits(Value.Element));
  auto Convert = [&](llvm::Value *Register, Type *To) {
    return E.CreateBitOrPointerCast(Register,
                                    Register->getType()->getWithNewType(To));
  };
  Block Alone =
      E.map({Index, First, Value}, Bits, [&](ArrayRef<llvm::Value *> In) {
        llvm::Value *Raw = Convert(In[2], Bits);
        return E.CreateSelect(E.CreateICmpEQ(In[0], In[1]), Raw,
                              Constant::getNullValue(Raw->getType()));
      });
  return E.map(
      reduce(E, Alone, Dims, {.Reduction = Intrinsic::vector_reduce_or}),
      Value.Element, [&](ArrayRef<llvm::Value *> In) {
        return Convert(In[0], Value.Element);
      });
}

Block reinterpret(Emitter &E, const Block &Value, const Shape &Whole,
                  Type *Element) {
  Block Flat = E.fillPadding(flatten(E, Value, Value.Element),
                             Constant::getNullValue(Value.Element));
  unsigned Width = Flat.Lanes.width() * Value.Element->getScalarSizeInBits() /
                   Element->getScalarSizeInBits();
  Block Result(Layout(Shape(Whole.size()), Width), Element);
  for (llvm::Value *Register : Flat.Registers)
    Result.Registers.push_back(E.CreateBitCast(
        Register, Emitter::registerType(Result.Lanes, Element)));
  return E.reshape(Result, Whole);
}

void storePacked(Emitter &E, llvm::Value *Start, Align Alignment,
                 const Block &Value, const Block &Chosen) {
  Type *Element = Value.Element;
  Block Sources = flatten(E, Value, Element);
  auto *Ty = cast<FixedVectorType>(Sources.Registers.front()->getType());
  Shape Register(Ty->getNumElements());
  walkChosen(E, flatten(E, Chosen, Element), Start, Element,
             [&](unsigned Index, llvm::Value *Enabled, llvm::Value *Address,
                 llvm::Value *Count) {
               llvm::Value *Source = Sources.Registers[Index];
               if (!E.target().compresses(Ty)) {
                 E.CreateMaskedCompressStore(Source, Address, Alignment,
                                             Enabled);
                 return;
               }
               // Compressing straight into memory is microcoded on some
               // processors.
               Block Packed(Layout(Register, Register.size()), Element);
               Packed.Registers = {compressRegister(E, Source, Enabled,
                                                    PoisonValue::get(Element))};
               Access Where = denseAccess(E, Address, Register, Element);
               Where.Alignment = Alignment;
               store(E, Where, Packed,
                     Mask().where(E, Prefix{.Dim = 0,
                                            .Extent = Register.size(),
                                            .Count = Count}));
             });
}

Block loadPacked(Emitter &E, Value *Start, Align Alignment, Type *Element,
                 const Block &Chosen) {
  Block Flat = flatten(E, Chosen, Element);
  Block Result(Flat.Lanes, Element);
  Type *Ty = Emitter::registerType(Flat.Lanes, Element);
  walkChosen(E, Flat, Start, Element,
             [&](unsigned, Value *Enabled, Value *Address, Value *) {
               Result.Registers.push_back(
                   E.CreateMaskedExpandLoad(Ty, Address, Alignment, Enabled,
                                            Constant::getNullValue(Ty)));
             });
  return E.reshape(Result, Chosen.shape());
}

Block expand(Emitter &E, const Block &Value, const Block &Chosen) {
  AllocaInst *Buffer = spill(E, Value);
  return loadPacked(E, Buffer, Buffer->getAlign(), Value.Element, Chosen);
}

} // namespace lanewise::simd

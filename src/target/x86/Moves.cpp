#include "target/x86/X86.h"

#include "support/Vectors.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace lanewise::x86 {

using namespace Intrinsic;

namespace {

/// Bytes are shuffled within groups of this many.
constexpr unsigned ShuffledBytes = 16;

/// Lane I of \p Words gets lane I + \p Count, round the register.
Value *rotateWords(IRBuilderBase &B, Value *Words, Value *Count) {
  return B.CreateIntrinsic(Words->getType(),
                           elementBits(Words) == 8 ? x86_ssse3_pshuf_b_128
                           : widthOf(Words) == 8   ? x86_avx2_permd
                                                   : x86_avx512_permvar_si_512,
                           {Words, rotatedIndices(B, Words, Count)});
}

/// With no shuffle by a variable. The shifts give 0 for a count out of range,
/// so only the right two of these four contribute.
Value *rotateOnSSE2(IRBuilderBase &B, Value *Source, Value *Bits) {
  Value *Halves = asIntegers(B, Source, 64);
  Value *Swapped = B.CreateVectorReverse(Halves);
  auto Shift = [&](ID Direction, Value *Words, Value *Count) {
    return B.CreateIntrinsic(Words->getType(), Direction, {Words, Count});
  };
  return B.CreateOr(
      {Shift(x86_sse2_psrli_q, Halves, Bits),
       Shift(x86_sse2_pslli_q, Swapped, B.CreateSub(B.getInt32(64), Bits)),
       Shift(x86_sse2_psrli_q, Swapped, B.CreateSub(Bits, B.getInt32(64))),
       Shift(x86_sse2_pslli_q, Halves, B.CreateSub(B.getInt32(128), Bits))});
}

/// Rotates a register of AVX2 or AVX-512 by whole words, and then shifts the
/// rest in from the next word.
Value *rotateOnAVX(IRBuilderBase &B, Value *Source, Value *Bits) {
  Value *Words = asIntegers(B, Source, 32);
  Value *Whole = B.CreateLShr(Bits, 5);
  Value *Rotated = rotateWords(B, Words, Whole);
  if (elementBits(Source) >= 32)
    return Rotated;
  // LLVM's funnel shift has an addition, which Valgrind does not see through.
  bool IsWide = widthOf(Words) == 16;
  auto Shift = [&](ID Direction, Value *Some, Value *Count) {
    return B.CreateIntrinsic(Some->getType(), Direction,
                             {Some, B.CreateVectorSplat(widthOf(Some), Count)});
  };
  Value *Rest = B.CreateAnd(Bits, 31);
  return B.CreateOr(
      Shift(IsWide ? x86_avx512_psrlv_d_512 : x86_avx2_psrlv_d_256, Rotated,
            Rest),
      Shift(IsWide ? x86_avx512_psllv_d_512 : x86_avx2_psllv_d_256,
            rotateWords(B, Words, B.CreateAdd(Whole, B.getInt32(1))),
            B.CreateSub(B.getInt32(32), Rest)));
}

} // namespace

/// The back end finds this in the portable form too, but the cost model would
/// see a move for each lane.
Value *X86Target::permute(Builder &B, Value *Source, Value *Indices) const {
  if (!has("+avx2") || widthOf(Source) != 8 || elementBits(Source) != 32)
    return Target::permute(B, Source, Indices);
  // One lane that is poison would spoil all that the instruction gives.
  Value *Words = asIntegers(B, B.CreateFreeze(Source), 32);
  return B.CreateBitCast(
      B.CreateIntrinsic(
          x86_avx2_permd,
          {Words, B.CreateZExtOrTrunc(Indices, Words->getType())}),
      Source->getType());
}

std::optional<Permuter> X86Target::permuterFor(unsigned CellBits) const {
  static constexpr struct {
    unsigned RegisterBits;
    StringLiteral Feature;
    Permuter Gives;
  } Forms[] = {{512, "+avx512f", {64, 16, x86_avx512_vpermi2var_q_512}},
               {512, "+avx512f", {32, 32, x86_avx512_vpermi2var_d_512}},
               {512, "+avx512bw", {16, 64, x86_avx512_vpermi2var_hi_512}},
               {512, "+avx512vbmi", {8, 128, x86_avx512_vpermi2var_qi_512}},
               {512, "+avx512bw", {8, ShuffledBytes, x86_avx512_pshuf_b_512}},
               {256, "+avx2", {32, 8, x86_avx2_permd}},
               {256, "+avx2", {8, ShuffledBytes, x86_avx2_pshuf_b}},
               {128, "+ssse3", {8, ShuffledBytes, x86_ssse3_pshuf_b_128}}};
  for (const auto &Row : Forms)
    if (Row.RegisterBits == RegisterBits && Row.Gives.CellBits == CellBits &&
        has(Row.Feature))
      return Row.Gives;
  return std::nullopt;
}

unsigned X86Target::permutedRegisters(unsigned Bits) const {
  if (has(Bits >= 32 ? "+avx512f" : Bits == 16 ? "+avx512bw" : "+avx512vbmi"))
    return 2;
  return Bits >= 32 && has("+avx2") ? 1 : 0;
}

Value *X86Target::lookUp(Builder &B, const Permuter &Using,
                         ArrayRef<Value *> Table, Value *Indices) const {
  constexpr std::array PSHUFB{x86_ssse3_pshuf_b_128, x86_avx2_pshuf_b,
                              x86_avx512_pshuf_b_512};
  if (Table.size() == 2)
    return B.CreateIntrinsic(Using.ID, {Table[0], Indices, Table[1]});
  // A byte shuffle gives 0 for an index whose top bit is set.
  if (Using.CellBits == 8)
    return B.CreateIntrinsic(
        PSHUFB[Log2_32(widthOf(Indices) / ShuffledBytes)],
        {Table[0], B.CreateAnd(Indices, ShuffledBytes - 1)});
  return B.CreateIntrinsic(Using.ID, {Table[0], Indices});
}

Value *X86Target::shuffleBytes(Builder &B, Value *Source,
                               Value *Indices) const {
  return B.CreateIntrinsic(x86_ssse3_pshuf_b_128, {Source, Indices});
}

unsigned X86Target::rotationSteps(unsigned Bits) const {
  if (Bits < 128 || !has_single_bit(Bits) || Bits > byteRegisterBits())
    return 0;
  return shufflesBytes() ? 4 : 8;
}

Value *X86Target::rotate(Builder &B, Value *Source, Value *Bits) const {
  if (elementBits(Source) * widthOf(Source) > 128)
    return rotateOnAVX(B, Source, Bits);
  if (!shufflesBytes())
    return rotateOnSSE2(B, Source, Bits);
  return rotateWords(B, asIntegers(B, Source, 8), B.CreateLShr(Bits, 3));
}

bool X86Target::compresses(FixedVectorType *Vector) const {
  return TTI.isLegalMaskedCompressStore(Vector, Align(1));
}

/// Without VBMI2, narrow lanes are widened first.
unsigned X86Target::compressedLanes(unsigned Bits) const {
  for (unsigned Each : {Bits, std::max(Bits, 32U)})
    if (compresses(FixedVectorType::get(Type::getIntNTy(Context, Each),
                                        std::max(1U, RegisterBits / Each))))
      return RegisterBits / Each;
  return 0;
}

std::pair<Value *, Value *> X86Target::compress(Builder &B, Value *Source,
                                                Value *Chosen) const {
  auto *Ty = cast<FixedVectorType>(Source->getType());
  Type *Wide = compresses(Ty) || elementBits(Source) > 32
                   ? Ty
                   : Ty->getWithNewBitWidth(32);
  Value *Packed =
      compressRegister(B, B.CreateZExt(Source, Wide), Chosen,
                       Constant::getNullValue(Wide->getScalarType()));
  return {B.CreateTrunc(Packed, Ty), nullptr};
}

} // namespace lanewise::x86

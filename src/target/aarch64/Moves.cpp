#include "target/aarch64/AArch64.h"

#include "target/aarch64/Registers.h"
#include "llvm/IR/IntrinsicsAArch64.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

/// SVE looks up whole elements. These are integers, as wide as their indices.
Value *lookUpElements(IRBuilderBase &B, Value *Source, Value *Indices) {
  Value *Table = toScalable(B, Source);
  Value *Found = B.CreateIntrinsic(Table->getType(), Intrinsic::aarch64_sve_tbl,
                                   {Table, toScalable(B, Indices)});
  return fromScalable(B, Found, widthOf(Source));
}

} // namespace

Value *countActive(IRBuilderBase &B, Value *Predicate) {
  return B.CreateIntrinsic(Intrinsic::aarch64_sve_cntp, Predicate->getType(),
                           {Predicate, Predicate});
}

Value *AArch64Target::permute(Builder &B, Value *Source, Value *Indices) const {
  if (!SVE)
    return NEON ? permuteByBytes(B, Source, Indices)
                : Target::permute(B, Source, Indices);
  Type *Ty = VectorType::getInteger(cast<VectorType>(Source->getType()));
  return B.CreateBitCast(lookUpElements(B, B.CreateBitCast(Source, Ty),
                                        B.CreateZExtOrTrunc(Indices, Ty)),
                         Source->getType());
}

std::optional<Permuter> AArch64Target::permuterFor(unsigned CellBits) const {
  if (!SVE && !NEON)
    return std::nullopt;
  return Permuter{.CellBits = CellBits, .Reach = RegisterBits / CellBits};
}

Value *AArch64Target::shuffleBytes(Builder &B, Value *Source,
                                   Value *Indices) const {
  return B.CreateIntrinsic(Source->getType(), Intrinsic::aarch64_neon_tbl1,
                           {Source, Indices});
}

Value *AArch64Target::rotate(Builder &B, Value *Source, Value *Bits) const {
  Value *Raw = asIntegers(B, Source, 8);
  return shuffleBytes(B, Raw, rotatedIndices(B, Raw, B.CreateLShr(Bits, 3)));
}

/// `compact` has no lanes under 32 bits, so a shuffle of bytes may take more.
unsigned AArch64Target::compressedLanes(unsigned Bits) const {
  unsigned Lanes = RegisterBits / std::max(Bits, 32U);
  return SVE && NEON && Lanes >= std::min(8U, NEONBits / Bits) ? Lanes : 0;
}

/// The back end mishandles `vector.compress` on fixed vectors.
std::pair<Value *, Value *> AArch64Target::compress(Builder &B, Value *Source,
                                                    Value *Chosen) const {
  Type *Ty = Source->getType();
  Type *Wide = Ty->getWithNewBitWidth(std::max(32U, elementBits(Source)));
  unsigned Lanes = widthOf(Source);
  Value *Predicate = toPredicate(B, Chosen, Wide->getScalarType(), Lanes);
  Value *Scalable = toScalable(B, B.CreateZExt(Source, Wide));
  Value *Packed =
      B.CreateIntrinsic(Scalable->getType(), Intrinsic::aarch64_sve_compact,
                        {Predicate, Scalable});
  return {B.CreateTrunc(fromScalable(B, Packed, Lanes), Ty),
          countActive(B, Predicate)};
}

} // namespace lanewise::aarch64

#include "simd/FirstLane.h"

#include "simd/Opaque.h"
#include "simd/Vectors.h"

using namespace llvm;

namespace lanewise::simd {

/// An integer with equally many bits for each lane of \p Mask, lowest first.
static Value *toBits(Emitter &E, Value *Mask) {
  const Target &Machine = E.target();
  unsigned Lanes = widthOf(Mask);
  if (Machine.hasNEON() && Machine.registerBits() == NEONBits) {
    // A narrowing shift keeps half of each byte.
    Value *Spread = E.CreateSExt(Mask, Mask->getType()->getWithNewBitWidth(
                                           std::max(8U, NEONBits / Lanes)));
    Value *Pairs = E.CreateLShr(asIntegers(E, Spread, 16), 4);
    return E.CreateBitCast(
        E.CreateTrunc(Pairs, Pairs->getType()->getWithNewBitWidth(8)),
        E.getIntNTy(8 * widthOf(Pairs)));
  }
  Value *Bits = E.CreateBitCast(Mask, E.getIntNTy(Lanes));
  // Unhidden, a test of the bits becomes `ptest`.
  if (Machine.isX86() && !Machine.has("+avx512f") && Lanes <= 32)
    return opaqueCopy(E, E.CreateZExt(Bits, E.getInt32Ty()));
  return Bits;
}

Value *hasLane(Emitter &E, const Block &Condition) {
  Value *Either = E.CreateOr(Condition.Registers);
  return E.target().hasSVE() && E.target().registerBits() > SVEGranuleBits
             ? E.CreateOrReduce(Either)
             : E.CreateIsNotNull(toBits(E, Either));
}

Value *firstLane(Emitter &E, const Block &Condition) {
  Value *Mask = join(E, Condition.Registers);
  Value *Bits = toBits(E, Mask);
  Value *First = E.CreateZExtOrTrunc(
      E.CreateBinaryIntrinsic(Intrinsic::cttz, Bits, E.getTrue()),
      E.getInt64Ty());
  return E.target().isX86()
             ? First
             : E.CreateLShr(First, Log2_32(elementBits(Bits) / widthOf(Mask)));
}

} // namespace lanewise::simd

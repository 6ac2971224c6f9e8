#include "target/aarch64/AArch64.h"

#include "target/aarch64/Costs.h"
#include "target/aarch64/Registers.h"
#include "target/aarch64/passes/WideSVE.h"
#include "target/aarch64/za/WidenZA.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsAArch64.h"

using namespace llvm;

namespace lanewise::aarch64 {

using namespace Intrinsic;

bool isStreaming(const Function &F) {
  return F.hasFnAttribute("aarch64_pstate_sm_enabled") ||
         F.hasFnAttribute("aarch64_pstate_sm_body");
}

bool isStreamingCompatible(const Function &F) {
  return F.hasFnAttribute("aarch64_pstate_sm_compatible");
}

bool hasScalableVectors(const Function &F) {
  return isStreaming(F) || hasFeature(F, "+sve");
}

/// Whether ZT0 is free, and a register has a known number of entries.
static bool mayTakeTable(const Function &F) {
  Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
  return isStreaming(F) && F.hasFnAttribute("aarch64_new_za") &&
         hasFeature(F, "+sme2") && Range.isValid() &&
         Range.getVScaleRangeMax() == Range.getVScaleRangeMin() &&
         none_of(F.getAttributes().getFnAttrs(), [](Attribute Own) {
           return Own.isStringAttribute() &&
                  Own.getKindAsString().ends_with("_zt0");
         });
}

AArch64Target::AArch64Target(const Function &F, const TargetTransformInfo &TTI)
    : Target(F, TTI), Streams(isStreaming(F)), MayStream(mayBeStreaming(F)),
      NEON(has("+neon") && !MayStream), SVE(hasScalableVectors(F)),
      OwnsTable(mayTakeTable(F)) {
  if (Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
      SVE && Range.isValid())
    RegisterBits = SVEGranuleBits * Range.getVScaleRangeMin();
  Costs = costsFor(F);
}

/// The back end makes one `whilelo` of this, and of no other fixed-length form.
Value *AArch64Target::prefixMask(Builder &B, unsigned Lanes, unsigned Start,
                                 Value *Count) const {
  unsigned PerGranule = std::max(2U, Lanes * SVEGranuleBits / RegisterBits);
  Value *Scalable = B.CreateIntrinsic(
      get_active_lane_mask,
      {ScalableVectorType::get(B.getInt1Ty(), PerGranule), B.getInt64Ty()},
      {B.getInt64(Start), Count});
  Type *Element = B.getIntNTy(SVEGranuleBits / PerGranule);
  return B.CreateIsNotNull(B.CreateExtractVector(
      FixedVectorType::get(Element, Lanes),
      B.CreateSExt(Scalable, ScalableVectorType::get(Element, PerGranule)),
      uint64_t{0}));
}

MaskBits AArch64Target::maskBits(Builder &B, Value *Mask) const {
  if (!NEON || isWide())
    return Target::maskBits(B, Mask);
  // A narrowing shift keeps half of each byte.
  unsigned LaneBits = std::max(8U, NEONBits / widthOf(Mask));
  Value *Spread =
      B.CreateSExt(Mask, Mask->getType()->getWithNewBitWidth(LaneBits));
  Value *Pairs = B.CreateLShr(asIntegers(B, Spread, 16), 4);
  return {.Integer = B.CreateBitCast(
              B.CreateTrunc(Pairs, Pairs->getType()->getWithNewBitWidth(8)),
              B.getIntNTy(8 * widthOf(Pairs))),
          .PerLane = LaneBits / 2};
}

Value *AArch64Target::hasLane(Builder &B, Value *Mask) const {
  return isWide() ? B.CreateOrReduce(Mask) : Target::hasLane(B, Mask);
}

/// Each lane keeps its own bit of a byte, and neighbours are then added.
Value *AArch64Target::maskToBits(Builder &B, Value *Mask) const {
  constexpr unsigned Lanes = NEONBits / 8;
  if (!NEON || widthOf(Mask) < 2 * Lanes || DL.isBigEndian())
    return Target::maskToBits(B, Mask);
  Constant *Weights = ConstantVector::get(
      map_to_vector(seq(Lanes), [&](unsigned Lane) -> Constant * {
        return B.getInt8(1 << Lane % 8);
      }));
  SmallVector<Value *, 4> Parts;
  for (unsigned First = 0; First < widthOf(Mask); First += Lanes)
    Parts.push_back(B.CreateAnd(
        B.CreateSExt(sliceOf(B, Mask, First, Lanes), Weights->getType()),
        Weights));
  auto AddPairs = [&](Value *Low, Value *High) {
    return B.CreateBinaryIntrinsic(aarch64_neon_addp, Low, High);
  };
  Value *Low = AddPairs(Parts[0], Parts[1]);
  Value *All =
      AddPairs(Low, Parts.size() == 2 ? Low : AddPairs(Parts[2], Parts[3]));
  return B.CreateExtractElement(
      asIntegers(B, AddPairs(All, All), widthOf(Mask)), uint64_t{0});
}

/// The back end finds NEON's forms itself, but they have no mask.
bool AArch64Target::accessesRecords(unsigned Fields, bool Masked) const {
  return SVE && Fields <= mostInterleavedFields() &&
         (Masked || !NEON || isWide());
}

SmallVector<Value *, 4> AArch64Target::loadRecords(Builder &B,
                                                   const Records &From,
                                                   Align Alignment,
                                                   bool EndsInGap) const {
  Type *Element = From.Field->getElementType();
  unsigned Lanes = From.Field->getNumElements();
  bool InSVE = accessesRecords(From.Fields, From.Mask);
  // LLVM would trim the gap from a plain load, and then not know the pattern.
  if (!InSVE && !(NEON && EndsInGap &&
                  From.Field->getPrimitiveSizeInBits() >= NEONBits / 2))
    return Target::loadRecords(B, From, Alignment, EndsInGap);
  CallInst *All =
      InSVE
          ? B.CreateIntrinsic(
                std::array{aarch64_sve_ld2_sret, aarch64_sve_ld3_sret,
                           aarch64_sve_ld4_sret}[From.Fields - 2],
                scalableOf(Element),
                {toPredicate(B, From.Mask, Element, Lanes), From.Start})
          : B.CreateIntrinsic(std::array{aarch64_neon_ld2, aarch64_neon_ld3,
                                         aarch64_neon_ld4}[From.Fields - 2],
                              {From.Field, From.Start->getType()}, From.Start);
  From.Tag(All);
  return map_to_vector<4>(seq(From.Fields), [&](unsigned Index) {
    Value *Field = B.CreateExtractValue(All, Index);
    return InSVE ? fromScalable(B, Field, Lanes) : Field;
  });
}

void AArch64Target::storeRecords(Builder &B, const Records &To, Align Alignment,
                                 ArrayRef<Value *> Fields) const {
  if (!accessesRecords(To.Fields, To.Mask)) {
    Target::storeRecords(B, To, Alignment, Fields);
    return;
  }
  Type *Element = To.Field->getElementType();
  auto Args = map_to_vector<6>(
      Fields, [&](Value *Field) { return toScalable(B, Field); });
  Args.append(
      {toPredicate(B, To.Mask, Element, To.Field->getNumElements()), To.Start});
  To.Tag(B.CreateIntrinsic(std::array{aarch64_sve_st2, aarch64_sve_st3,
                                      aarch64_sve_st4}[To.Fields - 2],
                           scalableOf(Element), Args));
}

/// SVE's own sum fills out a register with +0, which loses the sign of a -0.
bool AArch64Target::reduces(ID Reduction, FastMathFlags Flags) const {
  return !SVE || Reduction != vector_reduce_fadd || Flags.noSignedZeros();
}

std::unique_ptr<block::MatrixUnit>
AArch64Target::matrixUnitFor(block::Widener &Owner) const {
  return has("+sme") ? std::make_unique<ZAWidener>(Owner) : nullptr;
}

bool AArch64Target::useOwnInstructions(Function &F) const {
  // Streaming code is restated as a whole, later.
  return NEON && isWide() && useWideSVE(F, *this);
}

} // namespace lanewise::aarch64

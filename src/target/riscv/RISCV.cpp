#include "target/riscv/RISCV.h"

#include "support/Vectors.h"
#include "target/riscv/Costs.h"
#include "target/riscv/Groups.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsRISCV.h"

using namespace llvm;

namespace lanewise::riscv {

/// A byte then indexes any lane of a group of two.
static constexpr unsigned LongestUsed = 1024;

unsigned leastLength(const Function &F) {
  Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
  return std::max(ShortestBits,
                  Range.isValid() ? Range.getVScaleRangeMin() * BlockBits : 0);
}

RISCVTarget::RISCVTarget(const Function &F, const TargetTransformInfo &TTI,
                         unsigned GroupSize)
    : Target(F, TTI), GroupSize(GroupSize) {
  unsigned Length = std::min(leastLength(F), LongestUsed);
  RegisterBits = GroupSize * Length;
  Costs = costsFor(Length);
  Costs.ListedUnit = GroupSize;
}

/// The mask is always in the first group.
unsigned RISCVTarget::registers() const { return Registers / GroupSize - 1; }

unsigned RISCVTarget::joinedRegisters() const {
  return LargestGroup / GroupSize;
}

std::unique_ptr<Target> RISCVTarget::withJoinedRegisters(Function &F) const {
  unsigned Size = largestGroupFor(F, RegisterBits / GroupSize);
  return Size > GroupSize ? std::make_unique<RISCVTarget>(F, TTI, Size)
                          : nullptr;
}

/// The fields of a segment access must together fit the largest group.
unsigned RISCVTarget::mostInterleavedFields() const {
  return LargestGroup / GroupSize;
}

static Value *maskOfFields(IRBuilderBase &B, const Records &All) {
  return B.CreateShuffleVector(
      All.Mask, createReplicatedMask(All.Fields, All.Field->getNumElements()));
}

static bool isNatural(const Records &All, Align Alignment) {
  return 8 * Alignment.value() >= All.Field->getScalarSizeInBits() &&
         All.Field->getNumElements() > 1;
}

/// The operands that follow the data of a segment access.
static SmallVector<Value *> placeOf(IRBuilderBase &B, const Records &All,
                                    const DataLayout &DL) {
  return {All.Start,
          All.Mask ? All.Mask : B.getAllOnesMask(All.Field->getElementCount()),
          ConstantInt::get(B.getIntPtrTy(DL), All.Field->getNumElements())};
}

SmallVector<Value *, 4> RISCVTarget::loadRecords(Builder &B,
                                                 const Records &From,
                                                 Align Alignment,
                                                 bool EndsInGap) const {
  using namespace Intrinsic;
  if (accessesRecords(From.Fields, From.Mask) && isNatural(From, Alignment)) {
    CallInst *All = B.CreateIntrinsic(
        std::array{riscv_seg2_load_mask, riscv_seg3_load_mask,
                   riscv_seg4_load_mask}[From.Fields - 2],
        {From.Field, From.Start->getType(), B.getIntPtrTy(DL)},
        placeOf(B, From, DL));
    From.Tag(All);
    return map_to_vector<4>(seq(From.Fields), [&](unsigned Field) {
      return B.CreateExtractValue(All, Field);
    });
  }
  if (!From.Mask)
    return Target::loadRecords(B, From, Alignment, EndsInGap);
  unsigned Lanes = From.Field->getNumElements();
  CallInst *All = B.CreateMaskedLoad(
      FixedVectorType::get(From.Field->getElementType(), Lanes * From.Fields),
      From.Start, Alignment, maskOfFields(B, From));
  From.Tag(All);
  return map_to_vector<4>(seq(From.Fields), [&](unsigned Field) {
    return B.CreateShuffleVector(All,
                                 createStrideMask(Field, From.Fields, Lanes));
  });
}

void RISCVTarget::storeRecords(Builder &B, const Records &To, Align Alignment,
                               ArrayRef<Value *> Fields) const {
  using namespace Intrinsic;
  if (accessesRecords(To.Fields, To.Mask) && isNatural(To, Alignment)) {
    SmallVector<Value *> Args(Fields);
    Args.append(placeOf(B, To, DL));
    To.Tag(B.CreateIntrinsic(
        std::array{riscv_seg2_store_mask, riscv_seg3_store_mask,
                   riscv_seg4_store_mask}[To.Fields - 2],
        {To.Field, To.Start->getType(), B.getIntPtrTy(DL)}, Args));
  } else if (To.Mask) {
    Value *All = B.CreateShuffleVector(
        join(B, Fields),
        createInterleaveMask(To.Field->getNumElements(), To.Fields));
    To.Tag(B.CreateMaskedStore(All, To.Start, Alignment, maskOfFields(B, To)));
  } else {
    Target::storeRecords(B, To, Alignment, Fields);
  }
}

/// `vrgather` has only a scalable form.
Value *RISCVTarget::permute(Builder &B, Value *Source, Value *Indices) const {
  if (Source->getType()->isPtrOrPtrVectorTy() || elementBits(Source) < 8 ||
      elementBits(Source) > 64)
    return Target::permute(B, Source, Indices);
  auto *Ty = VectorType::getInteger(cast<VectorType>(Source->getType()));
  unsigned Blocks = RegisterBits / GroupSize / BlockBits;
  auto *Group = ScalableVectorType::get(
      Ty->getElementType(), bit_ceil(divideCeil(widthOf(Source), Blocks)));
  Value *Nothing = PoisonValue::get(Group);
  auto InGroup = [&](Value *Lanes) {
    return B.CreateInsertVector(Group, Nothing, Lanes, uint64_t{0});
  };
  Value *Table = InGroup(B.CreateBitCast(Source, Ty));
  Value *Wanted = InGroup(B.CreateZExtOrTrunc(Indices, Ty));
  Type *Size = B.getIntPtrTy(DL);
  Value *Found = B.CreateIntrinsic(
      Intrinsic::riscv_vrgather_vv, {Group, Size},
      {Nothing, Table, Wanted, ConstantInt::get(Size, widthOf(Source))});
  return B.CreateBitCast(B.CreateExtractVector(Ty, Found, uint64_t{0}),
                         Source->getType());
}

std::pair<Value *, Value *> RISCVTarget::compress(Builder &B, Value *Source,
                                                  Value *Chosen) const {
  return {compressRegister(
              B, Source, Chosen,
              Constant::getNullValue(Source->getType()->getScalarType())),
          nullptr};
}

bool RISCVTarget::compresses(FixedVectorType *Vector) const {
  return !Vector->getElementType()->is16bitFPTy() &&
         !Vector->getElementType()->isPointerTy() && masksMemory(Vector);
}

} // namespace lanewise::riscv

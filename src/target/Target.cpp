#include "target/Target.h"

#include "block/widen/MatrixUnit.h"
#include "support/Vectors.h"
#include "target/Architecture.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanewise {

std::unique_ptr<Target>
Target::of(const Function &F, const TargetTransformInfo &TTI, Width Choice) {
  std::unique_ptr<Target> Result = Architecture::of(F).targetFor(F, TTI);
  if (Choice == Width::Preferred ||
      (Choice == Width::Reserved && !Result->keepsRegistersWhole(F)))
    Result->RegisterBits = std::min<unsigned>(
        Result->RegisterBits,
        TTI.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector));
  return Result;
}

Target::Target(const Function &F, const TargetTransformInfo &TTI)
    : TTI(TTI), DL(F.getDataLayout()),
      Features(F.getFnAttribute("target-features").getValueAsString()) {}

static bool lists(StringRef Features, StringRef Feature) {
  return is_contained(split(Features, ','), Feature);
}

bool Target::has(StringRef Feature) const { return lists(Features, Feature); }

unsigned Target::registers() const {
  return TTI.getNumberOfRegisters(TTI.getRegisterClassForType(/*Vector=*/true));
}

unsigned Target::lanesOf(Type *Element) const {
  uint64_t Bits = DL.getTypeAllocSizeInBits(Element);
  return std::max<unsigned>(1, bit_floor(RegisterBits / Bits));
}

bool Target::masksMemory(FixedVectorType *Vector) const {
  Align Natural = DL.getABITypeAlign(Vector->getElementType());
  return TTI.isLegalMaskedLoad(Vector, Natural, 0) &&
         TTI.isLegalMaskedStore(Vector, Natural, 0);
}

Cycles Target::maskedStoreCost(FixedVectorType *Vector) const {
  return longer(Costs[Cost::Store],
                keepsMasksApart()
                    ? 0
                    : Costs[Cost::MaskedStore] * Vector->getNumElements());
}

bool Target::storesSlowlyUnderMask(FixedVectorType *Vector) const {
  return masksMemory(Vector) &&
         (maskedStoreCost(Vector) / Costs[Cost::Store]).most() > 2;
}

bool Target::gathers(FixedVectorType *Vector, Align Alignment) const {
  return TTI.isLegalMaskedGather(Vector, Alignment) &&
         !TTI.forceScalarizeMaskedGather(Vector, Alignment);
}

bool Target::gathersQuickly(FixedVectorType *Vector, Align Alignment) const {
  Cycles ByLane = 2 * Costs[Cost::Shuffle] + Costs[Cost::Load];
  return gathers(Vector, Alignment) &&
         (Costs[Cost::Gather] / ByLane).least() <= 1;
}

MaskBits Target::maskBits(Builder &B, Value *Mask) const {
  return {.Integer = B.CreateBitCast(Mask, B.getIntNTy(widthOf(Mask)))};
}

Value *Target::hasLane(Builder &B, Value *Mask) const {
  return B.CreateIsNotNull(maskBits(B, Mask).Integer);
}

Value *Target::maskToBits(Builder &B, Value *Mask) const {
  return B.CreateBitCast(Mask, B.getIntNTy(widthOf(Mask)));
}

SmallVector<Value *, 4> Target::loadRecords(Builder &B, const Records &From,
                                            Align Alignment, bool) const {
  unsigned Lanes = From.Field->getNumElements();
  LoadInst *All = B.CreateAlignedLoad(
      FixedVectorType::get(From.Field->getElementType(), Lanes * From.Fields),
      From.Start, Alignment);
  From.Tag(All);
  return map_to_vector<4>(seq(From.Fields), [&](unsigned Field) {
    return B.CreateShuffleVector(All,
                                 createStrideMask(Field, From.Fields, Lanes));
  });
}

void Target::storeRecords(Builder &B, const Records &To, Align Alignment,
                          ArrayRef<Value *> Fields) const {
  Value *All = B.CreateShuffleVector(
      join(B, Fields),
      createInterleaveMask(To.Field->getNumElements(), To.Fields));
  To.Tag(B.CreateAlignedStore(All, To.Start, Alignment));
}

/// Some back ends know this pattern as their variable permute.
Value *Target::permute(Builder &B, Value *Source, Value *Indices) const {
  Value *Result = PoisonValue::get(Source->getType());
  for (unsigned Lane : seq(widthOf(Source)))
    Result = B.CreateInsertElement(
        Result,
        B.CreateExtractElement(Source, B.CreateExtractElement(Indices, Lane)),
        Lane);
  return Result;
}

Value *Target::permuteByBytes(Builder &B, Value *Source, Value *Indices) const {
  auto *Ty = VectorType::getInteger(cast<VectorType>(Source->getType()));
  unsigned Bits = elementBits(Source);
  // Byte b of an element's index i becomes i * size + b.
  APInt Scale = APInt::getSplat(Bits, APInt(8, Bits / 8));
  APInt Offsets = APInt(64, 0x0706050403020100).trunc(Bits);
  Indices = B.CreateAdd(B.CreateMul(B.CreateZExtOrTrunc(Indices, Ty),
                                    ConstantInt::get(Ty, Scale)),
                        ConstantInt::get(Ty, Offsets));
  auto ToBytes = [&](Value *V) {
    return asIntegers(B, sliceOf(B, V, 0, 128 / Bits), 8);
  };
  Value *Table = ToBytes(B.CreateBitCast(Source, Ty));
  Value *Found = asIntegers(B, shuffleBytes(B, Table, ToBytes(Indices)), Bits);
  return B.CreateBitCast(sliceOf(B, Found, 0, widthOf(Source)),
                         Source->getType());
}

Value *Target::lookUp(Builder &B, const Permuter &Using,
                      ArrayRef<Value *> Table, Value *Indices) const {
  return permute(B, Table.front(), B.CreateAnd(Indices, Using.Reach - 1));
}

Value *Target::multiplyHigh(Builder &B, Value *Left, Value *Right) const {
  Type *Double = Left->getType()->getWithNewBitWidth(32);
  Value *First = B.CreateZExt(Left, Double);
  Value *Product = B.CreateMul(First, B.CreateZExt(Right, Double));
  return B.CreateTrunc(B.CreateLShr(Product, 16), Left->getType());
}

Value *Target::pack(Builder &B, Value *Low, Value *High, bool Signed) const {
  unsigned Bits = elementBits(Low) / 2;
  constexpr unsigned PartBits = 128;
  unsigned InPart = PartBits / elementBits(Low);
  SmallVector<int> Mask;
  for (unsigned First = 0; First < widthOf(Low); First += InPart)
    for (unsigned From : {First, First + widthOf(Low)})
      Mask.append(createSequentialMask(From, InPart, 0));
  Value *Both = B.CreateShuffleVector(Low, High, Mask);
  Type *Ty = Both->getType();
  Both = B.CreateBinaryIntrinsic(
      Intrinsic::smax, Both,
      ConstantInt::getSigned(Ty, Signed ? minIntN(Bits) : 0));
  Both = B.CreateBinaryIntrinsic(
      Intrinsic::smin, Both,
      ConstantInt::get(Ty, Signed ? maxIntN(Bits) : maxUIntN(Bits)));
  return B.CreateTrunc(Both, Ty->getWithNewBitWidth(Bits));
}

/// Adds to each lane of \p Sum the adjacent \p Terms that fall to it.
static Value *addAdjacent(IRBuilderBase &B, Value *Sum, Value *Terms,
                          bool Signed) {
  unsigned Each = widthOf(Terms) / widthOf(Sum);
  for (unsigned Term : seq(Each)) {
    Value *Column = B.CreateShuffleVector(
        Terms, createStrideMask(Term, Each, widthOf(Sum)));
    Sum = B.CreateAdd(Sum, B.CreateIntCast(Column, Sum->getType(), Signed));
  }
  return Sum;
}

Value *Target::addByteProducts(Builder &B, Value *Sum, Bytes Left, Bytes Right,
                               bool) const {
  return addAdjacent(B, Sum, multiplyAsShorts(B, Left, Right), Right.Signed);
}

Value *Target::addPairs(Builder &B, Value *Sum, Value *Left,
                        Value *Right) const {
  Type *Wide = Left->getType()->getWithNewBitWidth(elementBits(Sum));
  Left = B.CreateIntCast(Left, Wide, /*isSigned=*/elementBits(Left) > 8);
  return addAdjacent(B, Sum, B.CreateMul(Left, B.CreateSExt(Right, Wide)),
                     /*Signed=*/true);
}

Value *Target::addDistances(Builder &B, Value *Sum, Value *Left,
                            Value *Right) const {
  Value *Larger = B.CreateBinaryIntrinsic(Intrinsic::umax, Left, Right);
  Value *Smaller = B.CreateBinaryIntrinsic(Intrinsic::umin, Left, Right);
  return addAdjacent(B, Sum, B.CreateSub(Larger, Smaller), /*Signed=*/false);
}

/// With every fourth bit alone, no carry reaches the next bit that counts.
Value *Target::multiplyCarryless(Builder &B, Value *Left, Value *Right) const {
  constexpr uint64_t EveryFourth = 0x1111111111111111;
  if (isa<Constant>(Left))
    std::swap(Left, Right);
  if (auto *Known = dyn_cast<Constant>(Right);
      Known && Known->isAllOnesValue()) {
    for (unsigned Distance = 1; Distance < 64; Distance *= 2)
      Left = B.CreateXor(Left, B.CreateShl(Left, Distance));
    return Left;
  }
  Value *Result = Constant::getNullValue(Left->getType());
  for (unsigned Phase : seq(4U)) {
    Value *Part = Constant::getNullValue(Left->getType());
    for (unsigned Own : seq(4U)) {
      Value *First = B.CreateAnd(Left, EveryFourth << Own);
      Value *Second = B.CreateAnd(Right, EveryFourth << (Phase - Own) % 4);
      Part = B.CreateXor(B.CreateMul(First, Second), Part);
    }
    Result = B.CreateOr(B.CreateAnd(Part, EveryFourth << Phase), Result);
  }
  return Result;
}

Value *Target::multiplyAsShorts(Builder &B, Bytes Left, Bytes Right) {
  Type *Shorts = Left.Lanes->getType()->getWithNewBitWidth(16);
  Value *First = B.CreateIntCast(Left.Lanes, Shorts, Left.Signed);
  return B.CreateMul(First, B.CreateIntCast(Right.Lanes, Shorts, Right.Signed));
}

std::unique_ptr<block::MatrixUnit>
Target::matrixUnitFor(block::Widener &) const {
  return nullptr;
}

// Only a target that says that it has these is asked for them.

Value *Target::prefixMask(Builder &, unsigned, unsigned, Value *) const {
  llvm_unreachable("the target has no such instruction");
}

Value *Target::shuffleBytes(Builder &, Value *, Value *) const {
  llvm_unreachable("the target has no such instruction");
}

Value *Target::rotate(Builder &, Value *, Value *) const {
  llvm_unreachable("the target has no such instruction");
}

std::pair<Value *, Value *> Target::compress(Builder &, Value *,
                                             Value *) const {
  llvm_unreachable("the target has no such instruction");
}

Value *Target::addByteTiles(Builder &, Value *, Bytes, Bytes) const {
  llvm_unreachable("the target has no such instruction");
}

std::pair<Value *, Value *> Target::lookUpNibbles(Builder &, Value *,
                                                  Constant *) const {
  llvm_unreachable("the target has no such instruction");
}

Value *Target::addRealPairs(Builder &, Value *, Value *, Value *) const {
  llvm_unreachable("the target has no such instruction");
}

Value *Target::lookUpReals(Builder &, Type *, ArrayRef<double>, Value *) const {
  llvm_unreachable("the target has no such instruction");
}

Value *Target::scale(Builder &, Value *, Value *) const {
  llvm_unreachable("the target has no such instruction");
}

std::pair<Value *, Value *> Target::splitReals(Builder &, Value *) const {
  llvm_unreachable("the target has no such instruction");
}

void copyTarget(const Function &From, Function &To) {
  To.addFnAttrs(AttrBuilder(To.getContext(), From.getAttributes().getFnAttrs())
                    .removeAttribute(Attribute::AllocKind)
                    .removeAttribute(Attribute::AllocSize)
                    .removeAttribute(Attribute::Memory));
}

StringRef tunedCPU(const Function &F) {
  return F
      .getFnAttribute(F.hasFnAttribute("tune-cpu") ? "tune-cpu" : "target-cpu")
      .getValueAsString();
}

bool hasFeature(const Function &F, StringRef Feature) {
  return lists(F.getFnAttribute("target-features").getValueAsString(), Feature);
}

} // namespace lanewise

#include "simd/DotProduct.h"

#include "simd/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace lanewise::simd {

using namespace Intrinsic;

namespace {

/// The lanes of a sum in the smallest register.
constexpr unsigned FewestLanes = 4;
constexpr unsigned SignBit = 0x80;

/// An x86 instruction in 128, 256 and 512 bits.
using Family = std::array<ID, 3>;
constexpr Family PMADDWD{x86_sse2_pmadd_wd, x86_avx2_pmadd_wd,
                         x86_avx512_pmaddw_d_512};
constexpr Family PMADDUBSW{x86_ssse3_pmadd_ub_sw_128, x86_avx2_pmadd_ub_sw,
                           x86_avx512_pmaddubs_w_512};
constexpr Family PSADBW{x86_sse2_psad_bw, x86_avx2_psad_bw,
                        x86_avx512_psad_bw_512};
constexpr Family VPDPBUSD{x86_avx512_vpdpbusd_128, x86_avx512_vpdpbusd_256,
                          x86_avx512_vpdpbusd_512};

Value *call(IRBuilderBase &B, const Family &Forms, ArrayRef<Value *> Args) {
  unsigned Bits = widthOf(Args[0]) * elementBits(Args[0]);
  return B.CreateIntrinsic(Forms[Log2_32(Bits / 128)], Args);
}

/// Applies \p Add to each register of \p Sum and its share of the operands.
Value *byRegister(IRBuilderBase &B, const Target &Machine, Value *Sum,
                  Value *Left, Value *Right,
                  function_ref<Value *(Value *, Value *, Value *)> Add) {
  unsigned Total = widthOf(Sum);
  unsigned Ratio = widthOf(Left) / Total;
  unsigned Lanes =
      std::clamp(bit_ceil(Total), FewestLanes, Machine.byteRegisterBits() / 32);
  SmallVector<Value *, 4> Parts;
  for (unsigned Start = 0; Start < Total; Start += Lanes) {
    Value *Part = sliceOf(B, Sum, Start, Lanes);
    Value *First = sliceOf(B, Left, Start * Ratio, Lanes * Ratio);
    Value *Second = sliceOf(B, Right, Start * Ratio, Lanes * Ratio);
    Parts.push_back(Add(Part, First, Second));
  }
  return sliceOf(B, join(B, Parts), 0, Total);
}

/// Works on one register.
class DotEmitter {
public:
  DotEmitter(IRBuilderBase &B, const Target &Machine, Grouping Order)
      : B(B), Machine(Machine), Order(Order) {}

  /// Requires: if only one factor is signed, it is the right one.
  Value *add(Value *Sum, Bytes Left, Bytes Right);

private:
  Value *native(Value *Sum, Bytes Left, Bytes Right);
  Value *withOtherSign(Value *Sum, Bytes Flipped, Bytes Kept);
  Value *byShortsOnX86(Value *Sum, Bytes Left, Bytes Right);
  Value *byShorts(Value *Sum, Bytes Left, Bytes Right);

  IRBuilderBase &B;
  const Target &Machine;
  Grouping Order;
};

/// Null if the target has no instruction for these signs.
Value *DotEmitter::native(Value *Sum, Bytes Left, Bytes Right) {
  if (Left.Signed && !Right.Signed)
    std::swap(Left, Right);
  bool Mixed = Left.Signed != Right.Signed;
  unsigned Lanes = widthOf(Sum);
  if (Machine.isX86()) {
    return hasVNNI(Machine, 32 * Lanes) && Mixed
               ? call(B, VPDPBUSD, {Sum, Left.Lanes, Right.Lanes})
               : nullptr;
  }
  if (Mixed && !Machine.has("+i8mm"))
    return nullptr;
  unsigned Signs = Left.Signed + Right.Signed;
  if (Machine.hasNEON() && Machine.has("+dotprod") && Lanes == FewestLanes)
    return B.CreateIntrinsic(Sum->getType(),
                             std::array{aarch64_neon_udot, aarch64_neon_usdot,
                                        aarch64_neon_sdot}[Signs],
                             {Sum, Left.Lanes, Right.Lanes});
  if (!Machine.hasSVE())
    return nullptr;
  Value *Whole = B.CreateIntrinsic(
      scalableOf(B.getInt32Ty()),
      std::array{aarch64_sve_udot, aarch64_sve_usdot, aarch64_sve_sdot}[Signs],
      {toScalable(B, Sum), toScalable(B, Left.Lanes),
       toScalable(B, Right.Lanes)});
  return fromScalable(B, Whole, Lanes);
}

/// A byte with its top bit flipped, and read with the other sign, is greater by
/// what that bit alone then stands for. Null if that helps nothing.
Value *DotEmitter::withOtherSign(Value *Sum, Bytes Flipped, Bytes Kept) {
  Value *Top = ConstantInt::get(Flipped.Lanes->getType(), SignBit);
  Value *Excess = native(Constant::getNullValue(Sum->getType()),
                         {.Lanes = Top, .Signed = !Flipped.Signed}, Kept);
  if (!Excess)
    return nullptr;
  Bytes Moved{.Lanes = B.CreateXor(Flipped.Lanes, Top),
              .Signed = !Flipped.Signed};
  return B.CreateSub(native(Sum, Moved, Kept), Excess);
}

Value *DotEmitter::byShortsOnX86(Value *Sum, Bytes Left, Bytes Right) {
  if (Left.Signed != Right.Signed && Machine.has("+ssse3")) {
    auto Products = [&](Value *Unsigned) {
      Value *Pairs = call(B, PMADDUBSW, {Unsigned, Right.Lanes});
      return call(B, PMADDWD, {Pairs, ConstantInt::get(Pairs->getType(), 1)});
    };
    // The sum of a pair saturates, unless it is small or has only one term.
    if (Left.Bits + Right.Bits < 16)
      return B.CreateAdd(Sum, Products(Left.Lanes));
    auto Only = [&](unsigned Kept) {
      return Products(
          asIntegers(B, B.CreateAnd(asIntegers(B, Left.Lanes, 16), Kept), 8));
    };
    Value *Even = Only(0x00FF);
    return B.CreateAdd(Sum, B.CreateAdd(Even, Only(0xFF00)));
  }
  auto Extend = [&](Bytes Of, bool Odd) {
    Value *Pairs = asIntegers(B, Of.Lanes, 16);
    Value *OnTop = Odd ? Pairs : B.CreateShl(Pairs, 8);
    return Of.Signed ? B.CreateAShr(OnTop, 8) : B.CreateLShr(OnTop, 8);
  };
  Value *Even = call(B, PMADDWD, {Extend(Left, false), Extend(Right, false)});
  Value *Odd = call(B, PMADDWD, {Extend(Left, true), Extend(Right, true)});
  return B.CreateAdd(Sum, B.CreateAdd(Even, Odd));
}

/// The product of two bytes fits a short.
Value *DotEmitter::byShorts(Value *Sum, Bytes Left, Bytes Right) {
  Type *Shorts = Left.Lanes->getType()->getWithNewBitWidth(16);
  Value *First = B.CreateIntCast(Left.Lanes, Shorts, Left.Signed);
  Value *Products =
      B.CreateMul(First, B.CreateIntCast(Right.Lanes, Shorts, Right.Signed));
  Type *Ty = Sum->getType();
  unsigned Lanes = widthOf(Sum);
  if (!Machine.hasNEON()) {
    for (unsigned Term : seq(4U)) {
      Value *Column =
          B.CreateShuffleVector(Products, createStrideMask(Term, 4, Lanes));
      Sum = B.CreateAdd(Sum, B.CreateIntCast(Column, Ty, Right.Signed));
    }
    return Sum;
  }
  auto Pairs = [&](unsigned Start) {
    return B.CreateIntrinsic(
        Ty, Right.Signed ? aarch64_neon_saddlp : aarch64_neon_uaddlp,
        sliceOf(B, Products, Start, 2 * Lanes));
  };
  Value *Low = Pairs(0);
  Value *High = Pairs(2 * Lanes);
  return Order == Grouping::Any
             ? B.CreateAdd(B.CreateAdd(Sum, Low), High)
             : B.CreateAdd(
                   Sum, B.CreateIntrinsic(Ty, aarch64_neon_addp, {Low, High}));
}

Value *DotEmitter::add(Value *Sum, Bytes Left, Bytes Right) {
  if (Value *Result = native(Sum, Left, Right))
    return Result;
  if (Value *Result = withOtherSign(Sum, Left, Right))
    return Result;
  return Machine.isX86() ? byShortsOnX86(Sum, Left, Right)
                         : byShorts(Sum, Left, Right);
}

/// A small unsigned byte is a signed one too. x86 is best at mixed signs, and
/// Arm at equal ones.
void chooseSigns(const Target &Machine, Bytes &Left, Bytes &Right) {
  for (Bytes *Factor : {&Left, &Right})
    if (!Factor->Signed && Factor->Bits < 8 &&
        (Left.Signed == Right.Signed) == Machine.isX86()) {
      Factor->Signed = true;
      ++Factor->Bits;
    }
  if (Left.Signed && !Right.Signed)
    std::swap(Left, Right);
}

} // namespace

bool hasVNNI(const Target &Machine, unsigned Bits) {
  return (Machine.has("+avx512vnni") && Machine.has("+avx512vl")) ||
         (Machine.has("+avxvnni") && Bits < 512);
}

Value *addDotProducts(IRBuilderBase &B, const Target &Machine, Value *Sum,
                      Bytes Left, Bytes Right, Grouping Order) {
  chooseSigns(Machine, Left, Right);
  // No product may stray into a lane of padding.
  DotEmitter Dots(B, Machine,
                  widthOf(Sum) % FewestLanes == 0 ? Order : Grouping::Adjacent);
  return byRegister(B, Machine, Sum, Left.Lanes, Right.Lanes,
                    [&](Value *Part, Value *First, Value *Second) {
                      Left.Lanes = First;
                      Right.Lanes = Second;
                      return Dots.add(Part, Left, Right);
                    });
}

Value *addShortProducts(IRBuilderBase &B, const Target &Machine, Value *Sum,
                        Value *Left, Value *Right) {
  // The back end fuses the two into VNNI's instruction where that pays.
  return byRegister(B, Machine, Sum, Left, Right,
                    [&](Value *Part, Value *First, Value *Second) {
                      return B.CreateAdd(Part,
                                         call(B, PMADDWD, {First, Second}));
                    });
}

Value *addDistances(IRBuilderBase &B, const Target &Machine, Value *Sum,
                    Value *Left, Value *Right) {
  return byRegister(B, Machine, Sum, Left, Right,
                    [&](Value *Part, Value *First, Value *Second) {
                      Value *Totals = call(B, PSADBW, {First, Second});
                      return B.CreateAdd(Part, asIntegers(B, Totals, 32));
                    });
}

} // namespace lanewise::simd

#include "target/wasm/WebAssembly.h"

#include "support/Vectors.h"

#include "llvm/IR/IntrinsicsWebAssembly.h"

using namespace llvm;

namespace lanewise::wasm {

Value *WebAssemblyTarget::permute(Builder &B, Value *Source,
                                  Value *Indices) const {
  if (Source->getType()->isPtrOrPtrVectorTy() || elementBits(Source) < 8 ||
      elementBits(Source) > 64)
    return Target::permute(B, Source, Indices);
  return permuteByBytes(B, Source, Indices);
}

Value *WebAssemblyTarget::shuffleBytes(Builder &B, Value *Source,
                                       Value *Indices) const {
  return B.CreateIntrinsic(Intrinsic::wasm_swizzle, {Source, Indices});
}

Value *WebAssemblyTarget::rotate(Builder &B, Value *Source, Value *Bits) const {
  Value *Raw = asIntegers(B, Source, 8);
  return shuffleBytes(B, Raw, rotatedIndices(B, Raw, B.CreateLShr(Bits, 3)));
}

/// The back end would call `fmin` for each lane.
bool WebAssemblyTarget::reduces(Intrinsic::ID Reduction, FastMathFlags) const {
  return Reduction != Intrinsic::vector_reduce_fmin &&
         Reduction != Intrinsic::vector_reduce_fmax;
}

Value *WebAssemblyTarget::pack(Builder &B, Value *Low, Value *High,
                               bool Signed) const {
  auto *Narrow =
      FixedVectorType::get(B.getIntNTy(elementBits(Low) / 2), 2 * widthOf(Low));
  return B.CreateIntrinsic(Signed ? Intrinsic::wasm_narrow_signed
                                  : Intrinsic::wasm_narrow_unsigned,
                           {Narrow, Low->getType()}, {Low, High});
}

/// As two dot products of shorts. The relaxed one of bytes is not exact.
Value *WebAssemblyTarget::addByteProducts(Builder &B, Value *Sum, Bytes Left,
                                          Bytes Right, bool Loose) const {
  auto Half = [&](Bytes Factor, unsigned Which) {
    constexpr unsigned Shorts = 8;
    if (Loose)
      return B.CreateIntCast(sliceOf(B, Factor.Lanes, Which * Shorts, Shorts),
                             FixedVectorType::get(B.getInt16Ty(), Shorts),
                             Factor.Signed);
    // A lane that is poison must not spoil its neighbour.
    Value *OnTop = B.CreateShl(asIntegers(B, B.CreateFreeze(Factor.Lanes), 16),
                               Which == 0 ? 8 : 0);
    return Factor.Signed ? B.CreateAShr(OnTop, 8) : B.CreateLShr(OnTop, 8);
  };
  for (unsigned Which : {0, 1}) {
    Value *First = Half(Left, Which);
    Sum = addPairs(B, Sum, First, Half(Right, Which));
  }
  return Sum;
}

Value *WebAssemblyTarget::addPairs(Builder &B, Value *Sum, Value *Left,
                                   Value *Right) const {
  if (elementBits(Left) != 16)
    return Target::addPairs(B, Sum, Left, Right);
  CallInst *Products = B.CreateIntrinsic(Intrinsic::wasm_dot, {Left, Right});
  // LLVM would crash in folding it, if a lane is poison.
  Products->addFnAttr(Attribute::NoBuiltin);
  return B.CreateAdd(Sum, Products);
}

} // namespace lanewise::wasm

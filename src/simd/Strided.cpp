#include "simd/Strided.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ModRef.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

// As arguments, these could be merged with another call's into a variable.
constexpr StringLiteral StrideAttr = "lanewise-stride";
constexpr StringLiteral AlignAttr = "lanewise-align";

} // namespace

CallInst *Strided::create(IRBuilderBase &B, FixedVectorType *Ty,
                          unsigned Stride, Align Alignment,
                          const Operands &In) {
  SmallVector<Value *, 5> Args{In.Base, In.Mask, In.Guard, In.Addresses};
  if (In.Stored)
    Args.push_back(In.Stored);
  auto *Signature = FunctionType::get(
      In.Stored ? B.getVoidTy() : Ty,
      map_to_vector(Args, [](Value *Arg) { return Arg->getType(); }), false);
  std::string Name = formatv("lanewise.strided.{0}.{1}.{2}", Stride,
                             Alignment.value(), *Signature);
  auto *Callee = cast<Function>(B.GetInsertBlock()
                                    ->getModule()
                                    ->getOrInsertFunction(Name, Signature)
                                    .getCallee());
  Callee->addFnAttr(StrideAttr, utostr(Stride));
  Callee->addFnAttr(AlignAttr, utostr(Alignment.value()));
  Callee->setMemoryEffects(
      MemoryEffects::argMemOnly(In.Stored ? ModRefInfo::Mod : ModRefInfo::Ref));
  for (Attribute::AttrKind Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoFree,
        Attribute::NoSync, Attribute::NoCallback})
    Callee->addFnAttr(Kind);
  Callee->addParamAttr(
      0, Attribute::getWithCaptureInfo(B.getContext(), CaptureInfo::none()));
  return B.CreateCall(Callee, Args);
}

std::optional<Strided> Strided::match(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->hasFnAttr(StrideAttr))
    return std::nullopt;
  return Strided(*Call);
}

void Strided::assumeGuard() const {
  Call->setArgOperand(2, ConstantInt::getTrue(Call->getContext()));
}

bool Strided::isGuarded() const {
  return guard() != ConstantInt::getTrue(Call->getContext());
}

bool Strided::isMasked() const {
  return mask() != Constant::getAllOnesValue(mask()->getType());
}

FixedVectorType *Strided::type() const {
  return cast<FixedVectorType>((stored() ? stored() : Call)->getType());
}

unsigned Strided::size() const {
  return Call->getDataLayout().getTypeStoreSize(type()->getElementType());
}

unsigned Strided::stride() const {
  return Call->getCalledFunction()->getFnAttributeAsParsedInteger(StrideAttr);
}

Align Strided::alignment() const {
  return Align(
      Call->getCalledFunction()->getFnAttributeAsParsedInteger(AlignAttr));
}

} // namespace lanewise::simd

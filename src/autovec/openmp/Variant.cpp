#include "autovec/openmp/Variant.h"

#include "analysis/Instructions.h"
#include "support/Vectors.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

using Masking = VariantRules::Mask;

/// Longer ones take much time to make, and other compilers have none.
constexpr unsigned MaxLanes = 1024;

unsigned bitsOf(const Type *Element) {
  return Element->isPointerTy() ? 64 : Element->getScalarSizeInBits();
}

Variant::Passing passingOf(Type *Element, ElementCount Count,
                           const VariantRules &Rules) {
  LLVMContext &Context = Element->getContext();
  if (Element->isIntegerTy(1))
    Element = Type::getInt8Ty(Context);
  if (Count.isScalable()) {
    auto *All = VectorType::get(Element, Count);
    return {.Element = Element, .Lanes = All, .Part = All, .Parts = 1};
  }
  unsigned Bits = bitsOf(Element);
  unsigned Register =
      Element->isFloatingPointTy() ? Rules.RealBits : Rules.IntegerBits;
  unsigned Lanes = std::min(Count.getFixedValue(), Register / Bits);
  VectorType *Vector = FixedVectorType::get(Element, Lanes);
  Type *Part = Vector;
  if (Lanes * Bits < Rules.FewestBits && Rules.PadsShortVectors)
    Part = FixedVectorType::get(Element, Rules.FewestBits / Bits);
  else if (Lanes * Bits < Rules.FewestBits)
    Part = Type::getIntNTy(Context, Lanes * Bits);
  return {.Element = Element,
          .Lanes = Vector,
          .Part = Part,
          .Parts = Count.getFixedValue() / Lanes};
}

/// The type by which the ABI sizes a variant.
Type *characteristicOf(const Variant &Own, LLVMContext &Context) {
  for (const Variant::Passing &Next :
       concat<const Variant::Passing>(ArrayRef(Own.Result), Own.Params))
    if (Next.Element)
      return Next.Element;
  return Type::getInt32Ty(Context);
}

unsigned narrowestOf(const Function &Scalar) {
  unsigned Bits = 64;
  for (const Type *Ty : Scalar.getFunctionType()->subtypes())
    if (!Ty->isVoidTy())
      Bits = std::min(Bits, std::max(8U, bitsOf(Ty)));
  return Bits;
}

Variant::Passing maskOf(const Variant &Own, const Function &Scalar) {
  LLVMContext &Context = Scalar.getContext();
  ElementCount Count = Own.Info.Shape.VF;
  Variant::Passing Mask =
      passingOf(Own.Rules.Masks == Masking::LikeNarrowest
                    ? Type::getIntNTy(Context, narrowestOf(Scalar))
                    : characteristicOf(Own, Context),
                Count, Own.Rules);
  if (Own.Rules.Masks == Masking::Bits ||
      Own.Rules.Masks == Masking::Booleans) {
    unsigned Bits = bitsOf(Mask.Element) == 8 ? 64 : 32;
    Mask.Element = Type::getInt1Ty(Context);
    Mask.Lanes = VectorType::get(Mask.Element, Mask.Lanes->getElementCount());
    Mask.Part = Count.isScalable() ? static_cast<Type *>(Mask.Lanes)
                                   : Type::getIntNTy(Context, Bits);
  }
  return Mask;
}

/// Whether the IR has all that it takes to give each lane this parameter.
bool isSupported(const VFParameter &Param, const Function &Scalar) {
  const Argument &Own = *Scalar.getArg(Param.ParamPos);
  switch (Param.ParamKind) {
  case VFParamKind::Vector:
  case VFParamKind::OMP_Uniform:
  case VFParamKind::OMP_LinearVal:
  case VFParamKind::OMP_LinearValPos:
    return true;
  case VFParamKind::OMP_Linear:
  case VFParamKind::OMP_LinearRef:
    return Own.getType()->isIntOrPtrTy();
  // The step of a pointer is in elements, whose size the IR does not have.
  case VFParamKind::OMP_LinearPos:
    return Own.getType()->isIntegerTy() &&
           static_cast<unsigned>(Param.LinearStepOrPos) < Scalar.arg_size() &&
           Scalar.getArg(Param.LinearStepOrPos)->getType()->isIntegerTy();
  // Nor does it tell a reference to a pointer from one to an integer as wide.
  case VFParamKind::OMP_LinearUVal:
    return has_single_bit(Own.getDereferenceableBytes()) &&
           Own.getDereferenceableBytes() < 8;
  default:
    return false;
  }
}

std::optional<Variant> variantNamed(StringRef Name, const Function &Scalar) {
  std::optional<VFInfo> Info =
      VFABI::tryDemangleForVFABI(Name, Scalar.getFunctionType());
  std::optional<VariantRules> Rules =
      Info ? Architecture::of(Scalar).variantRulesFor(Info->ISA) : std::nullopt;
  if (!Info || !Rules)
    return std::nullopt;
  ElementCount Count = Info->Shape.VF;
  if (Count.isScalable() != (Rules->Masks == Masking::Booleans) ||
      !has_single_bit(Count.getKnownMinValue()) ||
      Count.getKnownMinValue() < 2 || Count.getKnownMinValue() > MaxLanes)
    return std::nullopt;
  Variant Own{.Info = *Info, .Rules = *Rules};
  for (const VFParameter &Param :
       ArrayRef(Info->Shape.Parameters).take_front(Scalar.arg_size())) {
    if (!isSupported(Param, Scalar))
      return std::nullopt;
    Own.Params.push_back(
        is_contained({VFParamKind::Vector, VFParamKind::OMP_LinearVal,
                      VFParamKind::OMP_LinearValPos},
                     Param.ParamKind)
            ? passingOf(Scalar.getArg(Param.ParamPos)->getType(), Count, *Rules)
            : Variant::Passing());
  }
  if (!Scalar.getReturnType()->isVoidTy())
    Own.Result = passingOf(Scalar.getReturnType(), Count, *Rules);
  if (Info->isMasked())
    Own.Mask = maskOf(Own, Scalar);
  return Own;
}

} // namespace

SmallVector<Variant, 0> Variant::allOf(const Function &Scalar) {
  SmallVector<std::string> Names;
  for (Attribute Attr : Scalar.getAttributes().getFnAttrs())
    if (Attr.isStringAttribute() && Attr.getKindAsString().starts_with("_ZGV"))
      Names.push_back(Attr.getKindAsString().str());
  if (Names.empty() || Scalar.isVarArg() ||
      any_of(Scalar.args(),
             [](const Argument &Own) {
               return Own.hasPointeeInMemoryValueAttr();
             }) ||
      !all_of(Scalar.getFunctionType()->subtypes(),
              [](const Type *Ty) { return Ty->isVoidTy() || isLaneType(Ty); }))
    return {};
  SmallVector<Variant, 0> All;
  for (unsigned Index = 0; Index < Names.size(); ++Index) {
    std::optional<Variant> Own = variantNamed(Names[Index], Scalar);
    if (!Own)
      continue;
    for (const std::string &Other : Architecture::of(Scalar).variantsBeside(
             Own->Info, narrowestOf(Scalar),
             characteristicOf(*Own, Scalar.getContext())->isFloatingPointTy()))
      if (!is_contained(Names, Other))
        Names.push_back(Other);
    All.push_back(std::move(*Own));
  }
  return All;
}

FunctionType *Variant::type(const Function &Scalar) const {
  LLVMContext &Context = Scalar.getContext();
  SmallVector<Type *> Types;
  Type *Returned = Type::getVoidTy(Context);
  if (returnsInMemory())
    Types.push_back(PointerType::getUnqual(Context));
  else if (Result.Parts != 0)
    Returned = Result.Parts == 1 ? Result.Part
                                 : ArrayType::get(Result.Part, Result.Parts);
  for (auto [Own, Given] : zip_equal(Params, Scalar.args()))
    Types.append(std::max(1U, Own.Parts),
                 Own.Part ? Own.Part : Given.getType());
  Types.append(Mask.Parts, Mask.Part);
  return FunctionType::get(Returned, Types, /*isVarArg=*/false);
}

Function *Variant::declare(Function &Scalar) const {
  if (Function *Known = Scalar.getParent()->getFunction(Info.VectorName))
    return Known;
  // The function may have been compiled by a Clang that makes no variants.
  Function *New = Function::Create(type(Scalar), Function::ExternalWeakLinkage,
                                   Info.VectorName, Scalar.getParent());
  New->setCallingConv(Rules.Convention);
  New->setDoesNotThrow();
  if (returnsInMemory())
    New->addParamAttr(
        0, Attribute::getWithStructRetType(
               Scalar.getContext(), ArrayType::get(Result.Part, Result.Parts)));
  return New;
}

Value *toArgument(IRBuilderBase &B, Value *Lanes, const Variant::Passing &As) {
  if (As.Part == As.Lanes)
    return Lanes;
  if (const auto *Padded = dyn_cast<FixedVectorType>(As.Part))
    return sliceOf(B, Lanes, 0, Padded->getNumElements());
  return B.CreateZExt(
      B.CreateBitCast(Lanes, B.getIntNTy(As.Lanes->getPrimitiveSizeInBits())),
      As.Part);
}

Value *fromArgument(IRBuilderBase &B, Value *Part, const Variant::Passing &As) {
  if (As.Part == As.Lanes)
    return Part;
  if (As.Part->isVectorTy())
    return sliceOf(B, Part, 0, As.Lanes->getElementCount().getFixedValue());
  return B.CreateBitCast(
      B.CreateTrunc(Part, B.getIntNTy(As.Lanes->getPrimitiveSizeInBits())),
      As.Lanes);
}

} // namespace lanewise::autovec

#include "autovec/openmp/DefineVariant.h"

#include "analysis/Promise.h"
#include "autovec/openmp/Clauses.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

class VariantDefiner {
public:
  VariantDefiner(const Variant &Own, Function &Scalar)
      : Own(Own), Scalar(Scalar), F(*Own.declare(Scalar)),
        B(BasicBlock::Create(F.getContext(), "", &F)),
        Next(F.arg_begin() + Own.returnsInMemory()) {}

  Function *run();

private:
  void copyProperties();
  AllocaInst *createArray(Type *Element);
  Value *partOf(Value *Array, VectorType *Lanes, unsigned Index);
  Value *takeVector(const Variant::Passing &As);
  Value *loadLane(Value *Array, Type *Element);
  Value *argumentInLane(const VFParameter &Param);
  void returnVector(Value *Array);

  const Variant &Own;
  Function &Scalar;
  Function &F;
  IRBuilder<> B;
  Function::arg_iterator Next;
  /// For each parameter of the scalar function, an array or a scalar.
  SmallVector<Value *> Given;
  Value *Lane = nullptr;
};

void VariantDefiner::copyProperties() {
  AttrBuilder Attrs(F.getContext());
  for (Attribute Attr : Scalar.getAttributes().getFnAttrs())
    if (Attr.isStringAttribute()
            ? !Attr.getKindAsString().starts_with("_ZGV")
            : is_contained({Attribute::UWTable, Attribute::StrictFP,
                            Attribute::OptimizeForSize},
                           Attr.getKindAsEnum()))
      Attrs.addAttribute(Attr);
  F.addFnAttrs(Attrs);
  F.addFnAttr("target-features",
              (Scalar.getFnAttribute("target-features").getValueAsString() +
               "," + Own.Rules.Feature)
                  .str());
  for (StringRef Width : {"min-legal-vector-width", "prefer-vector-width"})
    F.addFnAttr(Width, std::to_string(Own.Rules.RealBits));
  // Each file that uses an inline function makes its own variants.
  bool IsExported = !Scalar.isDiscardableIfUnused();
  F.setLinkage(IsExported ? Scalar.getLinkage() : Function::InternalLinkage);
  if (IsExported) {
    F.setVisibility(Scalar.getVisibility());
    F.setDSOLocal(Scalar.isDSOLocal());
  }
  if (DISubprogram *Source = Scalar.getSubprogram()) {
    DIBuilder Info(*F.getParent(), /*AllowUnresolved=*/false,
                   Source->getUnit());
    F.setSubprogram(Info.createFunction(
        Source->getFile(), F.getName(), "", Source->getFile(),
        Source->getLine(),
        Info.createSubroutineType(Info.getOrCreateTypeArray({})),
        Source->getLine(), DINode::FlagArtificial,
        DISubprogram::SPFlagDefinition));
    Info.finalizeSubprogram(F.getSubprogram());
    B.SetCurrentDebugLocation(DILocation::get(F.getContext(), Source->getLine(),
                                              0, F.getSubprogram()));
  }
}

AllocaInst *VariantDefiner::createArray(Type *Element) {
  AllocaInst *Array =
      IRBuilder<>(&F.front(), F.front().begin())
          .CreateAlloca(VectorType::get(Element, Own.Info.Shape.VF));
  // SVE's part of the stack has no greater alignment.
  if (Own.Info.Shape.VF.isScalable())
    Array->setAlignment(std::min(Array->getAlign(), Align(16)));
  return Array;
}

Value *VariantDefiner::partOf(Value *Array, VectorType *Lanes, unsigned Index) {
  return B.CreateConstGEP1_64(Lanes->getElementType(), Array,
                              uint64_t{Index} *
                                  Lanes->getElementCount().getKnownMinValue());
}

/// Puts the next arguments into an array. A Boolean takes a byte there.
Value *VariantDefiner::takeVector(const Variant::Passing &As) {
  Type *Element = As.Element->isIntegerTy(1) ? B.getInt8Ty() : As.Element;
  auto *Lanes = VectorType::get(Element, As.Lanes->getElementCount());
  Value *Array = createArray(Element);
  for (unsigned Index : seq(As.Parts))
    B.CreateAlignedStore(B.CreateZExt(fromArgument(B, Next++, As), Lanes),
                         partOf(Array, Lanes, Index), Align(1));
  return Array;
}

Value *VariantDefiner::loadLane(Value *Array, Type *Element) {
  Type *Stored = Element->isIntegerTy(1) ? B.getInt8Ty() : Element;
  return B.CreateTrunc(B.CreateLoad(Stored, B.CreateGEP(Stored, Array, Lane)),
                       Element);
}

Value *VariantDefiner::argumentInLane(const VFParameter &Param) {
  Value *First = Given[Param.ParamPos];
  const Argument &Formal = *Scalar.getArg(Param.ParamPos);
  if (Own.isVector(Param.ParamPos))
    return loadLane(First, Formal.getType());
  if (Param.ParamKind == VFParamKind::OMP_Uniform)
    return First;
  Value *Moved = B.CreateMul(
      Lane, Param.ParamKind == VFParamKind::OMP_LinearPos
                ? B.CreateIntCast(
                      Given[Param.LinearStepOrPos], B.getInt64Ty(),
                      !Scalar.getArg(Param.LinearStepOrPos)->hasZExtAttr())
                : B.getInt64(Param.LinearStepOrPos));
  auto Advance = [&](Value *Start) {
    return Start->getType()->isPointerTy()
               ? B.CreatePtrAdd(Start, Moved)
               : B.CreateAdd(Start, B.CreateTrunc(Moved, Start->getType()));
  };
  if (Param.ParamKind != VFParamKind::OMP_LinearUVal)
    return Advance(First);
  Type *Counter = B.getIntNTy(8 * Formal.getDereferenceableBytes());
  Value *Copy = B.CreateGEP(Counter, createArray(Counter), Lane);
  B.CreateStore(Advance(B.CreateLoad(Counter, First)), Copy);
  return Copy;
}

void VariantDefiner::returnVector(Value *Array) {
  const Variant::Passing &As = Own.Result;
  Value *All = nullptr;
  for (unsigned Index : seq(As.Parts)) {
    Value *Part = toArgument(
        B,
        B.CreateAlignedLoad(As.Lanes, partOf(Array, As.Lanes, Index), Align(1)),
        As);
    if (Own.returnsInMemory())
      B.CreateAlignedStore(Part, partOf(F.getArg(0), As.Lanes, Index),
                           Align(1));
    else if (As.Parts == 1)
      All = Part;
    else
      All = B.CreateInsertValue(All ? All : PoisonValue::get(F.getReturnType()),
                                Part, Index);
  }
  B.CreateRet(All);
}

Function *VariantDefiner::run() {
  copyProperties();
  for (const Variant::Passing &As : Own.Params)
    Given.push_back(As.Parts == 0 ? Next++ : takeVector(As));
  Value *Mask = Own.Mask.Parts == 0 ? nullptr : takeVector(Own.Mask);
  Value *Results =
      Own.Result.Parts == 0 ? nullptr : createArray(Own.Result.Element);
  ElementCount Lanes = Own.Info.Shape.VF;
  Value *Count = B.CreateElementCount(B.getInt64Ty(), Lanes);
  Instruction *End = B.CreateUnreachable();
  auto [Body, Index] =
      SplitBlockAndInsertSimpleForLoop(Count, End->getIterator());
  Lane = Index;
  BasicBlock *Header = Body->getParent();
  B.SetInsertPoint(Header, Body->getIterator());
  if (Mask) {
    Value *Bits = loadLane(Mask, Own.Mask.Element);
    if (Bits->getType()->isFloatingPointTy())
      Bits = B.CreateBitCast(
          Bits, B.getIntNTy(Bits->getType()->getScalarSizeInBits()));
    Instruction *Then =
        SplitBlockAndInsertIfThen(B.CreateIsNotNull(Bits), Body, false);
    B.SetInsertPoint(Then->getParent(), Then->getIterator());
  }
  SmallVector<Value *> Args;
  for (unsigned Position : seq(Scalar.arg_size()))
    Args.push_back(argumentInLane(Own.Info.Shape.Parameters[Position]));
  CallInst *Call = B.CreateCall(&Scalar, Args);
  Call->setCallingConv(Scalar.getCallingConv());
  Call->setAttributes(
      Scalar.getAttributes().removeFnAttributes(F.getContext()));
  Call->addFnAttr(Attribute::get(F.getContext(), StaysScalarAttr));
  if (Results)
    B.CreateStore(B.CreateZExt(Call, Own.Result.Element),
                  B.CreateGEP(Own.Result.Element, Results, Lane));
  B.SetInsertPoint(End->getParent());
  End->eraseFromParent();
  returnVector(Results);

  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  Loop &L = *Loops.getLoopFor(Header);
  L.getLoopLatch()->getTerminator()->setDebugLoc(B.getCurrentDebugLocation());
  Promise{.From = Promise::Source::Variant,
          .Lanes = Lanes.isScalable() ? 0 : Lanes.getFixedValue()}
      .attachTo(L, /*Independent=*/!reachesOrderedRegion(Scalar));
  // It has to be a loop still when the vectorizer comes to it.
  L.setLoopAlreadyUnrolled();
  return &F;
}

} // namespace

Function *defineVariant(const Variant &Own, Function &Scalar) {
  return VariantDefiner(Own, Scalar).run();
}

} // namespace lanewise::autovec

#include "autovec/openmp/CallVariant.h"

#include "autovec/openmp/Variant.h"
#include "block/ir/Math.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::autovec {

using block::Block;

namespace {

bool suits(const VFParameter &Param, const block::Widened &Given) {
  switch (Param.ParamKind) {
  case VFParamKind::Vector:
    return true;
  case VFParamKind::OMP_Uniform:
    return Given.Value.isScalar();
  case VFParamKind::OMP_Linear:
  case VFParamKind::OMP_LinearRef:
    return Given.Form && !Given.Form->Guard && Given.Form->Rows.isScalar() &&
           Given.Form->constantStride(0) == Param.LinearStepOrPos;
  default:
    return false;
  }
}

class VariantCaller {
public:
  VariantCaller(CallInst &Call, const block::Shape &Whole,
                const block::Mask &Active, block::Builder &B,
                block::ValueTable &Values)
      : Call(Call), Scalar(*Call.getCalledFunction()), Whole(Whole),
        Active(Active), B(B), Values(Values) {}

  Function *run();

private:
  bool isUsable(const Variant &Own);
  void pass(const Block &Lanes, unsigned First, const Variant::Passing &As,
            SmallVectorImpl<Value *> &Args);
  Block maskFor(const Variant::Passing &As);
  void callOnce(const Variant &Own, Function &Callee, unsigned First);

  CallInst &Call;
  Function &Scalar;
  const block::Shape &Whole;
  const block::Mask &Active;
  block::Builder &B;
  block::ValueTable &Values;
  /// The parts of the result so far.
  SmallVector<Value *> Results;
};

bool VariantCaller::isUsable(const Variant &Own) {
  ElementCount Lanes = Own.Info.Shape.VF;
  const Function *Known = Scalar.getParent()->getFunction(Own.Info.VectorName);
  return Lanes.isFixed() && Lanes.getFixedValue() <= Whole.size() &&
         (Own.Info.isMasked() || Active.isAll()) &&
         hasFeature(B.body().source(), Own.Rules.Feature) &&
         Own.Rules.RealBits <= B.target().registerBits() &&
         (Known ? Known->getFunctionType() == Own.type(Scalar)
                : Scalar.isDeclarationForLinker()) &&
         all_of(Call.args(), [&](const Use &Arg) {
           return suits(Own.Info.Shape.Parameters[Arg.getOperandNo()],
                        Values[Arg]);
         });
}

void VariantCaller::pass(const Block &Lanes, unsigned First,
                         const Variant::Passing &As,
                         SmallVectorImpl<Value *> &Args) {
  Value *All =
      B.cast(Instruction::ZExt, B.broadcast(Lanes, Whole), As.Element).value();
  unsigned Each = As.Lanes->getElementCount().getFixedValue();
  for (unsigned Part : seq(As.Parts))
    Args.push_back(
        toArgument(B, sliceOf(B, All, First + (Part * Each), Each), As));
}

Block VariantCaller::maskFor(const Variant::Passing &As) {
  return B.map(B.broadcast(Active.toBlock(B), Whole), As.Element,
               [&](ArrayRef<Value *> In) {
                 Type *Ty = In[0]->getType();
                 unsigned Bits = B.dataLayout().getTypeSizeInBits(As.Element);
                 return B.CreateBitOrPointerCast(
                     B.CreateSExt(In[0], Ty->getWithNewBitWidth(Bits)),
                     Ty->getWithNewType(As.Element));
               });
}

void VariantCaller::callOnce(const Variant &Own, Function &Callee,
                             unsigned First) {
  const Variant::Passing &Result = Own.Result;
  SmallVector<Value *> Args;
  if (Own.returnsInMemory())
    Args.push_back(B.createSlot(Callee.getParamStructRetType(0)));
  for (auto [Arg, As] : zip_equal(Call.args(), Own.Params)) {
    const block::Widened &Given = Values[Arg];
    if (As.Parts != 0)
      pass(B.freeze(Given.Value), First, As, Args);
    else if (Given.Value.isScalar())
      Args.push_back(Given.Value.scalar());
    else
      Args.push_back(
          B.CreateTrunc(Given.Form.value().at(B, {First}), Arg->getType()));
  }
  if (Own.Info.isMasked())
    pass(maskFor(Own.Mask), First, Own.Mask, Args);
  CallInst *Wide = B.CreateCall(&Callee, Args);
  Wide->setCallingConv(Callee.getCallingConv());
  for (unsigned Index : seq(Result.Parts)) {
    Value *Part = Wide;
    if (Own.returnsInMemory())
      Part = B.CreateLoad(Result.Part,
                          B.CreateConstGEP1_64(Result.Part, Args[0], Index));
    else if (Result.Parts > 1)
      Part = B.CreateExtractValue(Wide, Index);
    Results.push_back(fromArgument(B, Part, Result));
  }
}

Function *VariantCaller::run() {
  SmallVector<Variant, 0> All = Variant::allOf(Scalar);
  erase_if(All, [&](const Variant &Own) { return !isUsable(Own); });
  if (All.empty())
    return nullptr;
  auto Merit = [](const Variant &Own) {
    return std::tuple(
        count_if(Own.Params, [](const auto &As) { return As.Parts == 0; }),
        Own.Info.ISA, Own.Info.Shape.VF.getFixedValue(), !Own.Info.isMasked());
  };
  const Variant &Best = *std::ranges::max_element(All, {}, Merit);
  Function *Callee = Best.declare(Scalar);
  auto Scope = B.under(B.where(Active.any(B)));
  for (unsigned First = 0; First < Whole.size();
       First += Best.Info.Shape.VF.getFixedValue())
    callOnce(Best, *Callee, First);
  if (!Results.empty())
    Values.define(&Call,
                  {B.cast(Instruction::Trunc, Block(Whole, join(B, Results)),
                          Call.getType())});
  return Callee;
}

} // namespace

Function *callVariant(CallInst &Call, const block::Shape &Whole,
                      const block::Mask &Active, block::Builder &B,
                      block::ValueTable &Values) {
  return Call.getCalledFunction() && !block::isVectorMath(Call) &&
                 !Call.hasFnAttr(StaysScalarAttr)
             ? VariantCaller(Call, Whole, Active, B, Values).run()
             : nullptr;
}

} // namespace lanewise::autovec

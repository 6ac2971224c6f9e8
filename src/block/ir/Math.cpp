#include "block/ir/Math.h"

#include "block/ir/Op.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/VFABIDemangler.h"

using namespace llvm;

namespace lanewise::block {

using Kind = MathFunction::Kind;

namespace {

constexpr MathFunction Functions[] = {
    {"exp", 1, 16},
    {"exp2", 1, 15},
    {"exp10", 1, 25},
    {"expm1", 1, 21},
    {"sinh", 1, 30},
    {"cosh", 1, 23},
    {"tanh", 1, 28},
    {"erf", 1, 65},
    {"erfc", 1, 57},
    {"log", 1, 20},
    {"log2", 1, 20},
    {"log10", 1, 44},
    {"log1p", 1, 34},
    {"asinh", 1, 52},
    {"acosh", 1, 48},
    {"atanh", 1, 42, Kind::Approximate, /*Idle=*/0},
    {"pow", 2, 64},
    {"cbrt", 1, 48},
    {"sin", 1, 23},
    {"cos", 1, 23},
    {"tan", 1, 28},
    {"asin", 1, 24},
    {"acos", 1, 27},
    {"atan", 1, 23},
    {"atan2", 2, 34},
    {"hypot", 2, 12},
    {"ldexp", 2, 8, Kind::Exact},
    {"scalbn", 2, 8, Kind::Exact},
    {"fmod", 2, 20, Kind::Exact},
    {"floor", 1, 9, Kind::Rounding},
    {"ceil", 1, 9, Kind::Rounding},
    {"trunc", 1, 9, Kind::Rounding},
    {"round", 1, 14, Kind::Rounding},
    {"rint", 1, 6, Kind::Rounding},
    {"nearbyint", 1, 6, Kind::Rounding},
    {"roundeven", 1, 24, Kind::Rounding},
};

/// The one that \p I calls on scalars, or null.
const MathFunction *calleeOf(const Instruction &I) {
  Type *Ty = I.getType();
  if (!Ty->isFloatingPointTy() || Ty->getPrimitiveSizeInBits() > 64)
    return nullptr;
  if (I.getOpcode() == Instruction::FRem)
    return MathFunction::named("fmod");
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->isDeclaration() || Call->isStrictFP())
    return nullptr;
  StringRef Name = Callee->getName();
  if (Name.consume_front("llvm."))
    return MathFunction::named(Name.split('.').first);
  if (Call->isNoBuiltin() ||
      !(Ty->isDoubleTy() || (Ty->isFloatTy() && Name.consume_back("f"))))
    return nullptr;
  const MathFunction *Fn = MathFunction::named(Name);
  if (!Fn || Call->arg_size() != Fn->Arity)
    return nullptr;
  SmallVector<Type *, 2> Params(Fn->Arity, Ty);
  if (Name == "ldexp" || Name == "scalbn")
    Params.back() = Type::getInt32Ty(I.getContext());
  return equal(Params, Call->getFunctionType()->params()) ? Fn : nullptr;
}

} // namespace

const MathFunction *MathFunction::named(StringRef Name) {
  const auto *Found = find_if(
      Functions, [&](const MathFunction &Fn) { return Fn.Name == Name; });
  return Found == std::end(Functions) ? nullptr : Found;
}

const MathFunction *MathFunction::calledBy(const Instruction &I) {
  return I.mayReadOrWriteMemory() ? nullptr : calleeOf(I);
}

bool callsMath(const Instruction &I) { return calleeOf(I) != nullptr; }

void allowVectorMath(Instruction &I) {
  if (const MathFunction *Fn = MathFunction::calledBy(I);
      Fn && Fn->Result == Kind::Approximate)
    I.setHasApproxFunc(true);
}

bool isInVectorLibrary(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->hasFnAttr(VFABI::MappingsAttrName))
    return false;
  // Any register can be cut up for such a form.
  return any_of(VFDatabase::getMappings(*Call), [&](const VFInfo &Form) {
    ElementCount Lanes = Form.Shape.VF;
    return Lanes.isFixed() && !Form.isMasked() &&
           Lanes.getFixedValue() * I.getType()->getScalarSizeInBits() <=
               NarrowestRegister;
  });
}

bool isVectorMath(const Instruction &I) {
  const MathFunction *Fn = MathFunction::calledBy(I);
  return Fn && Fn->Result != Kind::Rounding &&
         (Fn->Result == Kind::Exact || I.hasApproxFunc() ||
          isInVectorLibrary(I));
}

bool isEmulatedRounding(const Instruction &I, const Target &Machine) {
  const MathFunction *Fn = MathFunction::calledBy(I);
  return Fn && Fn->Result == Kind::Rounding && !Machine.roundsVectors();
}

std::optional<unsigned> vectorMathCost(const Instruction &I) {
  Type *Element = I.getType()->getScalarType();
  if (std::optional<Op> Own = Op::of(&I); Own && Own->Is == Opcode::Math)
    return MathFunction::named(Own->Function)->costFor(Element);
  if (isVectorMath(I))
    return MathFunction::calledBy(I)->costFor(Element);
  return std::nullopt;
}

} // namespace lanewise::block

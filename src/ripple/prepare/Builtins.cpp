#include "ripple/prepare/Builtins.h"

#include "block/ir/Math.h"
#include "ripple/Constructs.h"
#include "ripple/Tags.h"
#include "ripple/shapes/Variance.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

void replace(CallInst &Call, Value *Result) {
  Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
}

Value *saturate(CallInst &Call, Construct Kind) {
  using namespace Intrinsic;
  IRBuilder<> B(&Call);
  bool Signed = isSigned(Call);
  Value *Left = Call.getArgOperand(0);
  Value *Right = Call.getArgOperand(1);
  if (Kind == Construct::AddSat)
    return B.CreateBinaryIntrinsic(Signed ? sadd_sat : uadd_sat, Left, Right);
  if (Kind == Construct::SubSat)
    return B.CreateBinaryIntrinsic(Signed ? ssub_sat : usub_sat, Left, Right);

  // The intrinsic is poison from the width on. Two shifts reach that far.
  Type *Ty = Call.getType();
  Value *Most = ConstantInt::get(Ty, Ty->getIntegerBitWidth() - 1);
  for (Value *Amount :
       {B.CreateSelect(B.CreateICmpUGT(Right, Most), Most, Right),
        B.CreateZExt(B.CreateICmpUGT(Right, Most), Ty)})
    Left = B.CreateBinaryIntrinsic(Signed ? sshl_sat : ushl_sat, Left, Amount);
  return Left;
}

/// The result and the flag of \p Checked as separate numbers, since a block of
/// pairs has no vector form.
Value *expandOverflow(WithOverflowInst &Checked) {
  IRBuilder<> B(&Checked);
  Type *Ty = Checked.getLHS()->getType();
  auto Widen = [&](Value *V) {
    return B.CreateIntCast(V, Ty->getExtendedType(), Checked.isSigned());
  };
  Value *Result =
      B.CreateBinOp(Checked.getBinaryOp(), Checked.getLHS(), Checked.getRHS());
  Value *Overflows = nullptr;
  if (Checked.getBinaryOp() == Instruction::Mul) {
    Value *Exact = Widen(Checked.getLHS());
    Exact = B.CreateMul(Exact, Widen(Checked.getRHS()));
    Overflows = B.CreateICmpNE(Exact, Widen(Result));
  } else {
    Intrinsic::ID Saturating =
        Checked.getBinaryOp() == Instruction::Add
            ? (Checked.isSigned() ? Intrinsic::sadd_sat : Intrinsic::uadd_sat)
            : (Checked.isSigned() ? Intrinsic::ssub_sat : Intrinsic::usub_sat);
    Overflows = B.CreateICmpNE(
        B.CreateBinaryIntrinsic(Saturating, Checked.getLHS(), Checked.getRHS()),
        Result);
  }
  return B.CreateInsertValue(
      B.CreateInsertValue(PoisonValue::get(Checked.getType()), Result, 0),
      Overflows, 1);
}

/// Whether \p Call is to `sincos`, and has a place for each lane's results.
bool isSinCos(const CallInst &Call, const TargetLibraryInfo &Library,
              const Variance &Varying) {
  LibFunc Known{};
  return Library.getLibFunc(Call, Known) && !Call.isStrictFP() &&
         (Known == LibFunc_sincos || Known == LibFunc_sincosf) &&
         all_of(drop_begin(Call.args()), [&](const Value *Place) {
           return isa<AllocaInst>(getUnderlyingObject(Place)) ||
                  Varying.varies(Place);
         });
}

/// Rewrites the function or the intrinsic as a sine and a cosine.
void splitSinCos(CallInst &Call) {
  IRBuilder<> B(&Call);
  Value *Sine = B.CreateUnaryIntrinsic(Intrinsic::sin, Call.getArgOperand(0));
  Value *Cosine = B.CreateUnaryIntrinsic(Intrinsic::cos, Call.getArgOperand(0));
  if (isa<IntrinsicInst>(Call)) {
    Value *First =
        B.CreateInsertValue(PoisonValue::get(Call.getType()), Sine, 0);
    replace(Call, B.CreateInsertValue(First, Cosine, 1));
    return;
  }
  B.CreateStore(Sine, Call.getArgOperand(1));
  B.CreateStore(Cosine, Call.getArgOperand(2));
  Call.eraseFromParent();
}

/// How \p Call rounds, if it is to `lrint`, `lround` or one of their kin.
Intrinsic::ID roundingOf(const CallInst &Call) {
  if (is_contained({Intrinsic::lrint, Intrinsic::llrint},
                   Call.getIntrinsicID()))
    return Intrinsic::rint;
  if (is_contained({Intrinsic::lround, Intrinsic::llround},
                   Call.getIntrinsicID()))
    return Intrinsic::round;
  // LLVM's table of library functions lacks these.
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Call.isNoBuiltin() ||
      Call.isStrictFP() || Call.arg_size() != 1 ||
      !Call.getArgOperand(0)->getType()->isFloatingPointTy() ||
      !Call.getType()->isIntegerTy())
    return Intrinsic::not_intrinsic;
  return StringSwitch<Intrinsic::ID>(Callee->getName())
      .Cases({"lrint", "lrintf", "llrint", "llrintf"}, Intrinsic::rint)
      .Cases({"lround", "lroundf", "llround", "llroundf"}, Intrinsic::round)
      .Default(Intrinsic::not_intrinsic);
}

/// Out of range, the C library's result is some number and not poison.
Value *roundToInteger(CallInst &Call, Intrinsic::ID Rounding) {
  IRBuilder<> B(&Call);
  return B.CreateFreeze(B.CreateFPToSI(
      B.CreateUnaryIntrinsic(Rounding, Call.getArgOperand(0)), Call.getType()));
}

/// Whether \p Call is to the runtime's complex product or quotient. Clang takes
/// the product there only for the lanes that came out as NaN.
bool isComplexArithmetic(const CallInst &Call) {
  return !Call.isStrictFP() &&
         is_contained({"__mulsc3", "__muldc3", "__divsc3", "__divdc3"},
                      Call.getCalledOperand()->getName());
}

} // namespace

bool isMath(const CallInst &Call, const TargetLibraryInfo &Library) {
  auto IsNumber = [](const Value *V) {
    return V->getType()->isFloatingPointTy() || V->getType()->isIntegerTy();
  };
  if (!isa<IntrinsicInst>(Call) && block::callsMath(Call))
    return true;
  LibFunc Known{};
  return Library.getLibFunc(Call, Known) && !Call.isStrictFP() &&
         IsNumber(&Call) && Call.arg_size() != 0 &&
         all_of(Call.args(), IsNumber) &&
         Call.getArgOperand(0)->getType()->isFloatingPointTy();
}

void lowerSaturation(Module &M) {
  for (Function &F : M) {
    std::optional<Construct> Kind = constructOf(F);
    if (Kind != Construct::AddSat && Kind != Construct::SubSat &&
        Kind != Construct::ShlSat)
      continue;
    for (User *U : make_early_inc_range(F.users()))
      if (auto *Call = dyn_cast<CallInst>(U);
          Call && Call->getCalledFunction() == &F)
        replace(*Call, saturate(*Call, *Kind));
  }
}

void lowerBuiltins(Function &F, const TargetLibraryInfo &Library) {
  Variance Varying(F);
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (isa<CallInst>(I) &&
        (Varying.hasVaryingOperand(I) || I.hasMetadata(PlainCallMD)))
      Calls.push_back(cast<CallInst>(&I));

  for (CallInst *Call : Calls) {
    if (Call->getIntrinsicID() == Intrinsic::is_constant) {
      replace(*Call, ConstantInt::getFalse(F.getContext()));
    } else if (Call->getIntrinsicID() == Intrinsic::objectsize) {
      replace(*Call,
              lowerObjectSizeCall(cast<IntrinsicInst>(Call), F.getDataLayout(),
                                  &Library, /*MustSucceed=*/true));
    } else if (auto *Checked = dyn_cast<WithOverflowInst>(Call)) {
      replace(*Call, expandOverflow(*Checked));
    } else if (Call->getIntrinsicID() == Intrinsic::sincos ||
               isSinCos(*Call, Library, Varying)) {
      splitSinCos(*Call);
    } else if (isComplexArithmetic(*Call)) {
      Call->setDoesNotAccessMemory();
    } else if (Intrinsic::ID Rounding = roundingOf(*Call)) {
      replace(*Call, roundToInteger(*Call, Rounding));
    } else if (isMath(*Call, Library)) {
      Call->setDoesNotAccessMemory();
      if (Intrinsic::ID ID = getIntrinsicForCallSite(*Call, &Library))
        replace(*Call, IRBuilder<>(Call).CreateIntrinsic(
                           Call->getType(), ID,
                           SmallVector<Value *>(Call->args()), Call));
    }
  }
}

} // namespace lanewise::ripple

#include "simd/Math.h"

#include "simd/MathFunctions.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/VFABIDemangler.h"
#include "llvm/Support/FormatVariadic.h"

#include <variant>

using namespace llvm;

namespace lanewise::simd {

namespace {

using math::Num;

constexpr StringLiteral PendingPrefix = "lanewise.math.";
constexpr unsigned NarrowestRegister = 128;

enum class Kind {
  Approximate,
  Exact,
  /// Exact, and one instruction on most targets.
  Rounding,
};

struct MathFunction {
  /// In C, for doubles. LLVM's intrinsic, if there is one, has the same.
  StringLiteral Name;
  std::variant<Num (*)(Num), Num (*)(Num, Num)> Emit;
  /// Instructions for floats on AVX2. Doubles take about half as many again.
  unsigned Cost;
  Kind Result = Kind::Approximate;

  unsigned arity() const { return Emit.index() + 1; }
};

constexpr MathFunction Functions[] = {
    {"exp", math::exp, 16},
    {"exp2", math::exp2, 15},
    {"exp10", math::exp10, 25},
    {"expm1", math::expm1, 21},
    {"sinh", math::sinh, 30},
    {"cosh", math::cosh, 23},
    {"tanh", math::tanh, 28},
    {"erf", math::erf, 65},
    {"erfc", math::erfc, 57},
    {"log", math::log, 20},
    {"log2", math::log2, 20},
    {"log10", math::log10, 44},
    {"log1p", math::log1p, 34},
    {"asinh", math::asinh, 52},
    {"acosh", math::acosh, 48},
    {"atanh", math::atanh, 42},
    {"pow", math::pow, 64},
    {"cbrt", math::cbrt, 48},
    {"sin", math::sin, 23},
    {"cos", math::cos, 23},
    {"tan", math::tan, 28},
    {"asin", math::asin, 24},
    {"acos", math::acos, 27},
    {"atan", math::atan, 23},
    {"atan2", math::atan2, 34},
    {"hypot", math::hypot, 12},
    {"ldexp", math::ldexp, 8, Kind::Exact},
    {"floor", math::floor, 9, Kind::Rounding},
    {"ceil", math::ceil, 9, Kind::Rounding},
    {"trunc", math::trunc, 9, Kind::Rounding},
    {"round", math::round, 10, Kind::Rounding},
    {"rint", math::roundToNearest, 6, Kind::Rounding},
    {"nearbyint", math::roundToNearest, 6, Kind::Rounding},
    {"roundeven", math::roundToNearest, 6, Kind::Rounding},
};

const MathFunction *functionNamed(StringRef Name) {
  const auto *Found = find_if(
      Functions, [&](const MathFunction &Fn) { return Fn.Name == Name; });
  return Found == std::end(Functions) ? nullptr : Found;
}

/// The one that \p I calls on scalars, with no effect on `errno`; or null.
const MathFunction *calledFunction(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  Type *Ty = I.getType();
  if (!Callee || !Callee->isDeclaration() || !Call->doesNotAccessMemory() ||
      Call->isStrictFP() || !Ty->isFloatingPointTy() ||
      Ty->getPrimitiveSizeInBits() > 64)
    return nullptr;
  StringRef Name = Callee->getName();
  if (Name.consume_front("llvm."))
    return functionNamed(Name.split('.').first);
  if (Call->isNoBuiltin() ||
      !(Ty->isDoubleTy() || (Ty->isFloatTy() && Name.consume_back("f"))))
    return nullptr;
  const MathFunction *Fn = functionNamed(Name);
  if (!Fn || Call->arg_size() != Fn->arity())
    return nullptr;
  SmallVector<Type *, 2> Params(Fn->arity(), Ty);
  if (Name == "ldexp")
    Params.back() = Type::getInt32Ty(I.getContext());
  return equal(Params, Call->getFunctionType()->params()) ? Fn : nullptr;
}

unsigned widthOf(const Value *Vector) {
  return cast<FixedVectorType>(Vector->getType())->getNumElements();
}

/// Applies \p Apply to pieces of \p Width lanes of \p Vectors. The last piece
/// is filled up with copies of a real lane.
Value *inPieces(IRBuilderBase &B, ArrayRef<Value *> Vectors, unsigned Width,
                function_ref<Value *(ArrayRef<Value *>)> Apply) {
  unsigned Count = widthOf(Vectors[0]);
  if (Count == Width)
    return Apply(Vectors);
  SmallVector<Value *> Results;
  for (unsigned First = 0; First < Count; First += Width) {
    auto Lanes = map_to_vector(seq(First, First + Width), [&](unsigned Lane) {
      return static_cast<int>(std::min(Lane, Count - 1));
    });
    Results.push_back(Apply(map_to_vector(Vectors, [&](Value *Vector) {
      return B.CreateShuffleVector(Vector, Lanes);
    })));
  }
  return B.CreateShuffleVector(
      Results.size() == 1 ? Results[0] : concatenateVectors(B, Results),
      createSequentialMask(0, Count, 0));
}

CallInst *createPureCall(IRBuilderBase &B, Module &M, StringRef Name,
                         ArrayRef<Value *> Args) {
  auto *Signature = FunctionType::get(
      Args[0]->getType(),
      map_to_vector(Args, [](Value *Arg) { return Arg->getType(); }), false);
  CallInst *Call = B.CreateCall(M.getOrInsertFunction(Name, Signature), Args);
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  return Call;
}

/// Null if -fveclib offers nothing that fits in a register.
Value *callLibrary(IRBuilderBase &B, const MathFunction &Fn,
                   ArrayRef<Value *> Args, const TargetLibraryInfo &Library) {
  Function &Caller = *B.GetInsertBlock()->getParent();
  // Those libraries use NEON.
  if (isStreaming(Caller) ||
      Caller.hasFnAttribute("aarch64_pstate_sm_compatible") ||
      Fn.Result != Kind::Approximate)
    return nullptr;
  std::string Name =
      (Fn.Name + (Args[0]->getType()->getScalarType()->isFloatTy() ? "f" : ""))
          .str();
  for (unsigned Width = widthOf(Args[0]); Width > 1; Width /= 2)
    if (const VecDesc *Form = Library.getVectorMappingInfo(
            Name, ElementCount::getFixed(Width), /*Masked=*/false))
      return inPieces(B, Args, Width, [&](ArrayRef<Value *> Pieces) {
        CallInst *Call = createPureCall(B, *Caller.getParent(),
                                        Form->getVectorFnName(), Pieces);
        Call->setCallingConv(Form->getCallingConv().value_or(CallingConv::C));
        Call->getCalledFunction()->setCallingConv(Call->getCallingConv());
        return Call;
      });
  return nullptr;
}

const MathFunction *pendingFunction(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  StringRef Name = Call ? Call->getCalledOperand()->getName() : "";
  return Name.consume_front(PendingPrefix)
             ? functionNamed(Name.split('.').first)
             : nullptr;
}

Value *expand(math::Builder &B, const MathFunction &Fn,
              ArrayRef<Value *> Args) {
  Num X(B, Args[0]);
  return (Fn.arity() == 1 ? std::get<0>(Fn.Emit)(X)
                          : std::get<1>(Fn.Emit)(X, Num(B, Args[1])))
      .value();
}

} // namespace

void allowVectorMath(Instruction &I) {
  if (calledFunction(I))
    I.setHasApproxFunc(true);
}

bool isVectorMath(const Instruction &I) {
  const MathFunction *Fn = calledFunction(I);
  return Fn && Fn->Result != Kind::Rounding &&
         (Fn->Result == Kind::Exact || I.hasApproxFunc() ||
          cast<CallInst>(I).hasFnAttr(VFABI::MappingsAttrName));
}

bool isEmulatedRounding(const Instruction &I, const Function &F) {
  const MathFunction *Fn = calledFunction(I);
  return Fn && Fn->Result == Kind::Rounding && !math::hasRounding(F);
}

std::optional<unsigned> vectorMathCost(const Instruction &I) {
  const MathFunction *Fn =
      isVectorMath(I) ? calledFunction(I) : pendingFunction(I);
  if (!Fn)
    return std::nullopt;
  return I.getType()->getScalarType()->isDoubleTy() ? Fn->Cost * 3 / 2
                                                    : Fn->Cost;
}

Block widenMath(Emitter &E, ValueTable &Values, const CallInst &Call,
                const Shape &Whole, const Mask &Active) {
  const MathFunction &Fn = *calledFunction(Call);
  Type *Element =
      Call.getType()->isDoubleTy() ? E.getDoubleTy() : E.getFloatTy();
  auto Prepared = map_to_vector<2>(Call.args(), [&](Value *Given) {
    Block Arg = Values[Given].Value;
    if (Arg.Element->is16bitFPTy())
      Arg = E.cast(Instruction::FPExt, Arg, Element);
    if (Fn.Result == Kind::Rounding || isa<ConstantFP, ConstantInt>(Given))
      return Arg;
    if (Arg.isScalar())
      return E.freeze(Arg);
    // No function takes its slow path for 1. The branch round that path must
    // not depend on poison.
    Constant *One = Arg.Element->isIntegerTy()
                        ? ConstantInt::get(Arg.Element, 1)
                        : ConstantFP::get(Element, 1);
    return E.freeze(
        E.fillPadding(Active.blend(E, E.broadcast(Arg, Whole), One), One));
  });

  unsigned Bits = Element->getPrimitiveSizeInBits();
  Block Result = E.map(Prepared, Element, [&](ArrayRef<Value *> Registers) {
    unsigned Width =
        std::clamp(bit_ceil(widthOf(Registers[0])), NarrowestRegister / Bits,
                   E.target().lanesOf(Element));
    std::string Name =
        formatv("{0}{1}.v{2}f{3}", PendingPrefix, Fn.Name, Width, Bits);
    return inPieces(E, Registers, Width, [&](ArrayRef<Value *> Pieces) {
      return createPureCall(E, *E.body().source().getParent(), Name, Pieces);
    });
  });
  return Element == Call.getType()
             ? Result
             : E.cast(Instruction::FPTrunc, Result, Call.getType());
}

PreservedAnalyses ExpandMathPass::run(Function &F,
                                      FunctionAnalysisManager &AM) {
  // Expansion splits blocks.
  SmallVector<SmallVector<Instruction *>> Groups;
  for (BasicBlock &Block : F)
    if (auto Pending = filter_to_vector(
            make_pointer_range(Block),
            [](Instruction *I) { return pendingFunction(*I); });
        !Pending.empty())
      Groups.push_back(std::move(Pending));
  if (Groups.empty())
    return PreservedAnalyses::all();

  const TargetLibraryInfo &Library = AM.getResult<TargetLibraryAnalysis>(F);
  for (ArrayRef<Instruction *> Group : Groups) {
    math::Builder B(F);
    for (Instruction *Call : Group) {
      B.SetInsertPoint(Call);
      const MathFunction &Fn = *pendingFunction(*Call);
      SmallVector<Value *, 2> Args(cast<CallInst>(Call)->args());
      Value *Result = callLibrary(B, Fn, Args, Library);
      Call->replaceAllUsesWith(Result ? Result : expand(B, Fn, Args));
      Call->eraseFromParent();
    }
  }
  return PreservedAnalyses::none();
}

} // namespace lanewise::simd

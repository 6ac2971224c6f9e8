#include "simd/math/Math.h"

#include "simd/Vectors.h"
#include "simd/math/MathFunctions.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/VFABIDemangler.h"
#include "llvm/Support/FormatVariadic.h"

#include <variant>

using namespace llvm;

namespace lanewise::simd {

namespace {

using math::Num;

constexpr StringLiteral PendingPrefix = "lanewise.math.";
constexpr unsigned NarrowestRegister = 128;
/// How many registers a function works on side by side.
constexpr unsigned BatchSize = 4;
/// A call on more registers than this is a loop, to save code.
constexpr unsigned MaxUnrolled = 32;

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
  /// What an inactive lane computes on, so that it takes no slow path.
  int Idle = 1;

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
    {"atanh", math::atanh, 42, Kind::Approximate, /*Idle=*/0},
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
    {"scalbn", math::ldexp, 8, Kind::Exact},
    {"fmod", math::fmod, 20, Kind::Exact},
    {"floor", math::floor, 9, Kind::Rounding},
    {"ceil", math::ceil, 9, Kind::Rounding},
    {"trunc", math::trunc, 9, Kind::Rounding},
    {"round", math::round, 14, Kind::Rounding},
    {"rint", math::roundToNearest, 6, Kind::Rounding},
    {"nearbyint", math::roundToNearest, 6, Kind::Rounding},
    {"roundeven", math::roundEven, 24, Kind::Rounding},
};

const MathFunction *functionNamed(StringRef Name) {
  const auto *Found = find_if(
      Functions, [&](const MathFunction &Fn) { return Fn.Name == Name; });
  return Found == std::end(Functions) ? nullptr : Found;
}

/// The one that \p I calls on scalars, or null.
const MathFunction *calleeOf(const Instruction &I) {
  Type *Ty = I.getType();
  if (!Ty->isFloatingPointTy() || Ty->getPrimitiveSizeInBits() > 64)
    return nullptr;
  if (I.getOpcode() == Instruction::FRem)
    return functionNamed("fmod");
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->isDeclaration() || Call->isStrictFP())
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
  if (Name == "ldexp" || Name == "scalbn")
    Params.back() = Type::getInt32Ty(I.getContext());
  return equal(Params, Call->getFunctionType()->params()) ? Fn : nullptr;
}

/// Likewise, if the call has no effect on `errno`.
const MathFunction *calledFunction(const Instruction &I) {
  return I.mayReadOrWriteMemory() ? nullptr : calleeOf(I);
}

/// Cuts each of \p Vectors into pieces of \p Width lanes. The last piece is
/// filled up with copies of a real lane.
SmallVector<Value *> cut(IRBuilderBase &B, ArrayRef<Value *> Vectors,
                         unsigned Width) {
  unsigned Count = widthOf(Vectors[0]);
  if (Count == Width)
    return to_vector(Vectors);
  SmallVector<Value *> Pieces;
  for (Value *Vector : Vectors)
    for (unsigned First = 0; First < Count; First += Width)
      Pieces.push_back(B.CreateShuffleVector(
          Vector, map_to_vector(seq(First, First + Width), [&](unsigned Lane) {
            return static_cast<int>(std::min(Lane, Count - 1));
          })));
  return Pieces;
}

/// Puts such pieces together again, as vectors of \p Count lanes.
SmallVector<Value *> rejoin(IRBuilderBase &B, ArrayRef<Value *> Pieces,
                            unsigned Count) {
  unsigned Each = divideCeil(Count, widthOf(Pieces[0]));
  SmallVector<Value *> Vectors;
  for (; !Pieces.empty(); Pieces = Pieces.drop_front(Each))
    Vectors.push_back(sliceOf(B, join(B, Pieces.take_front(Each)), 0, Count));
  return Vectors;
}

/// The registers of each argument.
using Arguments = SmallVector<SmallVector<Value *>, 2>;

using ApplyFn = function_ref<Value *(ArrayRef<Value *>)>;

Arguments cut(IRBuilderBase &B, const Arguments &Args, unsigned Width) {
  return map_to_vector<2>(
      Args, [&](ArrayRef<Value *> Arg) { return cut(B, Arg, Width); });
}

SmallVector<Value *> applyToEach(const Arguments &Args, ApplyFn Apply) {
  return map_to_vector(seq(Args[0].size()), [&](size_t At) {
    return Apply(
        map_to_vector<2>(Args, [&](ArrayRef<Value *> Arg) { return Arg[At]; }));
  });
}

/// The same as a loop, which takes a batch at a time through memory.
SmallVector<Value *> applyInLoop(Emitter &E, const Arguments &Args,
                                 ApplyFn Apply) {
  size_t Count = Args[0].size();
  size_t Rounds = divideCeil(Count, BatchSize);
  auto CreateArray = [&](ArrayRef<Value *> Arg) {
    return E.createSlot(ArrayType::get(Arg[0]->getType(), Rounds * BatchSize));
  };
  auto AddressIn = [&](AllocaInst *Array, Value *At) {
    return E.CreateGEP(Array->getAllocatedType()->getArrayElementType(), Array,
                       At);
  };
  auto Arrays = map_to_vector<2>(Args, CreateArray);
  for (auto [Arg, Array] : zip_equal(Args, Arrays))
    for (size_t At : seq(Rounds * BatchSize))
      E.CreateStore(Arg[std::min(At, Count - 1)],
                    AddressIn(Array, E.getInt64(At)));

  E.createCountedLoop(Rounds, [&](Value *Round) {
    Value *First = E.CreateMul(Round, E.getInt64(BatchSize));
    auto Places = map_to_vector(seq(BatchSize), [&](unsigned At) {
      return E.CreateAdd(First, E.getInt64(At));
    });
    Arguments Some(Args.size());
    for (auto [Arg, Array, Loaded] : zip_equal(Args, Arrays, Some))
      for (Value *At : Places)
        Loaded.push_back(all_equal(Arg) ? Arg[0]
                                        : E.CreateLoad(Arg[0]->getType(),
                                                       AddressIn(Array, At)));
    for (auto [Result, At] : zip_equal(applyToEach(Some, Apply), Places))
      E.CreateStore(Result, AddressIn(Arrays[0], At));
  });
  return map_to_vector(seq(Count), [&](size_t At) -> Value * {
    return E.CreateLoad(Args[0][0]->getType(),
                        AddressIn(Arrays[0], E.getInt64(At)));
  });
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

/// Nothing, if -fveclib offers nothing that fits in a register.
SmallVector<Value *> callLibrary(IRBuilderBase &B, const MathFunction &Fn,
                                 const Arguments &Args,
                                 const TargetLibraryInfo &Library) {
  Function &Caller = *B.GetInsertBlock()->getParent();
  // Those libraries use NEON.
  if (mayBeStreaming(Caller) || Fn.Result != Kind::Approximate)
    return {};
  bool IsFloat = Args[0][0]->getType()->getScalarType()->isFloatTy();
  std::string Name = (Fn.Name + (IsFloat ? "f" : "")).str();
  std::string Builtin = formatv("llvm.{0}.f{1}", Fn.Name, IsFloat ? 32 : 64);
  unsigned Count = widthOf(Args[0][0]);
  for (unsigned Width = Count; Width > 1; Width /= 2) {
    auto FormOf = [&](StringRef Scalar) {
      return Library.getVectorMappingInfo(Scalar, ElementCount::getFixed(Width),
                                          /*Masked=*/false);
    };
    const VecDesc *Form = FormOf(Name) ? FormOf(Name) : FormOf(Builtin);
    if (!Form)
      continue;
    auto CallOnce = [&](ArrayRef<Value *> Pieces) {
      CallInst *Call = createPureCall(B, *Caller.getParent(),
                                      Form->getVectorFnName(), Pieces);
      Call->setCallingConv(Form->getCallingConv().value_or(CallingConv::C));
      Call->getCalledFunction()->setCallingConv(Call->getCallingConv());
      return Call;
    };
    return rejoin(B, applyToEach(cut(B, Args, Width), CallOnce), Count);
  }
  return {};
}

const MathFunction *pendingFunction(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  StringRef Name = Call ? Call->getCalledOperand()->getName() : "";
  return Name.consume_front(PendingPrefix)
             ? functionNamed(Name.split('.').first)
             : nullptr;
}

/// Calls of one function that can all be made where the first one is.
using Batch = SmallVector<CallInst *, BatchSize>;

/// The pending calls of \p Block in order.
SmallVector<Batch> batchesOf(BasicBlock &Block) {
  SmallVector<Batch> Batches;
  for (Instruction &I : Block) {
    if (!pendingFunction(I))
      continue;
    auto *Call = cast<CallInst>(&I);
    CallInst *First = Batches.empty() ? nullptr : Batches.back().front();
    auto IsReady = [&](Value *Arg) {
      auto *Source = dyn_cast<Instruction>(Arg);
      return !Source || Source->getParent() != &Block ||
             Source->comesBefore(First);
    };
    if (!First || Batches.back().size() == BatchSize ||
        First->getCalledOperand() != Call->getCalledOperand() ||
        !all_of(Call->args(), IsReady))
      Batches.emplace_back();
    Batches.back().push_back(Call);
  }
  return Batches;
}

void expand(math::Builder &B, const Batch &Calls,
            const TargetLibraryInfo &Library) {
  const MathFunction &Fn = *pendingFunction(*Calls.front());
  Arguments Args(Fn.arity());
  for (CallInst *Call : Calls)
    for (auto [Arg, Registers] : zip_equal(Call->args(), Args))
      Registers.push_back(Arg);
  B.SetInsertPoint(Calls.front());
  SmallVector<Value *> Results = callLibrary(B, Fn, Args, Library);
  if (Results.empty()) {
    Num X(B, Args[0]);
    Num Y = Fn.arity() == 1 ? std::get<0>(Fn.Emit)(X)
                            : std::get<1>(Fn.Emit)(X, Num(B, Args[1]));
    append_range(Results, Y.registers());
  }
  for (auto [Call, Result] : zip_equal(Calls, Results)) {
    Call->replaceAllUsesWith(Result);
    Call->eraseFromParent();
  }
}

} // namespace

bool callsMath(const Instruction &I) { return calleeOf(I) != nullptr; }

void allowVectorMath(Instruction &I) {
  if (const MathFunction *Fn = calledFunction(I);
      Fn && Fn->Result == Kind::Approximate)
    I.setHasApproxFunc(true);
}

bool isInVectorLibrary(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->hasFnAttr(VFABI::MappingsAttrName))
    return false;
  // Any register that widenMath makes can be cut up for such a form.
  return any_of(VFDatabase::getMappings(*Call), [&](const VFInfo &Form) {
    ElementCount Lanes = Form.Shape.VF;
    return Lanes.isFixed() && !Form.isMasked() &&
           Lanes.getFixedValue() * I.getType()->getScalarSizeInBits() <=
               NarrowestRegister;
  });
}

bool isVectorMath(const Instruction &I) {
  const MathFunction *Fn = calledFunction(I);
  return Fn && Fn->Result != Kind::Rounding &&
         (Fn->Result == Kind::Exact || I.hasApproxFunc() ||
          isInVectorLibrary(I));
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

Block widenMath(Emitter &E, ValueTable &Values, const Instruction &Call,
                const Shape &Whole, const Mask &Active) {
  const MathFunction &Fn = *calledFunction(Call);
  Type *Element =
      Call.getType()->isDoubleTy() ? E.getDoubleTy() : E.getFloatTy();
  auto Prepare = [&](Value *Given) {
    Block Arg = Values[Given].Value;
    if (Arg.Element->is16bitFPTy())
      Arg = E.cast(Instruction::FPExt, Arg, Element);
    if (Fn.Result == Kind::Rounding || isa<ConstantFP, ConstantInt>(Given))
      return Arg;
    if (Arg.isScalar())
      return E.freeze(Arg);
    // The branch round a slow path must not depend on poison.
    Constant *Idle = Arg.Element->isIntegerTy()
                         ? ConstantInt::get(Arg.Element, Fn.Idle)
                         : ConstantFP::get(Element, Fn.Idle);
    return E.freeze(
        E.fillPadding(Active.blend(E, E.broadcast(Arg, Whole), Idle), Idle));
  };
  Arguments Args;
  for (unsigned Index : seq(Fn.arity()))
    Args.push_back(to_vector(
        E.broadcast(Prepare(Call.getOperand(Index)), Whole).Registers));

  Block Result(E.layoutOf(Whole, Element), Element);
  unsigned Bits = Element->getPrimitiveSizeInBits();
  unsigned Width =
      std::clamp(bit_ceil(Result.Lanes.width()), NarrowestRegister / Bits,
                 E.target().lanesOf(Element));
  std::string Name =
      formatv("{0}{1}.v{2}f{3}", PendingPrefix, Fn.Name, Width, Bits);
  auto CallOnce = [&](ArrayRef<Value *> Pieces) {
    return createPureCall(E, *E.body().source().getParent(), Name, Pieces);
  };
  Args = cut(E, Args, Width);
  Result.Registers =
      rejoin(E,
             Args[0].size() > MaxUnrolled ? applyInLoop(E, Args, CallOnce)
                                          : applyToEach(Args, CallOnce),
             Result.Lanes.width());
  return Element == Call.getType()
             ? Result
             : E.cast(Instruction::FPTrunc, Result, Call.getType());
}

PreservedAnalyses ExpandMathPass::run(Function &F,
                                      FunctionAnalysisManager &AM) {
  // Expansion splits blocks.
  SmallVector<SmallVector<Batch>> Blocks;
  for (BasicBlock &Block : F)
    if (SmallVector<Batch> Batches = batchesOf(Block); !Batches.empty())
      Blocks.push_back(std::move(Batches));
  for (ArrayRef<Batch> Batches : Blocks) {
    math::Builder B(F);
    for (const Batch &Calls : Batches)
      expand(B, Calls, AM.getResult<TargetLibraryAnalysis>(F));
  }
  return Blocks.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
}

} // namespace lanewise::simd

#include "lower/math/Math.h"

#include "lower/math/MathFunctions.h"
#include "support/Vectors.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/VFABIDemangler.h"
#include "llvm/Support/FormatVariadic.h"

#include <variant>

using namespace llvm;

namespace lanewise::lower {

namespace {

using block::MathFunction;
using math::Num;
using Kind = MathFunction::Kind;

constexpr StringLiteral PendingPrefix = "lanewise.math.";
/// How many registers a function works on side by side.
constexpr unsigned BatchSize = 4;
/// A call on more registers than this is a loop, to save code.
constexpr unsigned MaxUnrolled = 32;

struct Definition {
  StringLiteral Name;
  std::variant<Num (*)(Num), Num (*)(Num, Num)> Emit;
};

constexpr Definition Definitions[] = {
    {"exp", math::exp},
    {"exp2", math::exp2},
    {"exp10", math::exp10},
    {"expm1", math::expm1},
    {"sinh", math::sinh},
    {"cosh", math::cosh},
    {"tanh", math::tanh},
    {"erf", math::erf},
    {"erfc", math::erfc},
    {"log", math::log},
    {"log2", math::log2},
    {"log10", math::log10},
    {"log1p", math::log1p},
    {"asinh", math::asinh},
    {"acosh", math::acosh},
    {"atanh", math::atanh},
    {"pow", math::pow},
    {"cbrt", math::cbrt},
    {"sin", math::sin},
    {"cos", math::cos},
    {"tan", math::tan},
    {"asin", math::asin},
    {"acos", math::acos},
    {"atan", math::atan},
    {"atan2", math::atan2},
    {"hypot", math::hypot},
    {"ldexp", math::ldexp},
    {"scalbn", math::ldexp},
    {"fmod", math::fmod},
    {"floor", math::floor},
    {"ceil", math::ceil},
    {"trunc", math::trunc},
    {"round", math::round},
    {"rint", math::roundToNearest},
    {"nearbyint", math::roundToNearest},
    {"roundeven", math::roundEven},
};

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
SmallVector<Value *> callLibrary(math::Builder &B, const MathFunction &Fn,
                                 const Arguments &Args,
                                 const TargetLibraryInfo &Library) {
  Function &Caller = *B.GetInsertBlock()->getParent();
  if (!B.Machine.callsVectorLibraries() || Fn.Result != Kind::Approximate)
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
             ? MathFunction::named(Name.split('.').first)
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
  Arguments Args(Fn.Arity);
  for (CallInst *Call : Calls)
    for (auto [Arg, Registers] : zip_equal(Call->args(), Args))
      Registers.push_back(Arg);
  B.SetInsertPoint(Calls.front());
  SmallVector<Value *> Results = callLibrary(B, Fn, Args, Library);
  if (Results.empty()) {
    Num X(B, Args[0]);
    const auto &Emit = find_if(Definitions, [&](const Definition &Known) {
                         return Known.Name == Fn.Name;
                       })->Emit;
    Num Y = Fn.Arity == 1 ? std::get<0>(Emit)(X)
                          : std::get<1>(Emit)(X, Num(B, Args[1]));
    append_range(Results, Y.registers());
  }
  for (auto [Call, Result] : zip_equal(Calls, Results)) {
    Call->replaceAllUsesWith(Result);
    Call->eraseFromParent();
  }
}

} // namespace

Grid callMath(Emitter &E, const MathFunction &Fn, ArrayRef<Grid> Operands) {
  Arguments Args;
  for (Grid Arg : Operands) {
    // The branch round a slow path must not depend on the padding.
    if (Fn.Result != Kind::Rounding && !getSplatValue(Arg.Registers.back()))
      Arg = E.fillPadding(Arg, Arg.Element->isIntegerTy()
                                   ? ConstantInt::get(Arg.Element, Fn.Idle)
                                   : ConstantFP::get(Arg.Element, Fn.Idle));
    Args.push_back(to_vector(Arg.Registers));
  }

  Grid Result = Operands.front();
  Result.Scalars.clear();
  unsigned Bits = Result.Element->getPrimitiveSizeInBits();
  unsigned Width =
      std::clamp(Result.Lanes.width(), block::NarrowestRegister / Bits,
                 E.target().lanesOf(Result.Element));
  std::string Name =
      formatv("{0}{1}.v{2}f{3}", PendingPrefix, Fn.Name, Width, Bits);
  auto CallOnce = [&](ArrayRef<Value *> Pieces) {
    return createPureCall(E, *E.function().getParent(), Name, Pieces);
  };
  Args = cut(E, Args, Width);
  Result.Registers =
      rejoin(E,
             Args[0].size() > MaxUnrolled ? applyInLoop(E, Args, CallOnce)
                                          : applyToEach(Args, CallOnce),
             Result.Lanes.width());
  return Result;
}

bool expandMath(Function &F, const Target &Machine,
                const TargetLibraryInfo &Library) {
  // Expansion splits blocks.
  SmallVector<SmallVector<Batch>> Blocks;
  for (BasicBlock &Block : F)
    if (SmallVector<Batch> Batches = batchesOf(Block); !Batches.empty())
      Blocks.push_back(std::move(Batches));
  for (ArrayRef<Batch> Batches : Blocks) {
    math::Builder B(F.getContext(), Machine);
    for (const Batch &Calls : Batches)
      expand(B, Calls, Library);
  }
  return !Blocks.empty();
}

} // namespace lanewise::lower

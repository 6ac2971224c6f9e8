#include "simd/Operations.h"

#include "simd/Bounds.h"
#include "simd/Indexed.h"
#include "simd/Memory.h"
#include "simd/Opaque.h"
#include "simd/Reduce.h"
#include "simd/math/Math.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

constexpr unsigned CacheLineBytes = 64;
/// Past this, an access that the back end would take apart lane by lane is a
/// loop, since its time grows faster than the number of such branches.
constexpr unsigned MaxUnrolledLanes = 256;

/// Whether the back end would turn the vector form into a library call for
/// every lane, active or not.
bool isLibraryCall(Intrinsic::ID ID) {
  using namespace Intrinsic;
  return is_contained({sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh,
                       exp, exp2, exp10, log, log2, log10, pow, powi, ldexp},
                      ID);
}

bool isArithmetic(const Instruction &I) {
  return isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, SelectInst,
             GetElementPtrInst, FreezeInst, ExtractValueInst, InsertValueInst,
             ExtractElementInst, InsertElementInst, ShuffleVectorInst>(I) &&
         I.getOpcode() != Instruction::FRem;
}

bool isPlainAccess(const Instruction &I) {
  return isa<LoadInst, StoreInst>(I) && !I.isVolatile() && !I.isAtomic();
}

/// A copy of \p I that applies to registers.
Value *cloneWith(Emitter &E, const Instruction &I, ArrayRef<Value *> Operands,
                 Type *Result) {
  Instruction *Copy = I.clone();
  for (auto [Index, Operand] : enumerate(Operands))
    Copy->setOperand(Index, Operand);
  Copy->mutateType(Result);
  return E.Insert(Copy);
}

/// \p Element in as many lanes as \p Register has.
Type *likeRegister(const Value *Register, const Block &Of, Type *Element) {
  return Register->getType() == Of.Element
             ? Element
             : Register->getType()->getWithNewType(Element);
}

/// The addresses in \p Register as integers that InstCombine cannot trace back.
/// It breaks the code when it subtracts or compares two vectors of addresses
/// that have one scalar base.
Value *addressBits(Emitter &E, Value *Register) {
  auto *Ty =
      cast<VectorType>(E.dataLayout().getIntPtrType(Register->getType()));
  auto Splat = [&](Value *Address) {
    return E.CreateVectorSplat(Ty->getElementCount(),
                               E.CreatePtrToInt(Address, Ty->getElementType()));
  };
  if (Value *Address = getSplatValue(Register))
    return Splat(Address);
  if (auto *Step = dyn_cast<GetElementPtrInst>(Register)) {
    Value *Base = Step->getPointerOperand();
    Base = Base->getType()->isVectorTy() ? addressBits(E, Base) : Splat(Base);
    return E.CreateAdd(
        Base, emitGEPOffset(&E, E.dataLayout(), Step, /*NoAssumptions=*/true));
  }
  return fenced(E, E.CreatePtrToInt(Register, Ty));
}

/// Like cloneWith, for an operation that treats each lane alone.
Value *applyTo(Emitter &E, const Instruction &I, ArrayRef<Value *> Registers,
               Type *Result) {
  if (!isa<PtrToIntInst, ICmpInst>(I) || !Result->isVectorTy() ||
      !I.getOperand(0)->getType()->isPointerTy() ||
      any_of(Registers, IsaPred<Constant>))
    return cloneWith(E, I, Registers, Result);
  Value *First = addressBits(E, Registers[0]);
  if (const auto *Compare = dyn_cast<ICmpInst>(&I))
    return E.CreateICmp(Compare->getPredicate(), First,
                        addressBits(E, Registers[1]));
  return E.CreateZExtOrTrunc(First, Result);
}

std::string describe(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return (Twine("'") + I.getOpcodeName() + "'").str();
  if (Call->hasFnAttr(DescriptionAttr))
    return Call->getFnAttr(DescriptionAttr).getValueAsString().str();
  if (const Function *Callee = Call->getCalledFunction())
    return "the call of '" + demangle(Callee->getName()) + "'";
  return "the call";
}

} // namespace

bool isSlowArithmetic(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return I.getOpcode() == Instruction::FDiv ||
         (I.isIntDivRem() && !isa<Constant>(I.getOperand(1))) ||
         (Call && Call->getIntrinsicID() == Intrinsic::sqrt);
}

bool runsPerLane(const Instruction &I) {
  if (isVectorMath(I))
    return false;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return !isTriviallyVectorizable(Call->getIntrinsicID()) ||
           isLibraryCall(Call->getIntrinsicID()) ||
           !VectorType::isValidElementType(I.getType());
  return !isa<AllocaInst, PHINode>(I) && !isPlainAccess(I) && !isArithmetic(I);
}

void OperationWidener::widen(Instruction &I, const Mask &Active) {
  Shape Whole = Lanes[&I];
  if (auto *Alloca = dyn_cast<AllocaInst>(&I))
    widenAlloca(*Alloca, Whole);
  else if (isPlainAccess(I))
    widenMemory(I, Whole, Active);
  else if (isArithmetic(I))
    widenArithmetic(I, Whole, Active);
  else if (isVectorMath(I) || isEmulatedRounding(I, E.body().source()))
    Values.define(&I, {widenMath(E, Values, I, Whole, Active)});
  else if (auto *Call = dyn_cast<IntrinsicInst>(&I);
           !Call || !widenIntrinsic(*Call, Whole, Active)) {
    Remarks.slow(I, "PerLane",
                 describe(I) + " runs once for each active lane of shape " +
                     Whole.str());
    Values.define(&I, {runPerLane(I, Whole, Active)});
  }
}

void OperationWidener::widenAlloca(AllocaInst &Alloca, const Shape &Whole) {
  Type *Ty = Alloca.getAllocatedType();
  uint64_t Alignment = Alloca.getAlign().value();
  Value *Size = E.CreateMul(
      E.CreateZExt(Values[Alloca.getArraySize()].Value.scalar(),
                   E.getInt64Ty()),
      E.CreateTypeSize(E.getInt64Ty(), E.dataLayout().getTypeAllocSize(Ty)));
  Size = E.CreateAnd(E.CreateAdd(Size, E.getInt64(Alignment - 1)), -Alignment);
  Value *Total = E.CreateMul(Size, E.getInt64(Whole.size()));

  AllocaInst *Copies = nullptr;
  if (auto *Known = dyn_cast<ConstantInt>(Total))
    Copies = E.createSlot(ArrayType::get(E.getInt8Ty(), Known->getZExtValue()));
  else
    Copies = E.CreateAlloca(E.getInt8Ty(), Total);
  for (DbgVariableRecord *Declaration : findDVRDeclares(&Alloca))
    Declaration->replaceVariableLocationOp(&Alloca, Copies);
  // A register of adjacent copies should not straddle two cache lines.
  uint64_t Element = Lanes.Interleaved.lookup(&Alloca);
  Copies->setAlignment(
      std::max(Alloca.getAlign(),
               commonAlignment(Align(E.target().registerBits() / 8),
                               std::max<uint64_t>(1, Element * Whole.size()))));
  if (Element)
    Size = E.getInt64(Element);
  Affine Form = Affine::dense(Copies, Whole, Size, E);
  Values.define(&Alloca, {.Value = toBlock(E, Form, Whole, Alloca.getType()),
                          .Form = Form});
}

void OperationWidener::widenMemory(Instruction &I, const Shape &Whole,
                                   const Mask &Active) {
  const Widened &Address = Values[getLoadStorePointerOperand(&I)];
  Access Where{.Element = getLoadStoreType(&I),
               .Whole = Whole,
               .Alignment = getLoadStoreAlignment(&I),
               .Form = Address.Form,
               .Addresses = &Address.Value,
               .Original = &I};
  auto *Store = dyn_cast<StoreInst>(&I);
  bool Scattered = isScattered(E, Where, /*IsLoad=*/!Store);
  Block Addresses;
  if (auto Indexed = Scattered ? IndexedAddress::of(
                                     E, Values, getLoadStorePointerOperand(&I))
                               : std::nullopt) {
    if (auto Found = Store ? std::nullopt
                           : Indexed->lookUp(E, cast<LoadInst>(I), Whole)) {
      Values.define(&I, {std::move(*Found)});
      return;
    }
    Addresses = Indexed->toBlock(E);
    Where.Addresses = &Addresses;
  }
  if (Scattered)
    Remarks.slow(
        I, Store ? "Scatter" : "Gather",
        Twine(Store ? "this store is a scatter" : "this load is a gather") +
            " of shape " + Whole.str() + ": its addresses are " +
            (Where.Form ? "not known to be close together"
                        : "not evenly spaced"));
  else
    Remarks.spacing(I, Where);
  auto InRegisters = [&](const Mask &Under) -> Block {
    if (!Store)
      return load(E, Where, Under);
    store(E, Where, Values[Store->getValueOperand()].Value, Under);
    return &I;
  };
  auto InLoop = [&] { return runPerLane(I, Whole, Active); };

  bool Large = Whole.size() > MaxUnrolledLanes &&
               VectorType::isValidElementType(Where.Element);
  auto *Register = Large ? FixedVectorType::get(
                               Where.Element, E.target().lanesOf(Where.Element))
                         : nullptr;
  if (Large && Scattered &&
      !E.target().costs().isLegalMaskedScatter(Register, Where.Alignment)) {
    Values.define(&I, {InLoop()});
  } else if (Large && !Active.isAll() && !E.target().masksMemory(Register)) {
    Value *All = reduce(E, Active.fit(E, Whole).toBlock(E), AllDims,
                        {.Reduction = Intrinsic::vector_reduce_and})
                     .scalar();
    Values.define(&I,
                  {E.branch(All, [&] { return InRegisters(Mask()); }, InLoop)});
  } else {
    Values.define(&I, {InRegisters(Active)});
  }
}

/// The divisor of \p I, with 1 in the lanes that must not trap.
Block OperationWidener::safeDivisor(Instruction &I, const Shape &Whole,
                                    const Mask &Active) {
  const Block &Divisor = Values[I.getOperand(1)].Value;
  auto *Known = dyn_cast<ConstantInt>(I.getOperand(1));
  if (Known && !Known->isZero() && !Known->isMinusOne())
    return Divisor;
  Constant *One = ConstantInt::get(I.getType(), 1);
  return E.fillPadding(Active.blend(E, E.broadcast(Divisor, Whole), One), One);
}

/// A floating-point divisor, or what a root is taken of, with 1 in the idle
/// lanes. The condition is often there to avoid a trap.
Block OperationWidener::quietOperand(Instruction &I, Value *Operand,
                                     const Shape &Whole, const Mask &Active) {
  const Block &Given = Values[Operand].Value;
  if (FloatTrapsAreOff || Active.isAll() || isa<Constant>(Operand) ||
      I.hasAllowReciprocal() ||
      !(I.getType()->isFloatTy() || I.getType()->isDoubleTy()))
    return Given;
  // Without a fence, LLVM would find the choice needless.
  return E.map(Active.blend(E, E.broadcast(Given, Whole),
                            ConstantFP::get(I.getType(), 1)),
               I.getType(), [&](ArrayRef<Value *> Registers) {
                 return E.CreateArithmeticFence(Registers[0],
                                                Registers[0]->getType());
               });
}

void OperationWidener::widenArithmetic(Instruction &I, const Shape &Whole,
                                       const Mask &Active) {
  auto Operands = map_to_vector<3>(I.operand_values(), [&](Value *Operand) {
    const Widened &In = Values[Operand];
    return AffineOperand{.Value = In.Value,
                         .Form = In.Form ? &*In.Form : nullptr};
  });
  Widened Result;
  Result.Form = deriveAffine(E, I, Operands, Whole);
  auto *Compare = dyn_cast<ICmpInst>(&I);
  if (auto Counted =
          Compare ? widenBound(E, *Compare, Operands) : std::nullopt) {
    Result = std::move(*Counted);
  } else if (isa<TruncInst>(I) && Result.Form && !Result.Form->Guard &&
             Result.Form->Rows.isScalar()) {
    // Counting in narrow lanes beats narrowing wide ones.
    Result.Value = toBlock(E, *Result.Form, Whole, I.getType());
  } else {
    // Scalar indices stay scalar, which is how a gather finds its base.
    auto StaysScalar = [&](const AffineOperand &In) {
      return isa<GetElementPtrInst>(I) && In.Value.isScalar();
    };
    SmallVector<Block, 3> Blocks;
    for (const AffineOperand &In : Operands)
      if (!StaysScalar(In))
        Blocks.push_back(In.Value);
    if (I.isIntDivRem())
      Blocks[1] = safeDivisor(I, Whole, Active);
    else if (I.getOpcode() == Instruction::FDiv)
      Blocks[1] = quietOperand(I, I.getOperand(1), Whole, Active);
    Result.Value = E.map(Blocks, I.getType(), [&](ArrayRef<Value *> Registers) {
      Type *Ty = likeRegister(Registers[0], Blocks[0], I.getType());
      auto In = map_to_vector<3>(Operands, [&](const AffineOperand &Operand) {
        return StaysScalar(Operand) ? Operand.Value.scalar()
                                    : Registers.consume_front();
      });
      return applyTo(E, I, In, Ty);
    });
  }
  Values.define(&I, std::move(Result));
}

/// Once for each cache line. A prefetch never faults, so it needs no mask.
bool OperationWidener::widenPrefetch(IntrinsicInst &Call, const Shape &Whole) {
  const std::optional<Affine> &Form = Values[Call.getArgOperand(0)].Form;
  std::optional<int> Stride = Form ? Form->constantStride(0) : std::nullopt;
  if (!Form || !Stride)
    return false;
  unsigned PerLine =
      std::max(1U, CacheLineBytes / std::max(1, std::abs(*Stride)));
  for (unsigned Lane : seq(Whole.size()))
    if (Coord At = Whole.coordOf(Lane); At[0] % PerLine == 0)
      cloneWith(E, Call, Form->at(E, At), Call.getType());
  return true;
}

/// Where exceptions are observed, an idle lane computes on 1, which raises
/// none.
bool OperationWidener::widenConstrained(ConstrainedFPIntrinsic &Call,
                                        const Shape &Whole,
                                        const Mask &Active) {
  using namespace Intrinsic;
  ID Operation = Call.getIntrinsicID();
  if (!is_contained(
          {experimental_constrained_fadd, experimental_constrained_fsub,
           experimental_constrained_fmul, experimental_constrained_fdiv,
           experimental_constrained_fma, experimental_constrained_fmuladd,
           experimental_constrained_sqrt, experimental_constrained_fcmp,
           experimental_constrained_fcmps, experimental_constrained_fpext,
           experimental_constrained_fptrunc, experimental_constrained_fptosi,
           experimental_constrained_sitofp},
          Operation) ||
      Call.getType()->is16bitFPTy() ||
      Call.getOperand(0)->getType()->is16bitFPTy())
    return false;
  SmallVector<Block, 3> Blocks;
  for (Value *Arg : Call.args())
    if (Type *Ty = Arg->getType(); !Ty->isMetadataTy()) {
      Constant *One = Ty->isIntOrIntVectorTy() ? ConstantInt::get(Ty, 1)
                                               : ConstantFP::get(Ty, 1.0);
      Blocks.push_back(E.fillPadding(
          Active.blend(E, E.broadcast(Values[Arg].Value, Whole), One), One));
    }
  Block Result =
      E.map(Blocks, Call.getType(), [&](ArrayRef<Value *> Registers) {
        SmallVector<Value *, 5> Args(Call.args());
        copy(Registers, Args.begin());
        CallInst *Wide = E.CreateIntrinsic(
            likeRegister(Registers[0], Blocks[0], Call.getType()), Operation,
            Args);
        Wide->addFnAttr(Attribute::StrictFP);
        return Wide;
      });
  Values.define(&Call, {std::move(Result)});
  return true;
}

bool OperationWidener::widenIntrinsic(IntrinsicInst &Call, const Shape &Whole,
                                      const Mask &Active) {
  if (auto *Strict = dyn_cast<ConstrainedFPIntrinsic>(&Call))
    return widenConstrained(*Strict, Whole, Active);
  Intrinsic::ID ID = Call.getIntrinsicID();
  if (ID == Intrinsic::prefetch)
    return widenPrefetch(Call, Whole);
  if (runsPerLane(Call))
    return false;

  auto IsImmediate = [&](const Use &Arg) {
    return isVectorIntrinsicWithScalarOpAtArg(ID, Arg.getOperandNo(),
                                              &E.target().costs());
  };
  SmallVector<Block, 3> Blocks;
  for (const Use &Arg : Call.args())
    if (!IsImmediate(Arg))
      Blocks.push_back(ID == Intrinsic::sqrt
                           ? quietOperand(Call, Arg, Whole, Active)
                           : Values[Arg].Value);
  Block Result =
      E.map(Blocks, Call.getType(), [&](ArrayRef<Value *> Registers) {
        Type *Ty = likeRegister(Registers[0], Blocks[0], Call.getType());
        auto Args = map_to_vector<3>(Call.args(), [&](const Use &Arg) {
          return IsImmediate(Arg) ? Arg.get() : Registers.consume_front();
        });
        return E.CreateIntrinsic(Ty, ID, Args,
                                 isa<FPMathOperator>(Call) ? FMFSource(&Call)
                                                           : FMFSource());
      });
  Values.define(&Call, {std::move(Result)});
  return true;
}

/// A loop over the active lanes in flat order. Returns the results, or \p I
/// itself if nothing uses them.
Block OperationWidener::runPerLane(Instruction &I, const Shape &Whole,
                                   const Mask &Active) {
  auto Table = [&](const Block &Value) {
    return spill(E, E.broadcast(Value, Whole));
  };
  auto Tables = map_to_vector(I.operand_values(), [&](Value *Operand) {
    const Widened &In = Values[Operand];
    bool Computable = In.Form && !In.Form->Guard && In.Form->Rows.isScalar();
    return In.Value.isScalar() || Computable ? nullptr : Table(In.Value);
  });
  Mask Fitted = Active.fit(E, Whole);
  AllocaInst *Enabled =
      Fitted.isAll()
          ? nullptr
          : Table(E.cast(Instruction::ZExt, Fitted.toBlock(E), E.getInt8Ty()));
  AllocaInst *Results =
      I.use_empty() ? nullptr : Table(Constant::getNullValue(I.getType()));

  auto Needed = E.under(E.where(Fitted.any(E)));
  E.createCountedLoop(Whole.size(), [&](Value *Lane) {
    auto Read = [&](Type *Ty, Value *From) {
      return E.CreateLoad(Ty, E.CreateGEP(Ty, From, Lane));
    };
    auto Scope = E.under(E.where(
        Enabled ? E.CreateIsNotNull(Read(E.getInt8Ty(), Enabled)) : nullptr));
    SmallVector<Value *> Operands;
    for (auto [Operand, From] : zip(I.operand_values(), Tables)) {
      const Widened &In = Values[Operand];
      if (From)
        Operands.push_back(Read(Operand->getType(), From));
      else if (In.Value.isScalar())
        Operands.push_back(In.Value.scalar());
      else
        Operands.push_back(
            E.CreateTrunc(In.Form->at(E, Whole, Lane), Operand->getType()));
    }
    Value *Result = cloneWith(E, I, Operands, I.getType());
    // -fveclib has no form that fits, so LLVM is not to look for one either.
    if (auto *Call = dyn_cast<CallInst>(Result);
        Call && Call->hasFnAttr(VFABI::MappingsAttrName)) {
      Call->removeFnAttr(VFABI::MappingsAttrName);
      Call->addFnAttr(Attribute::NoBuiltin);
    }
    if (Results)
      E.CreateStore(Result, E.CreateGEP(I.getType(), Results, Lane));
  });
  return Results ? load(E, denseAccess(E, Results, Whole, I.getType())) : &I;
}

} // namespace lanewise::simd

#include "block/widen/Operations.h"

#include "block/build/Memory.h"
#include "block/ir/Math.h"
#include "block/widen/Bounds.h"
#include "block/widen/Divide.h"
#include "block/widen/Indexed.h"
#include "support/Opaque.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::block {

namespace {

constexpr unsigned CacheLineBytes = 64;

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

/// A copy of \p I that applies to vectors.
Value *cloneWith(Builder &B, const Instruction &I, ArrayRef<Value *> Operands,
                 Type *Result) {
  Instruction *Copy = I.clone();
  for (auto [Index, Operand] : enumerate(Operands))
    Copy->setOperand(Index, Operand);
  Copy->mutateType(Result);
  return B.Insert(Copy);
}

/// \p Element in as many lanes as \p Part has.
Type *likePart(const Value *Part, const Block &Of, Type *Element) {
  return Part->getType() == Of.Element
             ? Element
             : Part->getType()->getWithNewType(Element);
}

/// The addresses in \p Part as integers that InstCombine cannot trace back.
/// It breaks the code when it subtracts or compares two vectors of addresses
/// that have one scalar base.
Value *addressBits(Builder &B, Value *Part) {
  auto *Ty = cast<VectorType>(B.dataLayout().getIntPtrType(Part->getType()));
  auto Splat = [&](Value *Address) {
    return B.CreateVectorSplat(Ty->getElementCount(),
                               B.CreatePtrToInt(Address, Ty->getElementType()));
  };
  if (Value *Address = getSplatValue(Part))
    return Splat(Address);
  if (auto *Step = dyn_cast<GetElementPtrInst>(Part)) {
    Value *Base = Step->getPointerOperand();
    Base = Base->getType()->isVectorTy() ? addressBits(B, Base) : Splat(Base);
    return B.CreateAdd(
        Base, emitGEPOffset(&B, B.dataLayout(), Step, /*NoAssumptions=*/true));
  }
  // The steps of a cursor are a choice between constants, and a fence would
  // hide that they only count lanes.
  if (auto *Choice = dyn_cast<SelectInst>(Part);
      Choice && none_of(drop_begin(Choice->operands()), IsaPred<SelectInst>))
    return B.CreateSelect(Choice->getCondition(),
                          addressBits(B, Choice->getTrueValue()),
                          addressBits(B, Choice->getFalseValue()));
  return fenced(B, B.CreatePtrToInt(Part, Ty));
}

/// Like cloneWith, for an operation that treats each lane alone.
Value *applyTo(Builder &B, const Instruction &I, ArrayRef<Value *> Parts,
               Type *Result) {
  if (!isa<PtrToIntInst, ICmpInst>(I) || !Result->isVectorTy() ||
      !I.getOperand(0)->getType()->isPointerTy() ||
      any_of(Parts, IsaPred<Constant>))
    return cloneWith(B, I, Parts, Result);
  Value *First = addressBits(B, Parts[0]);
  if (const auto *Compare = dyn_cast<ICmpInst>(&I))
    return B.CreateICmp(Compare->getPredicate(), First,
                        addressBits(B, Parts[1]));
  return B.CreateZExtOrTrunc(First, Result);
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
  else if (isVectorMath(I) || isEmulatedRounding(I, B.target()))
    Values.define(&I, {widenMath(I, Whole, Active)});
  else if (auto *Call = dyn_cast<IntrinsicInst>(&I);
           !Call || !widenIntrinsic(*Call, Whole, Active)) {
    // A call that only rare arguments reach costs nothing.
    if (!isa<CallInst>(I) ||
        !cast<CallInst>(I).getAttributes().hasFnAttr(Attribute::Cold))
      Remarks.slow(I, "PerLane",
                   describe(I) + " runs once for each active lane of shape " +
                       Whole.str());
    Values.define(&I, {runPerLane(I, Whole, Active)});
  }
}

void OperationWidener::widenAlloca(AllocaInst &Alloca, const Shape &Whole) {
  Type *Ty = Alloca.getAllocatedType();
  uint64_t Alignment = Alloca.getAlign().value();
  Value *Size = B.CreateMul(
      B.CreateZExt(Values[Alloca.getArraySize()].Value.scalar(),
                   B.getInt64Ty()),
      B.CreateTypeSize(B.getInt64Ty(), B.dataLayout().getTypeAllocSize(Ty)));
  Size = B.CreateAnd(B.CreateAdd(Size, B.getInt64(Alignment - 1)), -Alignment);
  Value *Total = B.CreateMul(Size, B.getInt64(Whole.size()));

  AllocaInst *Copies = nullptr;
  if (auto *Known = dyn_cast<ConstantInt>(Total))
    Copies = B.createSlot(ArrayType::get(B.getInt8Ty(), Known->getZExtValue()));
  else
    Copies = B.CreateAlloca(B.getInt8Ty(), Total);
  for (DbgVariableRecord *Declaration : findDVRDeclares(&Alloca))
    Declaration->replaceVariableLocationOp(&Alloca, Copies);
  // A register of adjacent copies should not straddle two cache lines.
  uint64_t Element = Lanes.Interleaved.lookup(&Alloca);
  Copies->setAlignment(
      std::max(Alloca.getAlign(),
               commonAlignment(Align(B.target().registerBits() / 8),
                               std::max<uint64_t>(1, Element * Whole.size()))));
  if (Element)
    Size = B.getInt64(Element);
  Affine Form = Affine::dense(Copies, Whole, Size, B);
  Values.define(&Alloca, {.Value = toBlock(B, Form, Whole, Alloca.getType()),
                          .Form = Form});
}

void OperationWidener::widenMemory(Instruction &I, const Shape &Whole,
                                   const Mask &Active) {
  Value *Pointer = getLoadStorePointerOperand(&I);
  const Widened &Address = Values[Pointer];
  Access Where{.Element = getLoadStoreType(&I),
               .Whole = Whole,
               .Alignment = getLoadStoreAlignment(&I),
               .Form = Address.Form,
               .Original = &I};
  if (!Where.Form || Where.Form->Guard) {
    std::optional<IndexedAddress> Apart =
        IndexedAddress::of(B, Values, Pointer);
    Where.Scattered =
        Apart ? Apart->emit(B, I, Whole)
              : Indexed{.Base = B.broadcast(Address.Value, Whole).value(),
                        .Index = B.getInt64(0)};
  }
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    store(B, Where, Values[Store->getValueOperand()].Value, Active);
    Values.define(&I, {&I});
  } else {
    Values.define(&I, {load(B, Where, Active)});
  }
}

Block OperationWidener::widenMath(Instruction &Call, const Shape &Whole,
                                  const Mask &Active) {
  const MathFunction &Fn = *MathFunction::calledBy(Call);
  Type *Element =
      Call.getType()->isDoubleTy() ? B.getDoubleTy() : B.getFloatTy();
  auto Prepare = [&](Value *Given) {
    Block Arg = Values[Given].Value;
    if (Arg.Element->is16bitFPTy())
      Arg = B.cast(Instruction::FPExt, Arg, Element);
    if (Fn.Result == MathFunction::Kind::Rounding ||
        isa<ConstantFP, ConstantInt>(Given))
      return Arg;
    if (Arg.isScalar())
      return B.freeze(Arg);
    // The branch round a slow path must not depend on poison.
    Constant *Idle = Arg.Element->isIntegerTy()
                         ? ConstantInt::get(Arg.Element, Fn.Idle)
                         : ConstantFP::get(Element, Fn.Idle);
    return B.freeze(Active.blend(B, B.broadcast(Arg, Whole), Idle));
  };
  auto Args = map_to_vector<2>(seq(Fn.Arity), [&](unsigned Index) {
    return B.broadcast(Prepare(Call.getOperand(Index)), Whole).value();
  });
  Block Result(
      Whole, Op{.Is = Opcode::Math, .Whole = Whole, .Function = Fn.Name}.create(
                 B, typeOf(Whole, Element), Args));
  return B.cast(Instruction::FPTrunc, Result, Call.getType());
}

/// The divisor of \p I, with 1 in the lanes that must not trap.
Block OperationWidener::safeDivisor(Instruction &I, const Shape &Whole,
                                    const Mask &Active) {
  const Block &Divisor = Values[I.getOperand(1)].Value;
  auto *Known = dyn_cast<ConstantInt>(I.getOperand(1));
  if (Known && !Known->isZero() && !Known->isMinusOne())
    return Divisor;
  Constant *One = ConstantInt::get(I.getType(), 1);
  return Active.blend(B, B.broadcast(Divisor, Whole), One);
}

Block quietReals(Builder &B, const Block &Reals, Type *Element,
                 const Mask &Active) {
  // Without a fence, LLVM would find the choice needless.
  return B.map(Active.isAll()
                   ? Reals
                   : Active.blend(B, Reals, ConstantFP::get(Element, 1)),
               Element, [&](ArrayRef<Value *> Parts) {
                 return B.CreateArithmeticFence(Parts[0], Parts[0]->getType());
               });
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
  return quietReals(B, B.broadcast(Given, Whole), I.getType(), Active);
}

void OperationWidener::widenArithmetic(Instruction &I, const Shape &Whole,
                                       const Mask &Active) {
  auto Operands = map_to_vector<3>(I.operand_values(), [&](Value *Operand) {
    const Widened &In = Values[Operand];
    return AffineOperand{.Value = In.Value,
                         .Form = In.Form ? &*In.Form : nullptr};
  });
  Widened Result;
  Result.Form = deriveAffine(B, I, Operands, Whole);
  auto *Compare = dyn_cast<ICmpInst>(&I);
  if (auto Counted =
          Compare ? widenBound(B, *Compare, Operands) : std::nullopt) {
    Result = std::move(*Counted);
  } else if (std::optional<Block> Divided =
                 I.isIntDivRem() && I.getType()->isIntegerTy() &&
                         isSlowArithmetic(I) && Operands[1].Value.isScalar() &&
                         !Operands[0].Value.isScalar()
                     ? divideByScalar(B, I, Operands[0].Value,
                                      Operands[1].Value.scalar())
                     : std::nullopt) {
    Result.Value = std::move(*Divided);
  } else if (isa<TruncInst>(I) && Result.Form && !Result.Form->Guard &&
             Result.Form->Rows.isScalar()) {
    // Counting in narrow lanes beats narrowing wide ones.
    Result.Value = toBlock(B, *Result.Form, Whole, I.getType());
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
    Result.Value = B.map(Blocks, I.getType(), [&](ArrayRef<Value *> Parts) {
      Type *Ty = likePart(Parts[0], Blocks[0], I.getType());
      auto In = map_to_vector<3>(Operands, [&](const AffineOperand &Operand) {
        return StaysScalar(Operand) ? Operand.Value.scalar()
                                    : Parts.consume_front();
      });
      return applyTo(B, I, In, Ty);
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
      cloneWith(B, Call, Form->at(B, At), Call.getType());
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
      Blocks.push_back(
          Active.blend(B, B.broadcast(Values[Arg].Value, Whole), One));
    }
  Block Result = B.map(Blocks, Call.getType(), [&](ArrayRef<Value *> Parts) {
    SmallVector<Value *, 5> Args(Call.args());
    copy(Parts, Args.begin());
    CallInst *Wide = B.CreateIntrinsic(
        likePart(Parts[0], Blocks[0], Call.getType()), Operation, Args);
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
                                              &B.target().llvmInfo());
  };
  SmallVector<Block, 3> Blocks;
  for (const Use &Arg : Call.args())
    if (!IsImmediate(Arg))
      Blocks.push_back(ID == Intrinsic::sqrt
                           ? quietOperand(Call, Arg, Whole, Active)
                           : Values[Arg].Value);
  Block Result = B.map(Blocks, Call.getType(), [&](ArrayRef<Value *> Parts) {
    Type *Ty = likePart(Parts[0], Blocks[0], Call.getType());
    auto Args = map_to_vector<3>(Call.args(), [&](const Use &Arg) {
      return IsImmediate(Arg) ? Arg.get() : Parts.consume_front();
    });
    return B.CreateIntrinsic(Ty, ID, Args,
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
    return spill(B, B.broadcast(Value, Whole));
  };
  auto Tables = map_to_vector(I.operand_values(), [&](Value *Operand) {
    const Widened &In = Values[Operand];
    bool Computable = In.Form && !In.Form->Guard && In.Form->Rows.isScalar();
    return In.Value.isScalar() || Computable ? nullptr : Table(In.Value);
  });
  Mask Fitted = Active.fit(B, Whole);
  AllocaInst *Enabled =
      Fitted.isAll()
          ? nullptr
          : Table(B.cast(Instruction::ZExt, Fitted.toBlock(B), B.getInt8Ty()));
  AllocaInst *Results =
      I.use_empty() ? nullptr : Table(Constant::getNullValue(I.getType()));

  auto Needed = B.under(B.where(Fitted.any(B)));
  B.createCountedLoop(Whole.size(), [&](Value *Lane) {
    auto Read = [&](Type *Ty, Value *From) {
      return B.CreateLoad(Ty, B.CreateGEP(Ty, From, Lane));
    };
    auto Scope = B.under(B.where(
        Enabled ? B.CreateIsNotNull(Read(B.getInt8Ty(), Enabled)) : nullptr));
    SmallVector<Value *> Operands;
    for (auto [Operand, From] : zip(I.operand_values(), Tables)) {
      const Widened &In = Values[Operand];
      if (From)
        Operands.push_back(Read(Operand->getType(), From));
      else if (In.Value.isScalar())
        Operands.push_back(In.Value.scalar());
      else
        Operands.push_back(
            B.CreateTrunc(In.Form->at(B, Whole, Lane), Operand->getType()));
    }
    Value *Result = cloneWith(B, I, Operands, I.getType());
    // -fveclib has no form that fits, so LLVM is not to look for one either.
    if (auto *Call = dyn_cast<CallInst>(Result);
        Call && Call->hasFnAttr(VFABI::MappingsAttrName)) {
      Call->removeFnAttr(VFABI::MappingsAttrName);
      Call->addFnAttr(Attribute::NoBuiltin);
    }
    if (Results)
      B.CreateStore(Result, B.CreateGEP(I.getType(), Results, Lane));
  });
  return Results ? load(B, Access::dense(B, Results, Whole, I.getType())) : &I;
}

} // namespace lanewise::block

/// \file
/// An interpreter for IR as Clang emits it. Values are constants, so LLVM's
/// folder does the arithmetic. A pointer is an integer that holds the
/// number of an object above an offset into it, and poison stands for a value
/// that was never initialized.

#include "ripple/shapes/IndexFunction.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanewise::ripple {
namespace {

constexpr uint64_t MaxStepsPerLane = 2'000'000;
constexpr uint64_t MaxSteps = 50'000'000;
constexpr unsigned MaxDepth = 512;
/// Allocating or copying this much memory counts as a step.
constexpr unsigned BytesPerStep = 16;

/// Outside the range of a byte.
constexpr uint16_t Uninitialized = 0x100;

struct Object {
  SmallVector<uint16_t, 8> Bytes;
  GlobalObject *Global = nullptr;
};

using Frame = SmallDenseMap<const Value *, Constant *, 32>;

/// After a failure every operation still gives a value of the right type, so
/// only the loop over instructions has to check for one.
class Interpreter {
public:
  explicit Interpreter(Module &M)
      : DL(M.getDataLayout()), Library(M.getTargetTriple()), TLI(Library),
        AddressType(DL.getIntPtrType(M.getContext())) {}

  Expected<uint64_t> evaluate(Function &Fn, unsigned Lane, unsigned Count);

private:
  /// Keeps the first reason, and returns a value to go on with.
  Constant *fail(const Twine &Why, Type *T = nullptr);
  bool spend(uint64_t Steps);

  Type *represent(Type *T) const;
  Constant *valueOf(Value *V, const Frame &Locals);
  Constant *valueOf(Constant *C);
  uint64_t integerOf(Value *V, const Frame &Locals);

  uint64_t allocate(uint64_t Size, GlobalObject *Global = nullptr);
  uint64_t addressOf(GlobalObject &Global);
  MutableArrayRef<uint16_t> access(uint64_t Address, uint64_t Size, bool Write);
  uint64_t offsetOf(Type *Aggregate, unsigned Index) const;
  Constant *decode(ArrayRef<uint16_t> Bytes, Type *T);
  void encode(MutableArrayRef<uint16_t> Bytes, Constant *C);
  void copy(uint64_t To, uint64_t From, uint64_t Size);

  Constant *run(Function &Fn, ArrayRef<Constant *> Args);
  BasicBlock *successor(Instruction &Terminator, const Frame &Locals);
  Constant *execute(Instruction &I, const Frame &Locals);
  Constant *load(LoadInst &Load, const Frame &Locals);
  Constant *advance(GEPOperator &GEP, const Frame &Locals);
  Constant *call(CallBase &Call, const Frame &Locals);
  Constant *callWithoutBody(CallBase &Call, Function &Callee,
                            const Frame &Locals);
  Constant *compute(Instruction &I, const Frame &Locals);

  const DataLayout &DL;
  TargetLibraryInfoImpl Library;
  TargetLibraryInfo TLI;
  IntegerType *AddressType;
  unsigned OffsetBits = AddressType->getBitWidth() / 2;

  /// The first is what the null pointer points to.
  std::vector<Object> Objects{1};
  DenseMap<GlobalObject *, uint64_t> Globals;
  /// The objects before this index are needed by more than one lane.
  size_t Lasting = 1;
  uint64_t LaneSteps = 0, AllSteps = 0;
  unsigned Depth = 0;
  std::string Failure;
};

} // namespace

static std::string quoted(const Value &Named) {
  return "'" + demangle(Named.getName()) + "'";
}

Constant *Interpreter::fail(const Twine &Why, Type *T) {
  if (Failure.empty())
    Failure = Why.str();
  return T && !T->isVoidTy() ? Constant::getNullValue(represent(T)) : nullptr;
}

bool Interpreter::spend(uint64_t Steps) {
  if ((LaneSteps += Steps) > MaxStepsPerLane)
    fail("it does not end within " + Twine(MaxStepsPerLane) + " steps");
  if ((AllSteps += Steps) > MaxSteps)
    fail("it takes over " + Twine(MaxSteps) + " steps for all the lanes");
  return Failure.empty();
}

//===--- Values -----------------------------------------------------------===//

static unsigned countElements(Type *T) {
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    return Vector->getNumElements();
  return T->isStructTy() ? T->getStructNumElements() : T->getArrayNumElements();
}

/// Whether memory holds \p T as separate elements.
static bool hasElements(Type *T) {
  return T->isAggregateType() ||
         (isa<FixedVectorType>(T) && !T->isIntOrIntVectorTy(1));
}

static Constant *assemble(Type *T, ArrayRef<Constant *> Elements) {
  if (auto *Struct = dyn_cast<StructType>(T))
    return ConstantStruct::get(Struct, Elements);
  if (auto *Array = dyn_cast<ArrayType>(T))
    return ConstantArray::get(Array, Elements);
  return ConstantVector::get(Elements);
}

/// \p T with integers in the place of pointers.
Type *Interpreter::represent(Type *T) const {
  if (T->isPtrOrPtrVectorTy())
    return T->getWithNewType(AddressType);
  if (T->isArrayTy())
    return ArrayType::get(represent(T->getArrayElementType()),
                          T->getArrayNumElements());
  auto *Struct = dyn_cast<StructType>(T);
  if (!Struct)
    return T;
  SmallVector<Type *> Fields;
  for (Type *Field : Struct->elements())
    Fields.push_back(represent(Field));
  return StructType::get(T->getContext(), Fields, Struct->isPacked());
}

Constant *Interpreter::valueOf(Constant *C) {
  if (isa<ConstantInt, ConstantFP, ConstantDataSequential>(C))
    return C;
  Type *T = represent(C->getType());
  if (isa<UndefValue>(C))
    return PoisonValue::get(T);
  if (C->isNullValue())
    return Constant::getNullValue(T);
  if (auto *Global = dyn_cast<GlobalObject>(C))
    return ConstantInt::get(T, addressOf(*Global));
  if (auto *Alias = dyn_cast<GlobalAlias>(C))
    return valueOf(Alias->getAliasee());
  if (auto *GEP = dyn_cast<GEPOperator>(C))
    return advance(*GEP, Frame());
  auto *Expr = dyn_cast<ConstantExpr>(C);
  if (Expr ? !T->isIntegerTy() : !isa<ConstantAggregate>(C))
    return fail("it uses an address that is known only at run time", T);
  SmallVector<Constant *> Parts;
  for (Value *Part : C->operands())
    Parts.push_back(valueOf(cast<Constant>(Part)));
  if (!Expr)
    return assemble(T, Parts);
  // What is left is integer arithmetic on addresses.
  return Expr->isCast() ? ConstantFoldIntegerCast(Parts[0], T, false, DL)
                        : ConstantFoldBinaryOpOperands(Expr->getOpcode(),
                                                       Parts[0], Parts[1], DL);
}

Constant *Interpreter::valueOf(Value *V, const Frame &Locals) {
  auto *C = dyn_cast<Constant>(V);
  return C ? valueOf(C) : Locals.at(V);
}

uint64_t Interpreter::integerOf(Value *V, const Frame &Locals) {
  if (auto *Known = dyn_cast<ConstantInt>(valueOf(V, Locals)))
    return Known->getLimitedValue();
  fail("it uses a value that is not initialized");
  return 0;
}

//===--- Memory -----------------------------------------------------------===//

uint64_t Interpreter::allocate(uint64_t Size, GlobalObject *Global) {
  if (Size > MaxStepsPerLane * BytesPerStep || !isUIntN(OffsetBits, Size))
    fail("it needs a variable of " + Twine(Size) + " bytes");
  if (!isUIntN(OffsetBits, Objects.size()))
    fail("it needs over " + Twine(maxUIntN(OffsetBits)) + " variables");
  if (!spend(Size / BytesPerStep))
    return 0;
  Objects.emplace_back().Global = Global;
  Objects.back().Bytes.assign(Size, Uninitialized);
  return (Objects.size() - 1) << OffsetBits;
}

uint64_t Interpreter::addressOf(GlobalObject &Global) {
  if (uint64_t Known = Globals.lookup(&Global))
    return Known;
  auto *Variable = dyn_cast<GlobalVariable>(&Global);
  bool Readable = Variable && Variable->isConstant() &&
                  Variable->hasDefinitiveInitializer();
  uint64_t Size = Readable ? DL.getTypeAllocSize(Variable->getValueType()) : 0;
  uint64_t Address = Globals[&Global] = allocate(Size, &Global);
  Lasting = Objects.size();
  if (Address && Readable) {
    Constant *Contents = valueOf(Variable->getInitializer());
    encode(Objects[Address >> OffsetBits].Bytes, Contents);
  }
  return Address;
}

/// The bytes at \p Address, or none after a failure.
MutableArrayRef<uint16_t> Interpreter::access(uint64_t Address, uint64_t Size,
                                              bool Write) {
  uint64_t Number = Address >> OffsetBits;
  uint64_t Offset = Address - (Number << OffsetBits);
  Object &Target = Objects[Number < Objects.size() ? Number : 0];
  auto *Variable = dyn_cast_if_present<GlobalVariable>(Target.Global);
  if (Variable && Write)
    fail("it writes the variable " + quoted(*Variable));
  else if (Variable && Target.Bytes.empty())
    fail("it reads the variable " + quoted(*Variable) + ", which is not " +
         (Variable->isConstant() ? "defined in this file" : "constant"));
  else if (Size > Target.Bytes.size() || Offset > Target.Bytes.size() - Size)
    fail(Twine(Write ? "it writes" : "it reads") + " outside any variable");
  if (!spend(Size / BytesPerStep))
    return {};
  return MutableArrayRef(Target.Bytes).slice(Offset, Size);
}

uint64_t Interpreter::offsetOf(Type *Aggregate, unsigned Index) const {
  if (auto *Struct = dyn_cast<StructType>(Aggregate))
    return DL.getStructLayout(Struct)->getElementOffset(Index);
  return Index * DL.getTypeAllocSize(Aggregate->getContainedType(0));
}

Constant *Interpreter::decode(ArrayRef<uint16_t> Bytes, Type *T) {
  if (hasElements(T)) {
    SmallVector<Constant *> Elements;
    for (unsigned I : seq(countElements(T)))
      Elements.push_back(decode(Bytes.drop_front(offsetOf(T, I)),
                                T->getContainedType(T->isStructTy() ? I : 0)));
    return assemble(T, Elements);
  }
  // A struct that the ABI loads as one integer is partly padding.
  Bytes = Bytes.take_front(DL.getTypeStoreSize(T));
  if (all_of(Bytes, [](uint16_t Byte) { return Byte == Uninitialized; }))
    return PoisonValue::get(T);
  APInt Bits(Bytes.size() * 8, 0);
  for (auto [I, Byte] : enumerate(Bytes))
    Bits.insertBits(Byte & 0xff, I * 8, 8);
  Bits = Bits.trunc(DL.getTypeSizeInBits(T));
  return ConstantFoldCastOperand(
      Instruction::BitCast, ConstantInt::get(T->getContext(), Bits), T, DL);
}

void Interpreter::encode(MutableArrayRef<uint16_t> Bytes, Constant *C) {
  Type *T = C->getType();
  if (hasElements(T)) {
    for (unsigned I : seq(countElements(T)))
      encode(Bytes.drop_front(offsetOf(T, I)), C->getAggregateElement(I));
    return;
  }
  Bytes = Bytes.take_front(DL.getTypeStoreSize(T));
  auto *Known = dyn_cast<ConstantInt>(ConstantFoldCastOperand(
      Instruction::BitCast, C,
      IntegerType::get(T->getContext(), DL.getTypeSizeInBits(T)), DL));
  if (!Known) {
    fill(Bytes, Uninitialized);
    return;
  }
  APInt Bits = Known->getValue().zext(Bytes.size() * 8);
  for (auto [I, Byte] : enumerate(Bytes))
    Byte = Bits.extractBitsAsZExtValue(8, I * 8);
}

void Interpreter::copy(uint64_t To, uint64_t From, uint64_t Size) {
  if (Size == 0)
    return;
  SmallVector<uint16_t> Source(access(From, Size, /*Write=*/false));
  MutableArrayRef<uint16_t> Target = access(To, Size, /*Write=*/true);
  if (Failure.empty())
    llvm::copy(Source, Target.begin());
}

//===--- Instructions -----------------------------------------------------===//

/// Whether \p Load only fetches the neighbours of a bit-field being assigned.
static bool startsBitFieldStore(const LoadInst &Load) {
  using namespace PatternMatch;
  return Load.hasOneUse() &&
         match(Load.user_back(), m_OneUse(m_And(m_Value(), m_ConstantInt()))) &&
         match(Load.user_back()->user_back(), m_Or(m_Value(), m_Value()));
}

Constant *Interpreter::load(LoadInst &Load, const Frame &Locals) {
  Type *T = represent(Load.getType());
  // Sanitizers read tables of their own, and bytes in front of functions.
  if (Load.hasMetadata(LLVMContext::MD_nosanitize))
    return Constant::getNullValue(T);
  ArrayRef<uint16_t> Bytes = access(integerOf(Load.getPointerOperand(), Locals),
                                    DL.getTypeStoreSize(T), /*Write=*/false);
  if (!Failure.empty())
    return nullptr;
  Constant *Loaded = decode(Bytes, T);
  return isa<PoisonValue>(Loaded) && startsBitFieldStore(Load)
             ? Constant::getNullValue(T)
             : Loaded;
}

Constant *Interpreter::advance(GEPOperator &GEP, const Frame &Locals) {
  APInt Address(AddressType->getBitWidth(),
                integerOf(GEP.getPointerOperand(), Locals));
  SmallMapVector<Value *, APInt, 4> Scales;
  GEP.collectOffset(DL, Address.getBitWidth(), Scales, Address);
  for (auto &[Index, Scale] : Scales)
    Address += Scale * SignExtend64(integerOf(Index, Locals),
                                    Index->getType()->getIntegerBitWidth());
  return ConstantInt::get(AddressType, Address);
}

Constant *Interpreter::callWithoutBody(CallBase &Call, Function &Callee,
                                       const Frame &Locals) {
  auto Argument = [&](unsigned I) {
    return integerOf(Call.getArgOperand(I), Locals);
  };
  if (isa<MemTransferInst>(Call)) {
    copy(Argument(0), Argument(1), Argument(2));
    return nullptr;
  }
  if (isa<MemSetInst>(Call)) {
    uint16_t Byte = Argument(1);
    fill(access(Argument(0), Argument(2), /*Write=*/true), Byte);
    return nullptr;
  }
  switch (Callee.getIntrinsicID()) {
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::ptr_annotation:
  case Intrinsic::threadlocal_address:
    return valueOf(Call.getArgOperand(0), Locals);
  case Intrinsic::objectsize:
    return ConstantInt::getSigned(Call.getType(), Argument(1) ? 0 : -1);
  case Intrinsic::invariant_start:
  case Intrinsic::stacksave:
    return ConstantInt::get(AddressType, 0);
  case Intrinsic::stackrestore:
    return nullptr;
  case Intrinsic::trap:
  case Intrinsic::ubsantrap:
    return fail("it traps");
  }
  auto *Marker = dyn_cast<IntrinsicInst>(&Call);
  if (Call.getType()->isVoidTy() &&
      ((Marker && Marker->isAssumeLikeIntrinsic()) ||
       isa<InstrProfInstBase>(Call) ||
       Call.hasMetadata(LLVMContext::MD_nosanitize)))
    return nullptr;

  if (canConstantFoldCallTo(&Call, &Callee)) {
    SmallVector<Constant *> Args;
    for (Value *Arg : Call.args())
      if (!isa<MetadataAsValue>(Arg))
        Args.push_back(valueOf(Arg, Locals));
    Constant *Result = ConstantFoldCall(&Call, &Callee, Args, &TLI);
    return Result && !isa<UndefValue>(Result)
               ? Result
               : fail("it calls " + quoted(Callee) + " outside its domain");
  }
  return fail("it calls " + quoted(Callee) +
              (Callee.isDeclaration() ? ", which is not defined in this file"
                                      : ", which the linker may replace"));
}

Constant *Interpreter::call(CallBase &Call, const Frame &Locals) {
  if (Call.isInlineAsm())
    return fail("it contains inline assembly");
  Function *Callee = Call.getCalledFunction();
  if (!Callee) {
    uint64_t Number = integerOf(Call.getCalledOperand(), Locals) >> OffsetBits;
    if (Number < Objects.size())
      Callee = dyn_cast_if_present<Function>(Objects[Number].Global);
    if (!Callee || Callee->getFunctionType() != Call.getFunctionType())
      return fail("it calls something other than a function of that type");
  }
  if (Callee->isDeclaration() || Callee->isInterposable())
    return callWithoutBody(Call, *Callee, Locals);

  SmallVector<Constant *> Args;
  for (auto [I, Arg] : enumerate(Call.args())) {
    Args.push_back(valueOf(Arg, Locals));
    if (Type *Copied = Call.getParamByValType(I)) {
      uint64_t Size = DL.getTypeAllocSize(Copied), Own = allocate(Size);
      copy(Own, integerOf(Arg, Locals), Size);
      Args.back() = ConstantInt::get(AddressType, Own);
    }
  }
  return run(*Callee, Args);
}

static bool overflowsSigned(const Instruction &I, ArrayRef<Constant *> Ops) {
  if (!isa<BinaryOperator>(I) || !isa<OverflowingBinaryOperator>(I) ||
      !I.hasNoSignedWrap() || !I.getType()->isIntegerTy())
    return false;
  const APInt &A = Ops[0]->getUniqueInteger(), &B = Ops[1]->getUniqueInteger();
  bool Overflows = false;
  if (I.getOpcode() == Instruction::Add)
    (void)A.sadd_ov(B, Overflows);
  else if (I.getOpcode() == Instruction::Sub)
    (void)A.ssub_ov(B, Overflows);
  else if (I.getOpcode() == Instruction::Mul)
    (void)A.smul_ov(B, Overflows);
  return Overflows;
}

Constant *Interpreter::compute(Instruction &I, const Frame &Locals) {
  if (I.mayReadOrWriteMemory())
    return fail("it needs the instruction '" + Twine(I.getOpcodeName()) + "'");
  SmallVector<Constant *, 3> Ops;
  for (Value *Operand : I.operands())
    Ops.push_back(valueOf(Operand, Locals));
  // Moving parts of an aggregate, as the ABI does, is no use of them.
  bool Moves = isa<InsertValueInst, ExtractValueInst, InsertElementInst,
                   ShuffleVectorInst, BitCastInst, ZExtInst, TruncInst>(I);
  if (!Moves && any_of(Ops, IsaPred<UndefValue>))
    return fail("it uses a value that is not initialized");
  if (overflowsSigned(I, Ops))
    return fail("a signed integer overflows in it");

  Constant *Result =
      isa<PtrToIntInst, IntToPtrInst>(I)
          ? ConstantFoldIntegerCast(Ops[0], represent(I.getType()), false, DL)
          : ConstantFoldInstOperands(&I, Ops, DL, &TLI);
  if (Result && (Moves || !isa<UndefValue>(Result)))
    return Result;
  if (I.isIntDivRem())
    return fail(Ops[1]->isNullValue() ? "it divides by zero"
                                      : "a signed integer overflows in it");
  if (I.isShift())
    return fail("it shifts by the width of the type or more");
  return fail("its '" + Twine(I.getOpcodeName()) + "' has no defined result");
}

Constant *Interpreter::execute(Instruction &I, const Frame &Locals) {
  if (I.getType()->isScalableTy() ||
      (isa<AllocaInst>(I) &&
       cast<AllocaInst>(I).getAllocatedType()->isScalableTy()))
    return fail("it uses a vector of unknown length");
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return load(*Load, Locals);
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Constant *Stored = valueOf(Store->getValueOperand(), Locals);
    auto Bytes = access(integerOf(Store->getPointerOperand(), Locals),
                        DL.getTypeStoreSize(Stored->getType()), /*Write=*/true);
    if (Failure.empty())
      encode(Bytes, Stored);
    return nullptr;
  }
  if (auto *Alloca = dyn_cast<AllocaInst>(&I))
    return ConstantInt::get(AddressType,
                            allocate(SaturatingMultiply<uint64_t>(
                                DL.getTypeAllocSize(Alloca->getAllocatedType()),
                                integerOf(Alloca->getArraySize(), Locals))));
  if (auto *GEP = dyn_cast<GEPOperator>(&I))
    return advance(*GEP, Locals);
  if (auto *Call = dyn_cast<CallBase>(&I))
    return call(*Call, Locals);
  return I.isTerminator() ? nullptr : compute(I, Locals);
}

BasicBlock *Interpreter::successor(Instruction &Terminator,
                                   const Frame &Locals) {
  if (auto *Branch = dyn_cast<BranchInst>(&Terminator))
    return Branch->getSuccessor(Branch->isConditional() &&
                                !integerOf(Branch->getCondition(), Locals));
  if (auto *Switch = dyn_cast<SwitchInst>(&Terminator)) {
    Value *Condition = Switch->getCondition();
    integerOf(Condition, Locals);
    return Switch
        ->findCaseValue(dyn_cast<ConstantInt>(valueOf(Condition, Locals)))
        ->getCaseSuccessor();
  }
  if (auto *Invoke = dyn_cast<InvokeInst>(&Terminator))
    return Invoke->getNormalDest();
  fail(isa<UnreachableInst>(Terminator)
           ? "it reaches a point that must not be reached"
           : "it has a computed jump");
  return nullptr;
}

Constant *Interpreter::run(Function &Fn, ArrayRef<Constant *> Args) {
  SaveAndRestore Deeper(Depth, Depth + 1);
  if (Depth > MaxDepth)
    return fail("it does not end within " + Twine(MaxDepth) + " nested calls");
  Frame Locals;
  for (auto [Param, Arg] : zip(Fn.args(), Args))
    Locals[&Param] = Arg;

  SmallVector<uint64_t> Owned;
  BasicBlock *Block = &Fn.getEntryBlock();
  while (Failure.empty()) {
    for (Instruction &I : make_range(Block->getFirstNonPHIIt(), Block->end())) {
      Constant *Result = execute(I, Locals);
      if (!spend(1))
        return nullptr;
      if (Result)
        Locals[&I] = Result;
      if (isa<AllocaInst>(I))
        Owned.push_back(integerOf(&I, Locals) >> OffsetBits);
    }
    if (auto *Return = dyn_cast<ReturnInst>(Block->getTerminator())) {
      for (uint64_t Number : Owned)
        Objects[Number] = {};
      Value *Result = Return->getReturnValue();
      return Result ? valueOf(Result, Locals) : nullptr;
    }
    BasicBlock *From =
        std::exchange(Block, successor(*Block->getTerminator(), Locals));
    if (!Block)
      break;
    SmallVector<Constant *> Incoming;
    for (PHINode &Phi : Block->phis())
      Incoming.push_back(valueOf(Phi.getIncomingValueForBlock(From), Locals));
    for (auto [Phi, Chosen] : zip(Block->phis(), Incoming))
      Locals[&Phi] = Chosen;
  }
  return nullptr;
}

Expected<uint64_t> Interpreter::evaluate(Function &Fn, unsigned Lane,
                                         unsigned Count) {
  LaneSteps = 0;
  Objects.resize(Lasting);
  auto Argument = [&](unsigned I, unsigned Value) {
    return ConstantInt::get(Fn.getContext(),
                            APInt(64, Value).zextOrTrunc(
                                Fn.getArg(I)->getType()->getIntegerBitWidth()));
  };
  auto *Index = dyn_cast_if_present<ConstantInt>(
      run(Fn, {Argument(0, Lane), Argument(1, Count)}));
  if (!Index)
    fail("it returns a value that is not initialized");
  if (!Failure.empty())
    return createStringError(Failure + " (for lane " + Twine(Lane) + ")");
  // Only the sign of a narrow type is known, and only it can make a difference.
  return Fn.hasRetAttribute(Attribute::SExt)
             ? static_cast<uint64_t>(Index->getSExtValue())
             : Index->getLimitedValue();
}

Expected<std::vector<uint64_t>> evaluateIndices(Function &Fn, unsigned Count) {
  if (Fn.isDeclaration())
    return createStringError("it is not defined in this file");
  if (Fn.isInterposable())
    return createStringError("the linker may replace it");
  if (Fn.arg_size() != 2 || !all_of(Fn.getFunctionType()->subtypes(),
                                    [](Type *T) { return T->isIntegerTy(); }))
    return createStringError("it does not map two integers to an integer");

  Interpreter Machine(*Fn.getParent());
  std::vector<uint64_t> Indices(Count);
  for (unsigned Lane : seq(Count))
    if (Error Fault = Machine.evaluate(Fn, Lane, Count).moveInto(Indices[Lane]))
      return Fault;
  return Indices;
}

} // namespace lanewise::ripple

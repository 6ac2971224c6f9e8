#include "block/cost/Usage.h"

#include "block/cost/Shuffles.h"
#include "block/ir/Math.h"
#include "support/Vectors.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

#include <cmath>

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;
using Unit = Usage::Unit;
using TTI = TargetTransformInfo;

namespace {

/// For a call, and for an operation that LLVM cannot price.
constexpr double LibraryOperations = 50;
/// The share of branches on the lanes of a mask that are mispredicted. Scalar
/// code has one such branch where vector code has one for each access.
constexpr double LaneMisses = 0.15;

bool isMask(const Type *Ty) {
  return Ty->isVectorTy() && Ty->isIntOrIntVectorTy(1);
}

bool callsOneOf(const Instruction &I, ArrayRef<StringRef> Names) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && is_contained(Names, Call->getCalledOperand()->getName());
}

/// The back end calls `sqrt` only for a negative argument.
bool isDivision(const Instruction &I) {
  return I.getOpcode() == Instruction::FDiv ||
         callsOneOf(I, {"sqrt", "sqrtf"}) ||
         match(&I, m_Intrinsic<Intrinsic::sqrt>());
}

/// Whether \p I runs where products and sums of reals do.
bool multiplies(const Instruction &I) {
  return I.getOpcode() == Instruction::Mul ||
         isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst, FPExtInst,
             FPTruncInst>(I) ||
         I.getOpcode() == Instruction::FMul ||
         match(&I, m_Intrinsic<Intrinsic::fmuladd>()) ||
         match(&I, m_Intrinsic<Intrinsic::fma>());
}

bool isLibraryCall(const Instruction &I, const Target &Machine) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->isInlineAsm())
    return I.getOpcode() == Instruction::FRem;
  if (!isa<IntrinsicInst>(Call) || isa<MemIntrinsic>(Call))
    return !isDivision(I);
  const MathFunction *Fn = MathFunction::named(
      Call->getCalledFunction()->getName().split('.').second.split('.').first);
  return Fn && (Fn->Result != MathFunction::Kind::Rounding ||
                !Machine.roundsVectors());
}

/// If \p Shuffle picks one field of each record, how many fields there are.
unsigned fieldsBehind(const User *Shuffle) {
  const auto *Pick = dyn_cast<ShuffleVectorInst>(Shuffle);
  if (!Pick || !isa<LoadInst>(Pick->getOperand(0)) ||
      !isa<FixedVectorType>(Pick->getType()))
    return 0;
  unsigned Fields =
      cast<FixedVectorType>(Pick->getOperand(0)->getType())->getNumElements() /
      Pick->getShuffleMask().size();
  return Fields > 1 && ShuffleVectorInst::isDeInterleaveMaskOfFactor(
                           Pick->getShuffleMask(), Fields)
             ? Fields
             : 0;
}

/// If \p V makes records of some fields for a store, how many those are.
unsigned fieldsIn(const Value *V) {
  constexpr unsigned MostFields = 8;
  auto *Mix = dyn_cast<ShuffleVectorInst>(const_cast<Value *>(V));
  if (Mix && isa<FixedVectorType>(Mix->getType()) && Mix->hasOneUse() &&
      isa<StoreInst>(Mix->user_back()))
    for (unsigned Fields = 2; Fields <= std::min(MostFields, widthOf(Mix) / 2);
         ++Fields)
      if (Mix->isInterleave(Fields))
        return Fields;
  return 0;
}

/// Whether \p I becomes a part of an instruction that sums narrow products.
bool feedsPartialSum(const Instruction &I) {
  if (!I.hasOneUse() || !(isa<CastInst>(I) || multiplies(I)))
    return false;
  const auto &Next = *cast<Instruction>(I.user_back());
  return match(&Next, m_Intrinsic<Intrinsic::vector_partial_reduce_add>()) ||
         (isa<CastInst>(I) && multiplies(Next) && feedsPartialSum(Next));
}

/// If \p I is a part of `reduce.add(abs(zext a - zext b))` on bytes, that
/// total.
const Instruction *totalOfDistances(const Instruction &I) {
  constexpr unsigned Parts = 5;
  const Instruction *Next = &I;
  for (unsigned Step = 0; Step < Parts; ++Step) {
    Value *X = nullptr;
    auto Distances = m_Intrinsic<Intrinsic::abs>(
        m_Sub(m_ZExt(m_Value(X)), m_ZExt(m_Value())));
    if (match(Next, m_Intrinsic<Intrinsic::vector_reduce_add>(
                        m_ZExtOrSelf(Distances))))
      return elementBits(X) == 8 ? Next : nullptr;
    if (!Next->getType()->isVectorTy() || Next->use_empty() ||
        isa<LoadInst, ShuffleVectorInst, InsertElementInst>(Next))
      break;
    Next = cast<Instruction>(Next->user_back());
  }
  return nullptr;
}

/// Whether \p I only gives another name to registers, or to an address.
bool isFree(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->isAssumeLikeIntrinsic() ||
           is_contained({Intrinsic::fake_use, Intrinsic::arithmetic_fence,
                         Intrinsic::vector_insert, Intrinsic::vector_extract,
                         Intrinsic::vscale},
                        Call->getIntrinsicID());
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return Call->isInlineAsm();
  if (isa<BitCastInst>(I))
    return !isMask(I.getOperand(0)->getType());
  return isa<PHINode, FreezeInst, AllocaInst, ExtractValueInst,
             InsertValueInst>(I) ||
         I.isTerminator() || feedsPartialSum(I) ||
         (isa<GetElementPtrInst>(I) && !I.getType()->isVectorTy());
}

class Meter {
public:
  Meter(const Instruction &I, const Target &Machine)
      : I(I), Machine(Machine), Costs(Machine.costs()), Ty(I.getType()) {
    // What a comparison, a reduction or a store works on is an operand.
    for (const Value *Operand : I.operand_values())
      if (Type *Other = Operand->getType();
          Other->isVectorTy() && (!Ty->isVectorTy() || isMask(Ty)))
        Ty = Other;
      else if (Ty->isVoidTy() || (isa<FCmpInst>(I) && Ty->isIntegerTy()))
        Ty = Other;
    if (const auto *Fields = dyn_cast<StructType>(I.getType());
        Fields && Fields->getNumElements() != 0)
      Ty = Fields->getElementType(0);
  }

  Usage run();

private:
  void use(Unit Busy, Cost Each, double Count);
  double listed() const;
  double lanes() const;
  double registers() const { return std::max(1U, registersFor(Ty, Machine)); }

  void access(bool Writes);
  void accessRecords(unsigned Fields, bool Writes);
  void accessUnderMask(const IntrinsicInst &Call);
  void divide();
  void moveLanes();
  void reduce();
  void compute();

  const Instruction &I;
  const Target &Machine;
  const CostTable &Costs;
  /// The type of its data.
  Type *Ty;
  Usage Result;
};

void Meter::use(Unit Busy, Cost Each, double Count) {
  bool IsWide = Ty->isVectorTy() && Machine.registerBits() > Costs.NarrowBits &&
                lanes() * Ty->getScalarSizeInBits() > Costs.NarrowBits;
  Cycles Times = Count * (IsWide ? Costs[Cost::Wide] : 1);
  Result.add(Busy, Times * Costs[Each]);
  // Those two are some of the vector units.
  if (Busy == Unit::Multipliers || Busy == Unit::Shufflers)
    Result.add(Unit::Vectors, Times * Costs[Cost::Vector]);
  if (Ty->isVectorTy())
    Count /= std::min<double>(registers(), Machine.joinedRegisters());
  Result.add(Unit::FrontEnd, Count * Costs[Cost::Instruction]);
  Result.Operations += Count;
}

double countOf(InstructionCost Listed) {
  return Listed.isValid() ? static_cast<double>(Listed.getValue())
                          : LibraryOperations;
}

double Meter::listed() const {
  double Count = countOf(
      Machine.llvmInfo().getInstructionCost(&I, TTI::TCK_RecipThroughput));
  return Ty->isVectorTy() ? std::ceil(Count / Costs.ListedUnit) : Count;
}

double Meter::lanes() const {
  const auto *Vector = dyn_cast<VectorType>(Ty);
  return !Vector ? 1
                 : Vector->getElementCount().getKnownMinValue() *
                       (Vector->isScalableTy() ? expectedScale(Machine) : 1);
}

void Meter::access(bool Writes) {
  // A core has more ports for scalars than for vectors.
  double Count = Ty->isVectorTy() ? registers() : 0.7;
  use(Writes ? Unit::Stores : Unit::Loads, Writes ? Cost::Store : Cost::Load,
      Count);
}

/// LLVM knows a wide access and its shuffles as one operation.
void Meter::accessRecords(unsigned Fields, bool Writes) {
  SmallVector<unsigned, 4> Used;
  for (const User *Pick : I.users())
    Used.push_back(cast<ShuffleVectorInst>(Pick)->getMaskValue(0) % Fields);
  double All = countOf(Machine.llvmInfo().getInterleavedMemoryOpCost(
                   I.getOpcode(), Ty, Fields, Used, getLoadStoreAlignment(&I),
                   0, TTI::TCK_RecipThroughput)) /
               Costs.ListedUnit;
  access(Writes);
  use(Unit::Shufflers, Cost::Shuffle, std::max(registers(), All - registers()));
}

void Meter::accessUnderMask(const IntrinsicInst &Call) {
  bool Writes = Call.mayWriteToMemory();
  bool Scattered = Call.getArgOperand(Writes)->getType()->isVectorTy() ||
                   Call.getCalledFunction()->getName().contains(".strided.");
  auto *Register = FixedVectorType::get(
      Ty->getScalarType(),
      std::min<double>(lanes(), Machine.lanesOf(Ty->getScalarType())));
  const TTI &Info = Machine.llvmInfo();
  bool Packed = is_contained(
      {Intrinsic::masked_expandload, Intrinsic::masked_compressstore},
      Call.getIntrinsicID());
  if (!Scattered &&
      (Packed ? Machine.compresses(Register) : Machine.masksMemory(Register))) {
    access(Writes);
    Result.add(Unit::Stores,
               Writes ? registers() * (Machine.maskedStoreCost(Register) -
                                       Costs[Cost::Store])
                      : 0);
    if (!Machine.keepsMasksApart())
      use(Unit::Vectors, Cost::Vector, registers());
    return;
  }
  Align Aligned = Call.getParamAlign(Writes).valueOrOne();
  bool IsNative = Writes
                      ? Info.isLegalMaskedScatter(Register, Aligned) &&
                            !Info.forceScalarizeMaskedScatter(Register, Aligned)
                      : Machine.gathers(Register, Aligned);
  if (Scattered && (Ty->isScalableTy() || IsNative)) {
    use(Unit::Vectors, Cost::Vector, 3 * registers());
    Result.Operations += 2 * lanes();
    Result.add(Writes ? Unit::Stores : Unit::Loads,
               lanes() * Costs[Writes ? Cost::Scatter : Cost::Gather]);
    return;
  }

  // The back end takes it apart.
  double Lanes = lanes();
  Ty = Ty->getScalarType();
  use(Writes ? Unit::Stores : Unit::Loads, Writes ? Cost::Store : Cost::Load,
      Lanes);
  use(Unit::Shufflers, Cost::Shuffle, Lanes * (Scattered ? 2 : 1));
  if (any_of(Call.args(), [](const Value *Arg) {
        return isMask(Arg->getType()) && !isa<Constant>(Arg);
      })) {
    use(Unit::Branches, Cost::Branch, 2 * Lanes);
    Result.add(Unit::Stalls, Lanes * LaneMisses * Costs[Cost::Misprediction]);
  }
}

void Meter::divide() {
  if (I.isIntDivRem()) {
    Result.add(Unit::Divider, lanes() * Costs[Cost::DivideIntegers] *
                                  (Ty->getScalarSizeInBits() > 32 ? 1.5 : 1));
    use(Unit::Integers, Cost::Integer, 2 * lanes());
    use(Unit::Shufflers, Cost::Shuffle, Ty->isVectorTy() ? 3 * lanes() : 0);
    return;
  }
  double Factor = (Ty->getScalarType()->isDoubleTy() ? 1.5 : 1) *
                  (isa<CallInst>(I) ? 1.4 : 1);
  double Share = std::min(
      lanes() * Ty->getScalarSizeInBits() / Costs.NarrowBits, 2 * registers());
  Result.add(Unit::Divider, Factor * longer(Costs[Cost::Divide],
                                            Share * Costs[Cost::DivideVector]));
  use(Unit::Vectors, Cost::Vector, registers());
}

void Meter::moveLanes() {
  const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
  if (!Shuffle) {
    bool InFirstLane = match(I.getOperand(I.getNumOperands() - 1), m_Zero());
    bool IsNothing = InFirstLane && (isa<InsertElementInst>(I) ||
                                     I.getType()->isFloatingPointTy());
    Ty = Ty->getScalarType();
    use(Unit::Shufflers, Cost::Shuffle, IsNothing ? 0 : 1.25);
    return;
  }
  if (fieldsIn(&I) != 0 ||
      (fieldsBehind(&I) != 0 && all_of(I.getOperand(0)->users(), fieldsBehind)))
    return;
  if (Shuffle->isZeroEltSplat() || Ty->isScalableTy()) {
    bool FromMemory =
        Machine.broadcastsFromMemory() &&
        match(I.getOperand(0),
              m_InsertElt(m_Value(), m_Load(m_Value()), m_Value()));
    use(Unit::Shufflers, Cost::Shuffle, FromMemory ? 0 : 1);
    return;
  }
  if (isMask(Ty)) {
    use(Unit::Shufflers, Cost::Shuffle, std::min(listed(), 2 * registers()));
    return;
  }
  auto [Moves, Blends] = stepsOf(
      *Shuffle, I.getDataLayout().getTypeSizeInBits(Ty->getScalarType()),
      Machine);
  // The back end may know a quicker way.
  double Share = std::min(1.0, listed() / std::max(1.0, Moves + Blends));
  use(Unit::Shufflers, Cost::Shuffle, Share * Moves);
  use(Unit::Vectors, Cost::Vector, Share * Blends);
}

bool isOrderedSum(const Instruction &I) {
  return match(&I, m_CombineOr(m_Intrinsic<Intrinsic::vector_reduce_fadd>(),
                               m_Intrinsic<Intrinsic::vp_reduce_fadd>())) &&
         !I.hasAllowReassoc();
}

void Meter::reduce() {
  double Steps = isMask(Ty)        ? 1
                 : isOrderedSum(I) ? lanes()
                                   : std::log2(lanes() / registers()) + 1;
  use(Unit::Vectors, Cost::Vector, registers() - 1);
  Ty = Ty->getScalarType();
  use(Unit::Shufflers, Cost::Shuffle, Steps);
  use(Unit::Vectors, Cost::Vector, Steps);
}

void Meter::compute() {
  if (!Ty->isVectorTy()) {
    double Count = std::min(listed(), Ty->isIntegerTy() ? 4.0 : 2.0);
    // A product with a small constant is a sum of shifts.
    if (uint64_t Times = 0;
        match(&I, m_Mul(m_Value(), m_ConstantInt(Times))) && isUInt<4>(Times))
      use(Unit::Integers, Cost::Integer, 1);
    else if (multiplies(I))
      use(Unit::Multipliers, Cost::Multiply, Ty->isIntegerTy() ? 1.5 : 1);
    else if (Ty->isFloatingPointTy())
      use(Unit::Vectors, Cost::Vector,
          isa<BinaryOperator, CmpInst>(I) ? 1 : Count);
    else
      use(Unit::Integers, Cost::Integer, Count);
    return;
  }

  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  bool OnMasks = any_of(I.operand_values(),
                        [](const Value *V) { return isMask(V->getType()); });
  // LLVM does not price its targets' intrinsics, and it prices the work on
  // masks as if they were bytes, and products of shorts as the oldest CPUs do.
  double Count =
      OnMasks || isa<GetElementPtrInst, FCmpInst>(I) ||
              (I.getOpcode() == Instruction::Mul && elementBits(&I) == 16) ||
              (Call && Call->getCalledFunction()->isTargetIntrinsic())
          ? registers()
          : listed();
  if (isa<SelectInst>(I) && !Machine.keepsMasksApart())
    Count *= 1.5;
  // A mask that is held as data has to be packed for narrower data.
  if (isa<CmpInst>(I) && !Machine.keepsMasksApart() &&
      any_of(I.users(), [&](const User *U) {
        return U->getType()->getScalarSizeInBits() != Ty->getScalarSizeInBits();
      }))
    use(Unit::Shufflers, Cost::Shuffle, 2 * (registers() - 1));
  if (multiplies(I))
    use(Unit::Multipliers, Cost::Multiply, Count);
  else if (isa<CastInst>(I) && !OnMasks)
    use(Unit::Shufflers, Cost::Shuffle, Count);
  else
    use(Unit::Vectors, Cost::Vector, Count);
}

Usage Meter::run() {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  StringRef Name = Call ? Call->getCalledFunction()->getName() : "";
  if (isFree(I))
    return Result;
  if (const Instruction *Total =
          Machine.addsDistances() ? totalOfDistances(I) : nullptr) {
    // One instruction leaves a sum for each eight bytes.
    double Steps = Total == &I ? std::max(0.0, std::log2(lanes() / 8)) : -1;
    Ty = Ty->getScalarType();
    use(Unit::Vectors, Cost::Vector, 2 * (Steps + 1));
  } else if (isLibraryCall(I, Machine)) {
    // An operation on vectors becomes a call for each lane.
    double Calls = isa<IntrinsicInst, BinaryOperator>(I) ? lanes() : 1;
    Ty = Ty->getScalarType();
    // These are one instruction and a return.
    if (callsOneOf(I, {"lrint", "lrintf", "llrint", "llrintf"}))
      Calls /= 4;
    use(Unit::Stalls, Cost::Instruction, 2 * LibraryOperations * Calls);
  } else if (isa<StoreInst>(I)) {
    if (unsigned Fields = fieldsIn(I.getOperand(0)))
      accessRecords(Fields, /*Writes=*/true);
    else
      access(/*Writes=*/true);
  } else if (isa<LoadInst>(I)) {
    if (!I.use_empty() && all_of(I.users(), fieldsBehind))
      accessRecords(fieldsBehind(I.user_back()), /*Writes=*/false);
    else
      access(/*Writes=*/false);
  } else if (Name.starts_with("llvm.masked.") ||
             (isa<VPIntrinsic>(I) && I.mayReadOrWriteMemory() &&
              Machine.accessesByCount())) {
    accessUnderMask(*Call);
  } else if (Call && Call->mayReadOrWriteMemory() && Ty->isVectorTy()) {
    // A target's access of records has a register for each field.
    for (Type *Part : concat<Type *const>(I.getType()->subtypes(),
                                          Call->getFunctionType()->params()))
      if (Part == Ty) {
        access(Call->mayWriteToMemory());
        use(Unit::Shufflers, Cost::Shuffle, 1);
      }
  } else if (isDivision(I) ||
             (I.isIntDivRem() && !isa<Constant>(I.getOperand(1)))) {
    divide();
  } else if (Name.contains("interleave") && Machine.accessesByCount()) {
    // It is a part of the access beside it.
    Result.add(Unit::Shufflers, registers() * Costs[Cost::Shuffle]);
  } else if (isa<ShuffleVectorInst, InsertElementInst, ExtractElementInst>(I)) {
    moveLanes();
  } else if (Name.starts_with("llvm.vector.reduce.") ||
             isa<VPReductionIntrinsic>(I)) {
    reduce();
  } else {
    compute();
  }
  return Result;
}

} // namespace

void Usage::add(const Usage &More, double Times) {
  for (auto [Own, Other] : zip_equal(Units, More.Units))
    Own += Times * Other;
  Operations += Times * More.Operations;
}

Cycles Usage::cycles() const {
  // No schedule is perfect, so the less busy parts add a little.
  constexpr double Friction = 0.1;
  Cycles Busiest;
  Cycles All;
  for (const Cycles &Busy : drop_end(Units)) {
    Busiest = longer(Busiest, Busy);
    All += Busy;
  }
  return Busiest + Friction * (All - Busiest) + Units.back();
}

Usage usageOf(const Instruction &I, const Target &Machine) {
  return Meter(I, Machine).run();
}

Cycles latencyOf(const Instruction &I, const Value &Operand,
                 const Target &Machine) {
  const CostTable &Costs = Machine.costs();
  Type *Ty = Operand.getType();
  if (isFree(I) || I.getOpcode() == Instruction::FNeg ||
      (isa<ZExtInst, TruncInst>(I) && !Ty->isVectorTy()))
    return 0;
  if (isLibraryCall(I, Machine))
    return LibraryOperations;
  if (isDivision(I) || I.isIntDivRem())
    return 3 * Costs[Cost::MultiplyLatency];
  if (I.mayReadFromMemory())
    return Costs[Cost::LoadLatency] * (Ty->isVectorTy() ? 4 : 1);
  if (isOrderedSum(I))
    return Costs[Cost::AddLatency] *
           cast<VectorType>(I.getOperand(1)->getType())
               ->getElementCount()
               .getKnownMinValue();
  if (multiplies(I))
    return Costs[Cost::MultiplyLatency];
  if (Ty->isFPOrFPVectorTy() && isa<BinaryOperator, CmpInst, CallInst>(I))
    return Costs[Cost::AddLatency];
  // A value crosses a register, or goes to one of another kind.
  constexpr double Crossing = 3;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && isa<FixedVectorType>(Ty) && !isMask(Ty) &&
      Call->getCalledFunction()->getName().starts_with("llvm.vector.reduce."))
    return Crossing * (1 + Log2_32(widthOf(&Operand)));
  if (isa<ShuffleVectorInst>(I) ||
      Ty->isVectorTy() != I.getType()->isVectorTy())
    return isa<SelectInst>(I) ? 1 : Crossing;
  return 1;
}

unsigned expectedScale(const Target &Machine) {
  return std::max(Machine.registerBits() / NarrowestRegister,
                  Machine.llvmInfo().getVScaleForTuning().value_or(1));
}

unsigned registersFor(Type *Ty, const Target &Machine) {
  const auto *Vector = dyn_cast<VectorType>(Ty);
  if (!Vector)
    return 0;
  unsigned Bits =
      Vector->getElementCount().getKnownMinValue() *
      (Ty->isPtrOrPtrVectorTy()
           ? Machine.registerBits() / Machine.lanesOf(Ty->getScalarType())
           : Ty->getScalarSizeInBits());
  return divideCeil(Bits, Vector->isScalableTy() ? NarrowestRegister
                                                 : Machine.registerBits());
}

} // namespace lanewise::block

#include "simd/tune/Gathers.h"

#include "simd/Marks.h"
#include "simd/Sanitizers.h"
#include "simd/Target.h"
#include "simd/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

#include <map>

using namespace llvm;

namespace lanewise::simd {

using namespace PatternMatch;

namespace {

/// The widest element that is gathered, and the most that an index is scaled.
constexpr unsigned MaxBytes = 8;

/// `Base + Displacement + Scale * Index`, of which only the index is a vector.
struct Address {
  Value *Base;
  int64_t Displacement;
  Value *Index;
  uint64_t Scale;

  Value *start(IRBuilderBase &B) const {
    return B.CreatePtrAdd(Base, B.getInt64(Displacement));
  }
  Value *at(IRBuilderBase &B, Value *Start, Value *At) const {
    return B.CreateGEP(ArrayType::get(B.getInt8Ty(), Scale), Start, At);
  }
};

std::optional<Address> parse(Value *Pointers, const DataLayout &DL) {
  APInt Displacement(64, 0);
  Address Result{};
  while (Pointers->getType()->isVectorTy()) {
    auto *Step = dyn_cast<GetElementPtrInst>(Pointers);
    if (!Step || Step->getNumIndices() != 1 ||
        Step->getSourceElementType()->isScalableTy())
      return std::nullopt;
    uint64_t Scale = DL.getTypeAllocSize(Step->getSourceElementType());
    Value *Index = Step->getOperand(1);
    if (const APInt *Known = nullptr; match(Index, m_APInt(Known))) {
      Displacement += Known->sextOrTrunc(64) * Scale;
    } else if (!Result.Index && Index->getType()->isVectorTy()) {
      Result.Index = Index;
      Result.Scale = Scale;
    } else {
      return std::nullopt;
    }
    Pointers = Step->getPointerOperand();
  }
  if (!Result.Index || DL.getIndexTypeSizeInBits(Pointers->getType()) != 64)
    return std::nullopt;
  Result.Base = Pointers->stripAndAccumulateConstantOffsets(
      DL, Displacement, /*AllowNonInbounds=*/true);
  if (Result.Base->getType() != Pointers->getType())
    return std::nullopt;
  Result.Displacement = Displacement.getSExtValue();
  return Result;
}

/// A gather whose inactive lanes are 0, as the emitter's are, or anything.
bool isGather(const Value &V) {
  return isa<FixedVectorType>(V.getType()) &&
         match(&V, m_MaskedGather(m_Value(), m_Value(),
                                  m_CombineOr(m_Zero(), m_Undef())));
}

FixedVectorType *typeOf(const Value &Vector) {
  return cast<FixedVectorType>(Vector.getType());
}

Align alignmentOf(const CallInst &Gather) {
  return Gather.getParamAlign(0).valueOrOne();
}

/// Gathers \p Where and the next element at once, in the place of \p First. The
/// old gathers stay until the pass ends, as one may be the index of another.
void gatherPair(CallInst &Low, CallInst &High, const Address &Where,
                CallInst &First) {
  IRBuilder<> B(&First);
  FixedVectorType *Ty = typeOf(Low);
  unsigned Lanes = Ty->getNumElements();
  auto *Pairs =
      VectorType::getExtendedElementVectorType(VectorType::getInteger(Ty));
  Value *Both = B.CreateBitCast(
      B.CreateMaskedGather(Pairs, Where.at(B, Where.start(B), Where.Index),
                           alignmentOf(Low), Low.getArgOperand(1),
                           Constant::getNullValue(Pairs)),
      VectorType::getDoubleElementsVectorType(Ty));
  for (auto [Half, Old] : enumerate(std::array{&Low, &High}))
    Old->replaceAllUsesWith(B.CreateBitCast(
        B.CreateShuffleVector(Both, createStrideMask(Half, 2, Lanes)),
        Old->getType()));
}

/// Pairs the gathers of elements of \p Bytes that no write comes between.
void pairGathers(BasicBlock &Code, unsigned Bytes) {
  using Key = std::tuple<Value *, Value *, uint64_t, Value *, int64_t>;
  DenseMap<Key, std::pair<CallInst *, Address>> Single;
  for (Instruction &I : Code) {
    if (I.mayHaveSideEffects())
      Single.clear();
    if (!isGather(I) || I.getType()->getScalarSizeInBits() != 8 * Bytes)
      continue;
    auto &Gather = cast<CallInst>(I);
    std::optional<Address> Where = parse(I.getOperand(0), I.getDataLayout());
    if (!Where)
      continue;
    auto KeyAt = [&](int64_t Distance) {
      return Key(Where->Base, Where->Index, Where->Scale, I.getOperand(1),
                 Where->Displacement + Distance);
    };
    auto Below = Single.find(KeyAt(-int64_t{Bytes}));
    auto Other = Below != Single.end() ? Below : Single.find(KeyAt(Bytes));
    if (Other == Single.end()) {
      Single[KeyAt(0)] = {&Gather, *Where};
      continue;
    }
    auto [First, FirstAddress] = Other->second;
    if (Other == Below)
      gatherPair(*First, Gather, FirstAddress, *First);
    else
      gatherPair(Gather, *First, *Where, *First);
    Single.erase(Other);
  }
}

/// x86 takes twice the lanes in an instruction if their indices are i32.
void narrowIndex(Use &Pointers) {
  auto &Access = *cast<Instruction>(Pointers.getUser());
  std::optional<Address> Where = parse(Pointers, Access.getDataLayout());
  if (!Where || Where->Scale == 0)
    return;
  IRBuilder<> B(&Access);
  Type *Narrow = Where->Index->getType()->getWithNewBitWidth(32);
  uint64_t Unit = MinAlign(Where->Scale, MaxBytes);
  uint64_t Factor = Where->Scale / Unit;
  unsigned Bits =
      ComputeMaxSignificantBits(Where->Index, Access.getDataLayout()) +
      Log2_64_Ceil(Factor);
  Value *Index = nullptr;
  if (Bits <= 32) {
    Index = B.CreateMul(B.CreateSExtOrTrunc(Where->Index, Narrow),
                        ConstantInt::get(Narrow, Factor));
  } else if (Factor == 1 && match(Where->Index, m_ZExt(m_Value(Index))) &&
             Index->getType() == Narrow) {
    // An unsigned index is a signed one from the middle of its range.
    Index = B.CreateXor(Index, APInt::getSignMask(32));
    Where->Displacement += Unit << 31;
  } else {
    return;
  }
  Where->Scale = Unit;
  Pointers.set(Where->at(B, Where->start(B), Index));
}

/// Turns gathers into a load for each lane.
class Scalarizer {
public:
  explicit Scalarizer(Function &F) : F(F) {}
  void run(CallInst &Gather);

private:
  /// Indices that are safe in every lane, unless no lane is active.
  struct SafeLanes {
    SmallVector<Value *, 16> Indices;
    Value *Any;
  };

  const SafeLanes &lanesOf(IRBuilderBase &B, Value *Index, Value *Mask);
  Value *decoy();

  Function &F;
  std::map<std::tuple<BasicBlock *, Value *, Value *>, SafeLanes> Known;
  Value *Decoy = nullptr;
};

/// Something to read when no lane is active.
Value *Scalarizer::decoy() {
  if (!Decoy) {
    IRBuilder<> B(&F.front().front());
    Decoy = B.CreateAlloca(B.getIntNTy(8 * MaxBytes));
  }
  return Decoy;
}

const Scalarizer::SafeLanes &Scalarizer::lanesOf(IRBuilderBase &B, Value *Index,
                                                 Value *Mask) {
  auto [Entry, IsNew] = Known.try_emplace({B.GetInsertBlock(), Index, Mask});
  SafeLanes &Result = Entry->second;
  if (!IsNew)
    return Result;
  unsigned Lanes = widthOf(Mask);
  bool Signed = !isa<ZExtInst>(Index);
  if (isa<ZExtInst, SExtInst>(Index))
    Index = cast<CastInst>(Index)->getOperand(0);
  Result.Any = B.getTrue();
  if (!match(Mask, m_AllOnes())) {
    Value *Bits = B.CreateBitCast(Mask, B.getIntNTy(Lanes));
    Result.Any = B.CreateIsNotNull(Bits);
    Value *First = B.CreateBinaryIntrinsic(Intrinsic::cttz, Bits, B.getTrue());
    Value *Filler = B.CreateSelect(
        Result.Any, B.CreateExtractElement(Index, First),
        Constant::getNullValue(Index->getType()->getScalarType()));
    Index = B.CreateSelect(Mask, Index, B.CreateVectorSplat(Lanes, Filler));
  }
  for (unsigned Lane : seq(Lanes))
    Result.Indices.push_back(B.CreateIntCast(
        B.CreateExtractElement(Index, Lane), B.getInt64Ty(), Signed));
  return Result;
}

void Scalarizer::run(CallInst &Gather) {
  IRBuilder<> B(&Gather);
  FixedVectorType *Ty = typeOf(Gather);
  Value *Pointers = Gather.getArgOperand(0);
  Value *Mask = Gather.getArgOperand(1);
  SmallVector<Value *, 16> Addresses;
  if (std::optional<Address> Where = parse(Pointers, F.getDataLayout())) {
    const SafeLanes &Safe = lanesOf(B, Where->Index, Mask);
    Value *Start = Where->start(B);
    if (Safe.Any != B.getTrue())
      Start = B.CreateSelect(Safe.Any, Start, decoy());
    for (Value *Index : Safe.Indices)
      Addresses.push_back(Where->at(B, Start, Index));
  } else {
    Pointers = B.CreateSelect(
        Mask, Pointers, B.CreateVectorSplat(Ty->getNumElements(), decoy()));
    for (unsigned Lane : seq(Ty->getNumElements()))
      Addresses.push_back(B.CreateExtractElement(Pointers, Lane));
  }

  Value *Result = PoisonValue::get(Ty);
  for (auto [Lane, From] : enumerate(Addresses))
    Result = B.CreateInsertElement(
        Result, B.CreateAlignedLoad(Ty->getElementType(), From, Align(1)),
        Lane);
  Gather.replaceAllUsesWith(
      B.CreateSelect(Mask, Result, Gather.getArgOperand(2)));
}

} // namespace

PreservedAnalyses FitGathersPass::run(Function &F,
                                      FunctionAnalysisManager &AM) {
  auto IsScatter = [](const Instruction &I) {
    return match(&I, m_Intrinsic<Intrinsic::masked_scatter>());
  };
  const DataLayout &DL = F.getDataLayout();
  if (!isVectorized(F) || checksAccesses(F) || DL.isBigEndian() ||
      none_of(instructions(F), [&](const Instruction &I) {
        return isGather(I) || IsScatter(I);
      }))
    return PreservedAnalyses::all();

  for (BasicBlock &Code : F)
    for (unsigned Bytes = 1; Bytes < MaxBytes; Bytes *= 2)
      pairGathers(Code, Bytes);

  const TargetTransformInfo &TTI = AM.getResult<TargetIRAnalysis>(F);
  Target Machine(F, TTI);
  Scalarizer ByLane(F);
  for (Instruction &I : instructions(F)) {
    if (IsScatter(I) && Machine.isX86())
      narrowIndex(I.getOperandUse(1));
    if (!isGather(I) || I.use_empty())
      continue;
    auto &Gather = cast<CallInst>(I);
    FixedVectorType *Ty = typeOf(Gather);
    bool Native = TTI.isLegalMaskedGather(Ty, alignmentOf(Gather)) &&
                  !TTI.forceScalarizeMaskedGather(Ty, alignmentOf(Gather));
    if (Native && Machine.isX86())
      narrowIndex(Gather.getOperandUse(0));
    else if (!Native && DL.getTypeStoreSize(Ty->getElementType()) <= MaxBytes &&
             Gather.getArgOperand(0)->getType()->getPointerAddressSpace() == 0)
      ByLane.run(Gather);
  }
  for (BasicBlock &Code : F)
    SimplifyInstructionsInBlock(&Code);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise::simd
